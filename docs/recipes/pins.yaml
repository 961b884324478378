# Programs with no seed switch.
seed: 7
pin: clock
cases:
  - name: python
    command: [$HARNESS_PYTHON, -c, "import random, time; time.sleep(60); print(random.randint(1, 100), time.ctime())"]
  - name: node
    command: [node, -e, "console.log(`${Math.random()} ${new Date().toISOString()}`)"]
