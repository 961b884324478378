# One program in three languages, held to one golden. The Node port is skipped where there is no Node.
implementations:
  sh: [sh, -c, 'printf "n? "; read n; echo $((n * 2))']
  python: [$HARNESS_PYTHON, -c, 'print(int(input("n? ")) * 2)']
  node: {command: node fixtures/double.js, optional: true}
input: [21]
