cases:
  - name: keys
    command: $HARNESS_PYTHON fixtures/keys.py plain
    input: &keys [{key: up}, {key: home}, {key: f5}, {key: shift-tab}, {key: ctrl-left}, {key: alt-x}, {key: esc},
      {key: backspace}, {key: enter}, {key: ctrl-a}, {text: é}, {text: q}]
  - {name: application-keys, command: "$HARNESS_PYTHON fixtures/keys.py ESC[?1h", input: *keys}
  - {name: raw-line, command: $HARNESS_PYTHON fixtures/keys.py plain, input: [hello, {text: q}]}
  - {name: text, command: cat, input: [{text: ab}, {key: backspace}, c, {key: ctrl-d}]}
  - name: secret
    command: [sh, -c, 'stty -echo; printf "password: "; read -r p; echo "${#p} letters"']
    input: [{secret: made-up}]
  - name: wait
    command: [sh, -c, 'read -r job; sleep 0.1; echo "$job done"; read -r job']
    input: [backup, {wait: backup}]
    end: stop
  - {name: resize, command: [sh, -c, read -r a; stty size], input: [{resize: 50x9}, ""]}
  - {name: signal, command: [sh, -c, 'trap "echo bye; exit 1" TERM; read -r a'], input: [{signal: SIGTERM}], exit: 1}
  - {name: ctrl-c, command: cat, input: [{key: ctrl-c}], exit: SIGINT}
