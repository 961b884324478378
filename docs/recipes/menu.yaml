# A curses menu: the golden holds the screen after each key.
command: $HARNESS_PYTHON fixtures/menu.py
mode: screen
size: 20x4
input: [{key: down}, {resize: 30x4}]
end: stop
