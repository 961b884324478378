# What the harness says when it is asked to change a golden.
program: shell
x-greet: &greet |
  while printf 'name? ' && read -r name && [ "$name" != bye ]; do echo "${1:-hello} $name"; done
x-greeted: &greeted |
  name? ann
  hello ann
  name? bye
cases:
  - name: unstable-update
    files:
      cases/count.sh: |
        echo >>visits
        echo "visitor $(grep -c '' visits)"
      cases/count.yaml: |
        command: sh count.sh
        shared: .
    input: [harness run --update]

  - name: locked
    files:
      cases/greet.sh: *greet
      cases/greet.screen: *greeted
      cases/greet.yaml: |
        command: sh greet.sh hullo
        input: [ann, bye]
        locked: true
    input: [harness run, harness run --update, cat cases/greet.screen]

  - name: review-accept
    files: &two-cases
      cases/greet.sh: *greet
      cases/greet/ann.screen: *greeted
      cases/greet/bo.screen: |
        name? bo
        hello bo
        name? bye
      cases/greet.yaml: |
        command: sh greet.sh hullo
        cases:
          - {name: ann, input: [ann, bye]}
          - {name: bo, input: [bo, bye]}
    input: [harness run, echo a | harness review, harness run]

  - name: review-reject
    files: *two-cases
    input: [harness review, harness run >/dev/null, echo r | harness review, harness review]
