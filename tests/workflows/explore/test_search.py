"""`explore` and `seeds find`."""

import re
import sys

import pytest
import yaml
from support import linux_only, sh

from harness.load.suite import loaded
from harness.model.steps import Line
from harness.model.transcript import Problem, Transcript
from harness.workflows.explore.symptoms import symptoms

pytestmark = linux_only

STACK = """
depth=0
while printf '> '; read word || exit 9; do
  case $word in
    push) depth=$((depth + 1));;
    pop) %s;;
    quit) exit;;
  esac
  echo depth $depth
done
"""
SOUND = sh(STACK % "[ $depth = 0 ] || depth=$((depth - 1))")
SESSION = ["push", "pop", "quit"]
RUNS = 25
"""The given session and three rounds, so that a fault is met again after it has been reported."""


def faulty(action):
    return sh(STACK % f"[ $depth != 3 ] || {action}; [ $depth = 0 ] || depth=$((depth - 1))")


@pytest.mark.parametrize("mode", ["pty", "pipe"])
@pytest.mark.parametrize(("kind", "action"), [("disagreement", "depth=1"), ("crash", "kill -SEGV $$"), ("hang", "yes")])
def test_a_fault_is_found_once_shrunk_and_saved_without_a_golden(suite, mode, kind, action):
    implementations = {"sound": SOUND, "other": faulty(action)}
    suite.case(implementations=implementations, input=SESSION, mode=mode, max_output=100_000)
    outcome = suite.harness("explore", "--runs", RUNS, "--save").says(f"FOUND {kind}", f"{RUNS} sessions", "1 finding")
    (saved,) = suite.root.glob("cases/t-found-*.yaml")
    # The shell's `read` drops the spaces that the player may put around a word.
    steps = [step.strip() for step in yaml.safe_load(saved.read_bytes())["cases"][0]["input"]]
    assert (outcome.status, steps[:4]) == (1, ["push", "push", "push", "pop"])
    assert steps[4:] in ([], ["quit"] if mode == "pipe" else [])
    assert suite.run(saved, "--update").status == 1
    assert not list(suite.root.rglob("*.screen"))


def test_a_hang_is_the_same_one_after_a_step_that_got_no_reply():
    (case,) = loaded("/cases/t.yaml", "command: game\n")

    def found(steps, screen, marks):
        transcript = Transcript(screen, marks=marks, problems=(Problem("timeout", "It hangs."),))
        return list(symptoms(case._replace(steps=tuple(map(Line, steps))), {"game": transcript}, frozenset({0})))

    assert found(["", "go"], b"> \ngo\n", (2, 3)) == found(["go"], b"> go\n", (2,)) != found(["go"], b"? go\n", (2,))


@pytest.mark.parametrize("settings", [{"mode": "pipe"}, {"outputs": ["o"]}])
def test_a_saved_case_passes_once_the_fault_is_mended(suite, settings):
    suite.write("cases/p.sh", 'read a || exit 1; [ "$a" = 1 ] || kill -SEGV $$; read b || exit 1; touch o')
    suite.case(command="sh $HARNESS_DIR/p.sh", input=["1", "2"], **settings)
    suite.harness("explore", "--runs", RUNS, "--save").says("1 finding")
    (saved,) = suite.root.glob("cases/t-found-*.yaml")
    suite.run(saved).fails("exit")
    suite.write("cases/p.sh", "read a || exit 1; read b || exit 1; touch o")
    suite.run(saved, "--update").passes()


def test_two_faults_are_each_reported_once(suite):
    script = "while read -r x; do case $x in up) echo %s;; down) echo %s;; *) echo $x?;; esac; done"
    suite.case(
        implementations={"a": sh(script % ("one", "two")), "b": sh(script % ("uno", "dos"))}, input=["up", "down"]
    )
    suite.harness("explore", "--runs", RUNS).says("input: [up]", "2   uno", "2   dos", "2 findings")


def test_one_fault_is_reported_once_across_modes_languages_and_inputs(suite):
    script = 'while printf "$HARNESS_LANG? "; read -r x; do case $x in *[0-9][0-9]*) echo "$x %s";; esac; done'
    cases = [{"name": mode, "mode": mode, "lang": ["en", "fr"]} for mode in ("pty", "pipe")]
    suite.case(implementations={"a": sh(script % "one"), "b": sh(script % "two")}, input=["12", "a34"], cases=cases)
    suite.harness("explore", "--runs", RUNS).says("1 finding")


@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_running_out_of_input_and_ending_early_are_no_findings(suite, mode):
    suite.case(implementations={"a": SOUND, "b": SOUND}, input=SESSION, mode=mode)
    assert suite.harness("explore", "--runs", RUNS).says("0 findings").status == 0


def test_a_sleeping_hang(suite):
    suite.case(command=sh('read x; [ "$x" = go ] || sleep 100'), input=["go"], timeout=0.5)
    suite.harness("explore", "--runs", 17, "-j", 8).says("FOUND hang", "1 step")


def test_the_same_seed_gives_the_same_sessions_with_any_number_of_workers(suite):
    script = 'while read -r x; do echo "$HARNESS_SEED $x"; echo "$HARNESS_SEED $x" >>log; done'
    suite.case(command=sh(script), input=["a", "12"], shared="log")

    def typed(*flags):
        suite.write("cases/log", "")
        suite.harness("explore", "--runs", RUNS, *flags)
        return sorted(suite.text("cases/log").splitlines())

    assert typed("-j", 1) == typed("-j", 5) != typed("--seed", 1)


def test_chance_is_not_reported_as_a_disagreement(suite):
    suite.case(implementations={"a": sh("echo $$"), "b": sh("echo $$")})
    assert suite.harness("explore", "--runs", 5).says("cannot repeat", "did not repeat").status == 1


def test_time_bounds_the_search(suite):
    outcome = suite.case(command=SOUND, input=SESSION).harness("explore", "--time", 5)
    assert outcome.status == 0 and re.search(r"\d sessions?, [\d,]+ distinct screens", outcome.text), outcome.text


def test_time_ends_a_session_that_is_under_way(suite):
    outcome = suite.case(command=sh("sleep 600"), timeout=900).harness("explore", "--keep", "--time", 0.5)
    assert outcome.status == 2 and "no session ended in time; raise --time" in outcome.text


def test_a_crash_that_there_is_no_time_to_confirm_still_fails(suite):
    """The check is given up after 3 s. One session then fits, with over 2 s to spare, and a second does not."""
    suite.case(command=sh("read word; sleep 3.6; exit 3"), input=["go"])
    outcome = suite.harness("explore", "--time", 10)
    assert outcome.status == 1 and "no time to confirm a crash" in outcome.text and "input: [go]" in outcome.text
    assert "there was no time to check that" in outcome.text
    assert "no time for any session beyond the given cases" in outcome.text


def test_a_program_that_cannot_start_is_no_clean_search(suite):
    suite.case(command="no-such").harness("explore").refuses("no program")


def test_seeds_find_gives_the_lowest_and_saves_it(suite):
    suite.write(
        "programs/die/program.yaml",
        yaml.dump({"command": sh("[ $HARNESS_SEED = 12 ] && sleep 0.3; echo $((HARNESS_SEED / 6))")}),
    )
    suite.write("seeds/die.yaml", "# mine\none: 6  # kept")
    suite.case("2\n", program="die")

    def find(*flags):
        return suite.harness("seeds", "find", "cases/t.yaml", "--match", "^2$", *flags)

    assert find("-j", 4, "--save", "two").stdout == "12\n"
    assert suite.text("seeds/die.yaml").startswith("# mine\none: 6  # kept\ntwo: 12  # ")
    assert (find("--limit", 11).status, find("--limit", 12).status) == (1, 0)
    find("--save", "one").refuses("--force")
    assert find("--save", "one", "--force").status == 0 and "kept" not in suite.text("seeds/die.yaml")
    suite.harness("seeds", "find", "cases/t.yaml", "--match", "(").refuses("bad regex")
    suite.case(program="die", seed="two").run().passes()


NO_TIME_FOR_GOLDENS = """
import harness.cli
from harness.workflows.explore.keeping import Keeper
save = Keeper._save
def late(keeper, *arguments):
    keeper._search.pool.deadline = 0
    return save(keeper, *arguments)
Keeper._save = late
harness.cli.main()
"""


def test_a_session_whose_golden_comes_too_late_is_counted_and_not_blamed(suite):
    suite.case(command=sh("printf 'n? '; read a; case $a in [0-9]*) echo a number;; esac"), input=["a"])
    outcome = suite.harness("explore", "--keep", "--runs", 10, launcher=[sys.executable, "-c", NO_TIME_FOR_GOLDENS])
    assert "left out" not in outcome.says("there was no time to write the goldens of", "kept 0 cases").text
