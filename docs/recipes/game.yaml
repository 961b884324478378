# A game that runs by the clock, and seeds from it. It gets 0.6 s before each key, and 2 s before the last.
command: $HARNESS_PYTHON fixtures/catch.py
pin: system
pace: 0.6
input: [{text: j}, {text: j}, {text: k}, {pause: 2}, {text: q}]
