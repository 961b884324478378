# Three ports throw the same dice. The pin reaches Python, and the other two read $HARNESS_RANDOM.
pin: common-random
implementations:
  python: [$HARNESS_PYTHON, -c, 'import random; [print("rolled", random.randint(1, 6)) for _ in range(5)]']
  c:
    build: cc -o $HARNESS_BUILD/roll fixtures/roll.c
    command: $HARNESS_BUILD/roll
    optional: true
  java:
    build: javac -d $HARNESS_BUILD fixtures/Roll.java
    command: java -cp $HARNESS_BUILD Roll
    optional: true
