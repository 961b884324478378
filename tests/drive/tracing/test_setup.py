"""A case's `setup` has the same pins as its program."""

import json

import pytest
from support import HARNESS, python, sh, traces

pytestmark = traces

DRAW = "od -An -N8 -tx8 /dev/urandom"


def test_the_program_goes_on_from_the_clock_of_the_setup(suite):
    setup = sh("date +%FT%T >made; sleep 3600; (sleep 0.1; echo late >>made) &")
    golden = "2024-01-01T12:00:00\nlate\n13:00:00\n"
    suite.case(golden, setup=setup, command=sh("cat made; date +%T"), pin="system", seed=0)
    suite.run("--repeat", 2).passes()


@pytest.mark.parametrize("pin", ["random", "system"])
def test_a_setup_follows_the_seed(suite, pin):
    setup = python("import random; print(random.randrange(1000), file=open('made', 'w'))")
    suite.case("331\n", setup=setup, command="cat made", pin=pin, seed=7).run().passes()


def test_the_programs_entropy_and_ids_do_not_depend_on_the_setup(suite):
    command = sh(f"echo $$; {DRAW}; sh -c 'echo $$'")
    ways = {
        "none": {"command": command},
        "busy": {"command": command, "setup": sh(f"for n in 1 2 3; do {DRAW}; done")},
    }
    suite.case(implementations=ways, files={}, pin=["system", "pid"]).save().passes()
    suite.run().passes()


def test_two_setups_draw_differently(suite):
    ways = {"one": {"command": sh("sort -u made | wc -l"), "setup": sh(f"{DRAW} >>made")}}
    suite.case("2\n", setup=sh(f"{DRAW} >>made"), implementations=ways, pin="system").run().passes()


def test_a_pinned_setup_that_fails_or_leaves_a_process_is_reported(suite):
    suite.case(setup=sh("echo broken; exit 3"), command="true", pin="system").run().fails("setup").says("broken")
    suite.case(setup=sh("sleep 999 &"), command="true", pin="system").run("--update").fails("setup").says("left a")


def test_a_player_who_records_sees_what_a_pinned_setup_made(suite):
    case = {"setup": sh("date +%F >made; sleep 9"), "command": sh("cat made; read x"), "pin": "system"}
    suite.write("made/t.yaml", json.dumps(case))
    command = [*HARNESS, "record", "made/t.yaml", "--force"]
    outcome = suite.case("", command=command, cwd="..", shared=[".."], input=[{"wait": "-01-01"}, "a"]).run()
    assert "2024-01-01" in outcome.run["differences"][0]["actual"]["data"], outcome.text
    suite.run("made").passes()
