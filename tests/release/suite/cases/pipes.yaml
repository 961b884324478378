mode: pipe
cases:
  - {name: lines, program: ask, input: [ann, {text: b}, {text: o}, {key: enter}]}
  - {name: input-file, program: ask, input_file: fixtures/windows.txt}
  - {name: stderr, command: [sh, -c, "echo out; echo error >&2; printf '\\377\\r\\n'"]}
  - {name: signal, command: cat, input: [ready, {wait: ready}, {signal: SIGTERM}], exit: SIGTERM}
