"""A golden must be the same on other days and machines, and a refusal names a cure that was tried."""

import subprocess
from datetime import date

import pytest
from support import UNTRACEABLE, confines, needs, python, sh, traces

from harness.compare import local_text
from harness.model.transcript import Problem, Transcript
from harness.workflows.updating import worlds
from harness.workflows.updating.worlds import WORLDS, Dependence, Lasting, Unknown

EVERYTHING = frozenset({"clock", "entropy", "pid", "host", "user", "cores"})
SAME = Transcript(b"same", exit=0)


def test_only_a_program_that_asks_gets_many_worlds():
    for asked, count in ((set(), 1), ({"host"}, 2), ({"clock"}, 12)):
        played = []

        def play(world, asked=asked, played=played):
            played.append(world)
            return SAME._replace(asked=frozenset(asked))

        assert isinstance(worlds.examine(SAME, play, EVERYTHING), Lasting) and len(played) == count


def test_a_dependence_names_its_fact():
    found = worlds.examine(SAME, lambda world: Transcript(world.host.encode(), exit=0), EVERYTHING)
    assert isinstance(found, Dependence) and found.facts == ("host",)


def test_the_world_is_not_blamed_for_what_the_tracer_does():
    race = iter(range(99))
    for play, varies in (
        (lambda world: Transcript(b"%d" % next(race), exit=0), True),
        (lambda world: Transcript(b"%d: already traced" % world.pid_seed, exit=1), True),
        (lambda world: Transcript(world.host.encode(), problems=(Problem("timeout", ""),)), False),
        (lambda world: Transcript(b"other", exit=0), False),
    ):
        outcome = worlds.examine(SAME, play, EVERYTHING)
        assert isinstance(outcome, Unknown) and outcome.varies == varies


def test_the_first_two_worlds_have_an_odd_and_an_even_time():
    one, other = WORLDS[:2]
    assert (one.start - other.start) % 2 and (one.nanoseconds - other.nanoseconds) % 2


@traces
@pytest.mark.parametrize(
    ("settings", "cause", "cure"),
    [
        ({"command": "date +%Y"}, "the date or the time", "system"),
        ({"command": "uname -n"}, "the host's name", "system"),
        ({"command": "id -un"}, "the user's name", "system"),
        ({"command": "nproc"}, "the number of cores", "system"),
        ({"command": sh("echo $(($$ % 2))"), "pin": "system"}, "", "[system, pid]"),
        ({"command": python("import random; print(random.random() < 0.5)"), "pin": "none"}, "", "random"),
    ],
)
def test_what_would_not_last_is_refused_with_its_cure(suite, settings, cause, cure):
    suite.case(**settings).run("--update").fails("unstable").says(cause, f"set pin: {cure}, which was tried")
    assert not suite.has("cases/t.screen")


@traces
@needs("cc")
def test_every_coin_in_c_falls_both_ways_among_the_worlds(suite):
    source = """
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/auxv.h>
        #include <sys/time.h>
        #include <time.h>
        #include <unistd.h>
        int toss(int seed) { srand(seed); return rand() % 2; }
        int main() {
            struct timeval now; gettimeofday(&now, 0);
            int coins[] = {time(0) % 2, getpid() % 2, toss(time(0)), toss(getpid()), toss(time(0) ^ getpid()),
                           toss(time(0) + getpid()), toss(now.tv_usec), *(unsigned char *) getauxval(AT_RANDOM) % 2};
            FILE *log = fopen("log", "a");
            for (int n = 0; n < 8; n++) fprintf(log, "%d", coins[n]);
            fputs("\\n", log);
        }"""
    suite.case(command="./coins", shared=".")
    subprocess.run(["cc", "-xc", "-o", suite.root / "cases/coins", "-"], input=source.encode(), check=True)
    suite.run("--update").passes()
    tosses = suite.text("cases/log").split()[2:]
    assert len(tosses) == 12 and all(set(coin) == {"0", "1"} for coin in zip(*tosses, strict=True))


@traces
@pytest.mark.parametrize(
    ("command", "runs"), [(["dash", "-c", "echo >>log"], 4), (python("import random; print(file=open('log', 'a'))"), 3)]
)
@needs("dash")
def test_a_plain_program_gets_few_runs(suite, command, runs):
    suite.case(command=command, shared=".").run("--update").passes()
    assert suite.text("cases/log") == "\n" * runs


@traces
def test_a_pinned_clock_is_held_in_every_world(suite):
    suite.case(command=python("import time; print(time.ctime())"), pin="clock").run("--update").passes()


@traces
def test_a_program_that_the_tracer_upsets_keeps_its_golden(suite):
    script = "grep -q 'TracerPid:.0' /proc/$$/status || { echo traced $$; exit 1; }; echo fine"
    suite.case(command=sh(script)).run("--update").passes()


@traces
@pytest.mark.parametrize(("mode", "words"), [("pty", "line 1 with a filter"), ("screen", "row 1 with a mask")])
def test_what_no_pin_cures_is_to_be_hidden(suite, mode, words):
    if mode == "screen":
        pytest.importorskip("harness.drive.capture.screen")
    suite.case(command="cat /proc/sys/kernel/random/uuid", mode=mode).run("--update").fails("unstable").says(words)


@traces
def test_bytes_that_vary_on_a_steady_screen_get_that_mode(suite):
    pytest.importorskip("harness.drive.capture.screen")
    script = r"cat /proc/sys/kernel/random/uuid; printf '\033[1;1H\033[Jdone'"
    suite.case(command=sh(script)).run("--update").fails("unstable").says("set mode: screen, which was tried")


@traces
def test_without_tracing_the_text_is_read(suite):
    suite.case(command="date +%F").run("--update", launcher=UNTRACEABLE).fails().says("today's date", "a filter")
    suite.case(command="echo the square root of 2, on localhost").run("--update", launcher=UNTRACEABLE).passes()


def test_a_path_in_the_home_folder_is_refused_and_the_filter_cures_it(suite, tmp_path_factory):
    home = {"HOME": str(tmp_path_factory.mktemp("home"))}
    command = ["echo", f"at {home['HOME']}/bin/tool."]
    suite.case(command=command).run("--update", env=home).fails().says("home folder", r"'\S*/bin/tool'")
    suite.case(command=command, filters=[{"replace": r"\S*/bin/tool", "with": "PATH"}])
    suite.run("--update", env=home).passes()


@traces
@confines
@pytest.mark.parametrize("flags", [[], ["--keep"]])
def test_explore_says_at_once_that_a_case_cannot_repeat(suite, flags):
    outcome = suite.case(command=sh("date +%s; read a")).harness("explore", "--runs", 2, *flags)
    assert outcome.status == 1 and outcome.says("set pin: system").text.startswith("cases/t.yaml cannot repeat")


@pytest.mark.parametrize(
    "text", ["2031-05-06T07:08", "on 6/5/2031.", "05/06/31", "May 6, 2031", "6 May 2031", "Tue May  6 07:08:00"]
)
def test_todays_date_is_found(text):
    assert local_text.date_in(text, date(2031, 5, 6))
    assert not local_text.date_in(text, date(2031, 5, 16))


@pytest.mark.parametrize(
    ("text", "name", "is_found"),
    [
        ("root\n", "root", True),
        ("root@box:~$ ", "root", True),
        ("User: root", "root", True),
        ("-rw-r--r-- 1 root root 0", "root", True),
        ("built on ci-7f3a today", "ci-7f3a", True),
        ("Hello, mark!", "mark", True),
        ("the square root of 2", "root", False),
        ("leaf\nroot\nstem\n", "root", False),
        ("mark a square", "mark", False),
        ("me@localhost", "localhost", False),
    ],
)
def test_a_name_is_told_from_a_word(text, name, is_found):
    assert bool(local_text.name_in(text, name)) == is_found


@traces
def test_a_fixtures_time_lasts_and_a_project_files_does_not(suite):
    suite.write("cases/a", "")
    suite.case(command="date -r a +%F").run("--update").fails("unstable")
    suite.case(command="date -r a +%F", files=["a"]).run("--update").passes()
    assert suite.text("cases/t.screen") == "2024-01-01\n"
