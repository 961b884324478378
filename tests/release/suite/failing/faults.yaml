# These fail on purpose, so that results.json holds every kind of record.
cases:
  - {name: changed, program: ask, input: [bo, bye], tags: [one]}
  - {name: bytes, command: [printf, '\377']}
  - {name: screen, program: ask, mode: screen, size: 40x3, input: [bye]}
  - {name: data, command: [sh, -c, 'echo "[2]" >o.json'], outputs: [o.json]}
  - {name: ports, implementations: {a: echo 1, b: echo 2}}
  - {name: crash, command: [sh, -c, echo oh; exit 3]}
  - {name: hungry, command: cat}
  - {name: absent, command: ./absent}
