mode: screen
size: 30x5
cases:
  - name: menu
    command: $HARNESS_PYTHON fixtures/menu.py
    input: [{key: down}, {key: down}, {key: up}, {text: x}, {resize: 20x6}, {key: enter}]
  - {name: stop, command: $HARNESS_PYTHON fixtures/menu.py, input: [{key: down}], end: stop}
  - {name: lines, program: ask, input: [ann, bo, cy, di], end: eof}
  - {name: keys, command: $HARNESS_PYTHON fixtures/keys.py plain, input: [{key: up}, {key: alt-x}, {text: q}]}
  - name: wait
    command: [sh, -c, 'read -r job; sleep 0.1; echo "all done"; read -r job']
    input: [backup, {wait: done}, ""]
  - name: secret
    command: [sh, -c, 'stty -echo; printf "password: "; read -r p; echo "${#p} letters"']
    input: [{secret: made-up}]
  - name: filters
    command: [sh, -c, 'printf "took \033[1m98 ms\033[m > "; read -r a']
    filters: [{replace: '\d+ ms', with: N ms}, {replace: '^size .*\n', with: ""}]
    end: stop
  - name: work
    command: [sh, -c, 'printf "in \033[1m$PWD\033[m and $HOME > "; read -r a']
    files: {a: ""}
    size: 160x3
    input: [$HARNESS_WORK]
  - name: folder
    command: [sh, -c, 'printf "in \033[1m$HARNESS_DIR\033[m > "; read -r a']
    size: 80x3
    end: stop
