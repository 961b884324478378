# What the harness says of a suite's files.
program: shell
cases:
  - name: several-faults
    files:
      cases/game.yaml: |
        command: ./game
        timout: 5
        size: wide
        cases:
          - name: win
            mode: tty
            input: [{key: entr}, {wait: "(unclosed"}]
          - name: lose
            input_file: absent.txt
    input: [harness run, harness check]

  - name: unused-golden
    files:
      cases/greet/ann.screen: hello ann
      cases/greet/renamed.screen: hello bo
      cases/greet.yaml: |
        command: echo hello ann
        cases:
          - name: ann
    input: [harness check, harness check --prune, harness check]
