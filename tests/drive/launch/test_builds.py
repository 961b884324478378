"""`build` and `setup`."""

import os

import pytest
from support import PYTEST, eventually, is_alive, linux_only, sh

BUILD = sh("echo built >>log; printf '#!/bin/sh\\necho $0; read a\\n' >$HARNESS_BUILD/p; chmod +x $HARNESS_BUILD/p")
SEEN = "$HARNESS_BUILD/p\na\n"


@pytest.fixture
def built(suite):
    (suite.root / "tmp").mkdir()
    settings = {"seed": list(range(6)), "transcript": "t.screen", "input": ["a"]}
    return suite.case(SEEN, build=BUILD, command="$HARNESS_BUILD/p", **settings)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("run -j 4 --repeat 2", {}),
        ("record cases/t.yaml --name new", {"stdin": b"a\n"}),
        ("explore --runs 10", {}),
        ("seeds find cases/t.yaml --match p", {}),
        ("--harness -n 2", {"launcher": PYTEST}),
    ],
)
def test_every_command_builds_once_and_leaves_nothing(built, arguments, options):
    if "record" in arguments:
        built.write("cases/t.yaml", built.text("cases/t.yaml").replace('"seed"', '"x-seed"'))
    outcome = built.harness(*arguments.split(), env={"TMPDIR": str(built.root / "tmp")}, **options)
    assert (outcome.status, built.text("cases/log")) == (0, "built\n"), outcome.text
    assert not list(built.root.glob("tmp/harness*"))


def test_review_builds_once(built):
    built.write("cases/t.screen", "old\n")
    built.run()
    assert built.harness("review", stdin=b"a\n").status == 0
    assert (built.text("cases/t.screen"), built.text("cases/log")) == (SEEN, "built\n" * 2)


def test_different_builds_run_side_by_side_each_in_its_own_folder(suite):
    def port(own, other):
        build = sh(f"touch {own}; until [ -e {other} ]; do sleep 0.01; done; echo port >>$HARNESS_BUILD/said")
        return {"build": build, "command": "cat $HARNESS_BUILD/said"}

    ports = {"a": port("a", "b"), "b": port("b", "a")}
    suite.case("case\nport\n", build=sh("echo $WORD >$HARNESS_BUILD/said"), implementations=ports)
    suite.run("-j", 2, env={"WORD": "case"}).passes()


def test_a_failed_build_is_shown_once(suite):
    outcome = suite.case(build=sh("seq 7001 7030; exit 2"), command="true", seed=[1, 2, 3]).run("--update")
    assert outcome.fails("build").says("exited with status 2", "7002").text.count("7029") == 1
    assert not list(suite.root.glob("cases/*.screen"))


@pytest.mark.parametrize(
    ("build", "status"), [("no-such-compiler", "skipped"), ("false", "failed"), ("true", "failed")]
)
def test_an_optional_port_is_skipped_only_for_want_of_its_compiler(suite, build, status):
    ports = {"port": {"build": build, "command": "$HARNESS_BUILD/p", "optional": True}, "reference": "true"}
    assert suite.case("", implementations=ports).run().run["status"] == status


@linux_only
def test_a_build_that_hangs_is_ended_with_all_that_it_started(suite):
    suite.case(build=sh("setsid sleep 100 & echo $! >pid; wait"), command="true", timeout=0.1)
    suite.run().fails("build").says("timed out after 1 s")
    assert not is_alive(int(suite.text("cases/pid")))


@linux_only
def test_a_killed_harness_leaves_no_build(built):
    built.case(build=BUILD, command="sleep 100")
    running = built.start("run", env={"TMPDIR": str(built.root / "tmp")})
    eventually(lambda: built.has("cases/log"))
    running.kill()
    running.communicate()
    eventually(lambda: not os.listdir(built.root / "tmp"))


def test_setup_runs_in_the_fresh_folder_of_each_run(suite):
    port = {"setup": sh("echo own >>n"), "command": "cat n"}
    suite.case("7\nown\n", setup=sh("echo noise; echo $HARNESS_SEED >>n"), implementations={"a": port}, seed=7)
    suite.run("--repeat", 2).passes()
    assert not suite.has("cases/n")
    suite.case("", setup=sh("echo $((6 * 7)); exit 1"), command="true").run().fails("setup").says("42")


def test_a_build_has_no_seed_and_a_case_with_no_build_keeps_its_own_variable(suite):
    suite.case(build="make SEED=$HARNESS_SEED", command="true").run().refuses("t.yaml:2", "no $HARNESS_SEED")
    suite.case("mine\n", command=sh("echo $HARNESS_BUILD"), env={"HARNESS_BUILD": "mine"}).run().passes()
