"""What each kind of step sends, and the environment in which the program runs."""

import json
import os

import pytest
from support import HOME_ELSEWHERE, linux_only, python, sh

RAW = "import os, tty; tty.setraw(0)\nwhile (key := os.read(0, 99)) != b'q': print(key)"
PASSWORD = "import getpass; word = getpass.getpass('pw: ')\n"


def test_keys(suite):
    steps = [*({"key": key} for key in ("up", "f1", "esc", "tab", "enter", "ctrl-c")), {"text": "é"}, {"text": "q"}]
    golden = "".join(f"{key}\n" for key in (b"\x1b[A", b"\x1bOP", b"\x1b", b"\t", b"\r", b"\x03", "é".encode()))
    suite.case(golden, command=python(RAW), input=steps).run().passes()


def test_arrows_follow_application_mode(suite):
    command = python("print(end='\\x1b[?1h', flush=True)\n" + RAW)
    suite.case("\x1b[?1hb'\\x1bOA'\n", command=command, input=[{"key": "up"}, {"text": "q"}]).run().passes()


def test_backspace_removes_a_whole_character(suite):
    steps = [{"text": "aé"}, {"key": "backspace"}, "b"]
    suite.case("ab\n", command=python("print(input())"), input=steps, echo=False).run().passes()


@pytest.mark.parametrize("line", ["x" * 4095, "x" * 4096, "é你" * 6000], ids=len)
@pytest.mark.parametrize("setup", ["", "import tty; tty.setcbreak(0); "], ids=["line-mode", "raw"])
def test_long_lines_arrive_whole(suite, line, setup):
    command = python(f"{setup}import sys; print(len(sys.stdin.buffer.raw.readline()) - 1)")
    if setup:
        command = python(
            f"{setup}import os\nd = b''\nwhile d[-1:] not in (b'\\r', b'\\n'): d += os.read(0, 9999)\nprint(len(d) - 1)"
        )
    golden = f"{len(line.encode())}\n" if setup else f"{line}\n{len(line.encode())}\n"
    suite.case(golden, command=command, input=[{"text": line[:9]}, line[9:]]).run().passes()


def test_text_with_newlines_is_not_typed_ahead(suite):
    suite.case("a\na\nb\nb\n", command="cat", input=[{"text": "a\nb\n"}], end="eof").run("--repeat", 20).passes()


def test_resize_and_signal(suite):
    source = "import os, signal\nsignal.signal(signal.SIGWINCH, lambda *_: print(*os.get_terminal_size()))\n"
    source += "print(*os.get_terminal_size()); os.read(0, 1)"
    steps = [{"resize": "100x30"}, {"signal": "SIGTERM"}]
    suite.case("20 5\n100 30\n", command=python(source), size="20x5", input=steps, exit="SIGTERM").run().passes()


def test_every_step_on_a_pipe(suite):
    steps = ["a", {"wait": "a"}, {"text": "b"}, {"key": "enter"}, {"signal": "SIGTERM"}]
    suite.case("a\nb\n", command="cat", mode="pipe", input=steps, exit="SIGTERM").run().passes()


def test_a_pipe_is_one_stream_and_unread_input_is_no_fault(suite):
    command = sh("echo out; echo err >&2; test -t 0 || echo piped")
    suite.case("out\nerr\npiped\n", command=command, mode="pipe", input=["x" * 200_000]).run().passes()


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ("input('pw: ')", {}),
        ("import readline; input('pw: ')", {}),
        (PASSWORD + "print(word)", {}),
        (PASSWORD + "print(word)", {"filters": [{"replace": "hunter", "with": "x"}]}),
        (PASSWORD + "print(*word, sep='\\x1b[1m')", {}),
        (PASSWORD + "print(word, '\\x1b[2J')", {"mode": "screen"}),
        (PASSWORD + "print(word)", {"mode": "screen", "size": "4x9"}),
        (PASSWORD + "open('saved', 'w').write(word)", {"outputs": ["saved"]}),
        ("print(input())", {"mode": "pipe"}),
    ],
)
def test_a_secret_that_shows_fails_and_is_in_no_report(suite, source, settings):
    suite.case("it was hunter2\n", command=python(source), input=[{"secret": "hunter2"}], **settings)
    outcome = suite.run("--update").fails("secret-echoed")
    told = outcome.text + json.dumps(outcome.results)
    assert not any(part in told for part in ("hunt", "ter2", "1mu"))
    assert suite.text("cases/t.screen") == "it was hunter2\n"


@pytest.mark.parametrize("spelling", ["repr(word)", "json.dumps(word)", "word.encode()"])
def test_an_escaped_secret_is_a_secret(suite, spelling):
    suite.case(command=python(f"{PASSWORD}import json; print({spelling})"), input=[{"secret": "hunt\\é"}])
    assert "hunt" not in suite.run("--update").fails("secret-echoed").text


def test_a_secret_is_not_shown_in_part_or_when_it_is_typed_again(suite):
    steps = [{"secret": "hunter2"}, "hunter2"]
    suite.case(command=python(PASSWORD * 2), input=steps, mode="screen").save().passes()
    assert "hunt" not in suite.text("cases/t.screen")
    outcome = suite.case(command=python(PASSWORD + "print(word)"), input=steps[:1], max_output=10).run()
    assert "hunt" not in json.dumps(outcome.fails("output-limit").results)


def test_a_kept_secret_passes(suite):
    suite.case("pw: \n7\n", command=python(PASSWORD + "print(len(word))"), input=[{"secret": "hunter2"}]).run().passes()


def test_the_environment_is_built_from_nothing(suite):
    suite.case(
        command="env",
        seed=7,
        lang="fr",
        env={"A": "${HARNESS_SEED}x $$HARNESS_SEED $HOME $HARNESS_SEEDS"},
        pass_env=["B", "C"],
        pin="none",
    )
    callers = {"B": "through", "LEAK": "1", "USER": "me", "TERMINFO_DIRS": "/terminals"}
    suite.save(env=callers | HOME_ELSEWHERE).passes()
    found = dict(line.split("=", 1) for line in suite.text("cases/t.screen").splitlines())
    assert found.pop("PATH") and found.pop("HARNESS_PYTHON") and found.pop("LANG").endswith(".UTF-8")
    assert found == {
        "HOME": "$HARNESS_WORK.home",
        "TMPDIR": "$HARNESS_WORK.tmp",
        "USER": "player",
        "LOGNAME": "player",
        "TERMINFO_DIRS": "/terminals",
        "TZ": "UTC",
        "PYTHONHASHSEED": "0",
        "TERM": "dumb",
        "HARNESS_SEED": "7",
        "HARNESS_RANDOM": "1211511045",
        "HARNESS_LANG": "fr",
        "HARNESS_DIR": "$HARNESS_DIR",
        "HARNESS_ROOT": "$HARNESS_ROOT",
        "HARNESS_WORK": "$HARNESS_WORK",
        "A": "7x $HARNESS_SEED $HOME $HARNESS_SEEDS",
        "B": "through",
    }


@linux_only
@pytest.mark.parametrize("mode", ["pty", "pipe"])
def test_no_descriptor_or_ignored_signal_is_inherited(suite, mode):
    script = "ls -1 /proc/self/fd; yes | head -1; grep -cE '^Sig(Ign|Blk):.*[08]0000000$' /proc/self/status"
    suite.case("0\n1\n2\n3\ny\n2\n", command=sh(script), mode=mode).run().passes()


@linux_only
@pytest.mark.parametrize("settings", [{"mode": "pty"}, {"mode": "pipe"}, {"warm": True}])
def test_a_program_gets_every_core_and_the_usual_scheduler(suite, settings):
    suite.write("cases/p.py", "import os; print(os.sched_getaffinity(0), os.sched_getscheduler(0))")
    golden = f"{os.sched_getaffinity(0)} {os.sched_getscheduler(0)}\n"
    outcome = suite.case(golden, command="$HARNESS_PYTHON p.py", **settings).run("--repeat", 2).passes()
    assert outcome.run["notes"] == []


def test_a_path_with_spaces_is_run_as_written(suite):
    suite.write("cases/é a/my prog", '#!/bin/sh\necho "$0" "$1"; pwd\n').chmod(0o755)
    suite.case("./my prog $HARNESS_DIR/x y\n$HARNESS_DIR\n", stem="é a/t", command="'./my prog' '$HARNESS_DIR/x y'")
    suite.run().passes()


def test_each_run_gets_a_fresh_folder(suite):
    suite.write("cases/fixtures/data/a.txt", "copied\n")
    script = "pwd; ls -A . ~; cat data/a.txt; echo spoilt > data/a.txt; touch new ~/new"
    golden = "$HARNESS_WORK\n.:\ndata\n\n$HARNESS_WORK.home:\ncopied\n"
    suite.case(golden, command=sh(script), files=["fixtures/data"], mode="pipe", env={"LC_ALL": "C"})
    suite.run("--repeat", 2).passes()
    assert suite.text("cases/fixtures/data/a.txt") == "copied\n"
