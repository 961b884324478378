"""Each length in `Timing`, by the real clock and as users get it. Other tests pass in shorter ones."""

from support import linux_only, needs, python, sh

pytestmark = linux_only

CHILD = """
import select, subprocess
subprocess.Popen(["sh", "-c", "sleep 2.5; echo late"], stdin=subprocess.DEVNULL)
select.select([0], [], [])
input()
"""
HEARTBEAT = """
import threading, time
def tick():
    for _ in range(10): time.sleep(0.2)
    print("late")
    while True: time.sleep(0.2)
threading.Thread(target=tick, daemon=True).start()
input()
"""
ALARM = "import signal, sys; signal.signal(14, lambda *_: sys.exit(print('late'))); signal.alarm(3); input()"
RULES = {
    "short-timer": ("late\na\n", {"command": ["bash", "-c", "read -t 3 x || echo late; read y"], "input": ["a"]}),
    "long-timer": ("a\n", {"command": ["bash", "-c", "read -t 4 x || echo late"], "input": ["a"]}),
    "child": ("late\na\n", {"command": python(CHILD), "input": ["a"]}),
    "heartbeat": ("late\na\n", {"command": python(HEARTBEAT), "input": ["a"]}),
    "patience": ("late\n", {"command": python(ALARM)}),
    "rest": (
        "cue\nlate\na\n",
        {"command": sh("echo cue; sleep 2.5; echo late; read a"), "input": [{"wait": "cue"}, "a"]},
    ),
    "linger": ("late\n", {"command": sh("(sleep 1; echo late) &"), "mode": "pipe"}),
}


@needs("bash")
def test_the_waits_of_an_ordinary_run(suite):
    """The cases mostly sleep, so they are played side by side."""
    for name, (golden, settings) in RULES.items():
        suite.case(golden, stem=name, **settings)
    suite.run("-j", len(RULES)).passes(len(RULES))


def test_the_wait_of_a_confirming_run(suite):
    source = "import threading; threading.Timer(2.5, print, ['late']).start(); input()"
    suite.case(command=python(source), end="stop").run("--update").fails("unstable").says("add a wait step")
