"""The pin that every case has, which must harm no program, and the settings `pin: none` and `now`."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from support import HOME_ELSEWHERE, linux_only, needs, python, sh, traces

DRAW = python("import random; print(random.random())")
PYTHONS = {"own": sys.executable} | {
    path.parts[-3]: str(path) for path in Path.home().glob(".pyenv/versions/[23].[78].*/bin/python")
}


def output(suite, **settings):
    suite.case(**settings).save("--repeat", 2, env=HOME_ELSEWHERE).passes()
    return suite.text("cases/t.screen")


def node_flag(*flags):
    """The first that this Node knows."""
    listed = subprocess.check_output(["node", "--help"], text=True).replace(",", " ").split()
    return next((flag for flag in flags if flag in listed), None) or pytest.skip(f"Node lacks {flags[0]}")


def node_has(expression):
    if subprocess.check_output(["node", "-p", f"typeof {expression}"], text=True) == "undefined\n":
        pytest.skip(f"Node lacks {expression}")


def test_the_seed_holds_unless_the_pin_is_none(suite):
    golden = f"{random.Random(7).random()}\n"
    suite.case(golden, command=DRAW, seed=7).run().passes()
    suite.case(golden, command=DRAW, seed=7, pin="none").run().fails("mismatch")


def test_it_gives_no_note_when_it_reaches_nothing(suite):
    assert "note" not in suite.case("", command="true").run().passes().text


@pytest.mark.parametrize("version", PYTHONS)
def test_python_finds_no_trace_of_it(suite, version):
    source = "import sys; print([sorted(sys.modules), sys.path, sorted(sys.path_importer_cache)])"
    command = [PYTHONS[version], "-c", source]
    suite.case(output(suite, command=command, pin="none"), command=command).run().passes()


@linux_only
def test_each_warm_fork_has_its_own_seed_and_no_trace_of_it(suite):
    suite.write(
        "cases/main.py", "import random, sys; print(random.random(), '_harness' in str([*sys.modules, *sys.path]))"
    )
    for seed in (1, 2):
        suite.write(f"cases/t.{seed}.screen", f"{random.Random(seed).random()} False\n")
    outcome = suite.case(command="$HARNESS_PYTHON main.py", warm=True, seed=[1, 2]).run().passes(2)
    assert "warm has no effect" not in outcome.text


def test_a_python_traceback_is_as_without_it(suite):
    suite.write("cases/bisect.py", "raise KeyError")
    script = '"$HARNESS_PYTHON" -c "import random"; "$HARNESS_PYTHON" -Pc "import random; random.seed([])"; true'
    pinned = output(suite, command=sh(script))
    assert "KeyError" in pinned and "TypeError" in pinned and "pin" not in pinned and "SHIMS" not in pinned


@pytest.mark.parametrize(
    ("command", "error"),
    [
        pytest.param(command, error, marks=needs(command[0]), id=command[0])
        for command, error in (
            (["node", "-e", "new Date(Symbol())"], "TypeError"),
            (["node", "-e", "process.on('exit', () => { throw new Error('late') })"], "late"),
            (["perl", "-MCarp=confess", "-We", "$SIG{__WARN__} = \\&confess; srand('x')"], "in srand"),
            (["ruby", "-e", "srand('x')"], "TypeError"),
            (["lua5.4", "-e", "math.randomseed({})"], "traceback"),
        )
    ]
    + [(python("import datetime; datetime.datetime.now(1)"), "TypeError")],
)
def test_no_stack_trace_holds_its_path(suite, command, error):
    trace = output(suite, command=["sh", "-c", '"$@"; true', "sh", *command], pin="clock")
    assert error in trace and "shims" not in trace.lower()


@linux_only
def test_a_confined_python_finds_the_bytecode(suite):
    command = sh('"$HARNESS_PYTHON" -v -c pass 2>&1 | grep -c "code object from .*0shims.*pyc"')
    suite.case("5\n", command=command, confined=True).run().passes()


@needs("bash")
@pytest.mark.parametrize("command", ["bash -ev main.bash", "./main.bash"])
def test_a_verbose_bash_prints_only_its_script(suite, command):
    suite.write("cases/main.bash", "#!/bin/bash -v\n")
    (suite.root / "cases/main.bash").chmod(0o755)
    suite.case("#!/bin/bash -v\n", command=command).run().passes()


@needs("node")
@pytest.mark.parametrize("way", ["command", "env", "shell", "script"])
def test_node_under_its_permission_model(suite, way):
    flag = node_flag("--permission", "--experimental-permission")
    draws = way in ("command", "env")
    source = "Math.random()" if draws else "1"
    line = f"node {flag} --no-warnings -p '{source}'"
    suite.write("cases/start.sh", line)
    settings = {
        "command": {"command": line},
        "env": {"command": f"node --no-warnings -p {source}", "env": {"NODE_OPTIONS": flag}},
        "shell": {"command": sh(line)},
        "script": {"command": "sh start.sh"},
    }
    suite.case(output(suite, command=["node", "-p", source]), **settings[way]).run().passes()


@needs("node")
@pytest.mark.parametrize("pin", ["clock", pytest.param("system", marks=traces)])
def test_temporal_follows_the_clock(suite, pin):
    node_has("Temporal")
    source = "const n = Temporal.Now; [n.instant(), n.plainDateISO(), n.plainTimeISO('+01:00')].join(' ')"
    suite.case("2024-01-01T12:00:00Z 2024-01-01 13:00:00\n", command=["node", "-p", source], pin=pin).run().passes()


@needs("node")
@pytest.mark.parametrize(("pin", "length"), [("clock", 15), pytest.param("system", 36, marks=traces)])
def test_ids_of_version_7_repeat(suite, pin, length):
    node_has("require('crypto').randomUUIDv7")
    source = f"require('crypto').randomUUIDv7().slice(0, {length})"
    assert output(suite, command=["node", "-p", source], pin=pin).startswith("018cc4e5-2200-7")


@pytest.mark.parametrize(("pin", "second"), [("clock", "00"), pytest.param("system", "07", marks=traces)])
def test_now_starts_the_clock(suite, pin, second):
    command = python("import time; print(time.strftime('%F %T'))")
    case = suite.case(f"2031-05-06 05:08:{second}\n", command=command, pin=pin, seed=7, now="2031-05-06T07:08+02:00")
    case.run().passes()


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"pin": ["none", "clock"]}, "cannot stand beside clock"),
        ({"now": "2031-05-06"}, '"now" needs pin: system or pin: clock'),
        ({"now": "2031-05-06", "pin": "none"}, '"now" needs pin'),
        ({"now": "tomorrow", "pin": "clock"}, "expected a moment in ISO 8601"),
        ({"now": "1969-12-31", "pin": "clock"}, "1970 to 2199"),
        ({"now": "2031-05-06T07:08:00.5Z", "pin": "clock"}, "whole seconds"),
    ],
)
def test_bad_settings(suite, settings, fault):
    assert suite.case(command="true", **settings).run().says(fault).status == 2


@pytest.mark.parametrize(
    ("settings", "time"), [({"pin": "none"}, 1_704_110_340), ({"pin": "clock", "now": "1970-01-02"}, 86_340)]
)
def test_fixtures_are_a_minute_older_than_the_start(suite, settings, time):
    suite.write("cases/data/inner/a", "")
    (suite.root / "cases/data/link").symlink_to("inner")
    source = "import os; print({os.lstat(p).st_mtime for p in ('.', 'data', 'data/link', 'data/inner/a')})"
    suite.case(f"{{{time}.0}}\n", command=python(source), files=["data"], **settings).run().passes()
