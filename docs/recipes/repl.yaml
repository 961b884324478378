# A REPL needs no prompt pattern. Its banner names a version, so leave that out or filter it.
cases:
  - name: python
    command: $HARNESS_PYTHON -q
    env: {PYTHON_BASIC_REPL: 1}
    input: [6 * 7, "[n * n for n in range(4)]"]
    end: eof
  - name: sqlite
    command: sqlite3
    filters: [ansi, {replace: '\A(?s:.*?)(?=sqlite> )', with: ""}]
    input: [create table t(n);, "insert into t values (2), (3);", select sum(n) from t;, .quit]
