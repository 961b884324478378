program: ask
x-names: &names [ann, bye]
cases:
  - {name: named-seed, seed: lucky, lang: fr, input: *names, tags: [quick]}
  - {name: matrix, seed: [1, lucky], lang: [en, zh], input: *names}
  - {name: env, env: {GREETING: "$$HARNESS_SEED is ${HARNESS_SEED}"}, input: *names}
  - {name: pass-env, command: [sh, -c, echo $FROM_THE_CALLER], pass_env: [FROM_THE_CALLER]}
  - {name: input-file, input_file: fixtures/names.txt}
  - {name: windows-file, input_file: fixtures/windows.txt}
  - {name: unmarked-utf-16, input_file: fixtures/unmarked.txt}
  - {name: no-echo, echo: no, input: *names}
  - {name: eof, input: [ann], end: eof}
  - {name: stop, input: [ann], end: stop}
  - {name: status, command: [sh, -c, echo oh; exit 3], exit: 3}
  - {name: size, command: stty size, size: 100x30}
  - {name: limits, timeout: 60, max_output: 1 KiB, settle: 0.5, prompt: 'name\? ', input: *names}
  - {name: cwd, command: [sh, -c, pwd; cat a.txt], cwd: fixtures/data}
  - {name: copied, command: [sh, -c, pwd; echo ~; cat data/a.txt], files: [fixtures/data]}
  - name: outputs
    command: [sh, -c, 'cat in/n; mkdir d; echo "{\"b\": 1.0, \"a\": []}" >d/o.json; echo "k: v" >o.yaml; pwd >o.txt']
    files: {in/n: "5\n"}
    outputs: [d/o.json, o.yaml, o.txt]
  - name: filters
    command: [printf, '\033[1mtook\033[m 98 ms  \r\n']
    filters: [ansi, crlf, trailing-space, {replace: '\d+ (ms)', with: 'N \1'}]
  - {name: pins, command: $HARNESS_PYTHON fixtures/dice.py, pin: [random, clock], seed: 7, input: [no]}
  - {name: warm, command: $HARNESS_PYTHON fixtures/keys.py warm, warm: true, input: [{text: a}, {text: q}]}
  - {name: shared-1, transcript: shared.screen, input: *names}
  - {name: shared-2, transcript: shared.screen, input_file: fixtures/names.txt}
  - {name: skipped, skip: it is never run}
  - name: ports
    implementations:
      sh: [sh, -c, echo $WORD]
      python: {command: [$HARNESS_PYTHON, -c, "import os; print(os.environ['OWN'])"], env: {OWN: same}}
      absent: {command: ./absent, optional: true}
    env: {WORD: same}
