"""What `record` chooses when no flag says."""

import subprocess
import sys

import pytest
import yaml
from support import IS_ARM64, linux_only, needs, python, refusing

pytestmark = linux_only

DRAWS = "import os; print(end='\\x1b[3;3H' if os.environ['TERM'] != 'dumb' else ''); print('hi')"
TICKS = DRAWS + "\nimport select\nwhile not select.select([0], [], [], 0.2)[0]: pass\ninput()"
WITHOUT_EMULATOR = (
    "import sys, runpy; sys.modules['pyghostty'] = None; runpy.run_module('harness', run_name='__main__')"
)


def record(suite, command, *flags, **options):
    return suite.harness("record", "cases/t.yaml", *flags, "--", *command, **options)


def chosen(suite):
    case = yaml.safe_load(suite.read("cases/t.yaml"))
    return {key: case[key] for key in ("mode", "pin", "pace") if key in case}


@pytest.mark.parametrize(
    ("command", "settings", "why"),
    [
        (python("import random; print(random.random())"), {}, "the default pin"),
        (python("import time; print(time.strftime('%F'))"), {"pin": "clock"}, "reads the time"),
        (python("import os; print(os.urandom(9))"), {"pin": "system"}, "does not repeat without it"),
        (["sh", "-c", "echo $(($$ % 2))"], {"pin": ["system", "pid"]}, "process ids"),
        (["echo", "hi"], {"pin": "system"}, "is compiled"),
        (python(DRAWS), {"mode": "screen"}, "draws on the screen"),
    ],
)
def test_the_case_is_the_simplest_that_repeats(suite, command, settings, why):
    assert record(suite, command).says(why).status == 0
    assert chosen(suite) == settings


def test_a_screen_with_timers_gets_the_shortest_pace(suite):
    assert record(suite, python(TICKS), stdin=b"x\n").says("runs on timers").status == 0
    assert chosen(suite) == {"mode": "screen", "pin": "system", "pace": 0.05}


def test_the_files_own_settings_are_obeyed(suite):
    suite.write("cases/t.yaml", "command: echo hi\nmode: screen\npin: none\n")
    outcome = suite.harness("record", "cases/t.yaml", "--name", "a").says("wrote")
    assert "chose" not in outcome.text and suite.text("cases/t.yaml").count("pin") == 1


def test_where_nothing_can_be_traced_it_says_so_and_goes_on(suite):
    outcome = record(suite, ["echo", "hi"], launcher=refusing(117 if IS_ARM64 else 101))
    assert outcome.says("recording without pin: system").status == 0 and chosen(suite) == {}


def test_a_fault_that_only_reads_like_a_refused_pin_is_none(suite):
    suite.write("cases/t.yaml", """{command: echo hi, setup: "false 'pin: system cannot be applied: x'"}""")
    outcome = suite.harness("record", "cases/t.yaml", "--name", "a")
    assert outcome.status != 0 and "recording without" not in outcome.text, outcome.text


def test_a_program_that_draws_names_the_missing_extra(suite):
    outcome = record(suite, python(DRAWS), launcher=[sys.executable, "-c", WITHOUT_EMULATOR])
    assert outcome.says("not saved", "install the harness again").status == 1 and not suite.has("cases")


def test_a_listing_of_the_project_passes_once_the_case_exists(suite):
    assert record(suite, ["ls"]).status == 0
    assert suite.text("cases/t.screen") == "cases\n"
    suite.run().passes()


@needs("git")
def test_output_that_shows_the_case_file_is_refused(suite):
    subprocess.run(["git", "init", "-q"], cwd=suite.root, check=True)
    assert record(suite, ["git", "status", "--short"]).says("once cases/t.yaml exists").status == 1
    assert [path.name for path in (suite.root / "cases").iterdir()] == ["t.yaml.draft"]
