# A Python reference, and two ports that are built first. They share their goldens, but for one known difference.
implementations:
  python: [$HARNESS_PYTHON, -c, 'a, b = map(float, input("two numbers? ").split()); print(f"average: {(a + b) / 2:.1f}")']
  c:
    build: cc -o $HARNESS_BUILD/average fixtures/average.c
    command: $HARNESS_BUILD/average
    optional: true
  java:
    build: javac -d $HARNESS_BUILD fixtures/Average.java
    command: java -cp $HARNESS_BUILD Average
    optional: true
cases:
  - name: whole
    input: [2 5]
  - name: a-tie
    input: [0 0.5]
    differs: {java: it rounds a tie away from zero}
