# What `harness run` says of each kind of result.
program: shell
x-greet: &greet |
  while printf 'name? ' && read -r name && [ "$name" != bye ]; do echo "${1:-hello} $name"; done
x-greeted: &greeted |
  name? ann
  hello ann
  name? bye
input: [harness run]
cases:
  - name: pass
    files:
      cases/greet.sh: *greet
      cases/greet.screen: *greeted
      cases/greet.yaml: |
        command: sh greet.sh
        input: [ann, bye]

  - name: mismatch
    files:
      cases/greet.sh: *greet
      cases/greet.screen: *greeted
      cases/greet.yaml: |
        command: sh greet.sh hullo
        input: [ann, bye]

  - name: no-golden
    files:
      cases/greet.sh: *greet
      cases/greet.yaml: |
        command: sh greet.sh
        input: [ann, bye]
    input: [harness run, harness run --update, harness run]

  - name: ports-disagree
    files:
      cases/greet.sh: *greet
      cases/greet.screen: *greeted
      cases/greet.yaml: |
        implementations:
          reference: sh greet.sh
          port: sh greet.sh hullo
        input: [ann, bye]
    input: [harness run, harness run --update]

  - name: screen-difference
    files:
      cases/menu.sh: |
        printf '\033[1mNew game\033[m\r\nExit\r\n'
        read -r choice
      cases/menu.screen: |
        harness screens, format 3
        == start
        |New game
        |Quit
        style inverse: 1,1-8
        size 20x4 cursor 3,1
      cases/menu.yaml: |
        command: sh menu.sh
        mode: screen
        size: 20x4
        end: stop

  - name: needs-input
    files:
      cases/greet.sh: *greet
      cases/greet.screen: *greeted
      cases/greet.yaml: |
        command: sh greet.sh
        input: [ann]

  - name: unread-input
    files:
      cases/greet.sh: *greet
      cases/greet.screen: *greeted
      cases/greet.yaml: |
        command: sh greet.sh
        input: [ann, bye, bo, cy]

  - name: timeout
    files:
      cases/stuck.screen: |
        working
        done
      cases/stuck.yaml: |
        command: [sh, -c, "echo working; exec sleep 600"]
        timeout: 2

  - name: wrong-exit
    files:
      cases/save.screen: |
        saving
      cases/save.yaml: |
        command: [sh, -c, "echo saving; exit 3"]
    input: [harness run, harness run --update]

  - name: failed-build
    files:
      cases/build.sh: |
        echo "game.c:3: expected a semicolon" >&2
        exit 1
      cases/game.yaml: |
        build: sh build.sh
        command: $HARNESS_BUILD/game
        cases:
          - name: win
          - name: lose
    input: [harness run -j 1]

  - name: unknown-id
    files:
      cases/greet.yaml: |
        command: sh greet.sh
        cases:
          - name: one-name
          - name: two-names
    input: ["harness run cases/greet.yaml::two-name", harness run cases/gret.yaml, harness run -k three]
