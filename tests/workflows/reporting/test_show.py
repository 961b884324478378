"""`harness show`, on a terminal and into an asciicast."""

import json
import shlex

import pytest
from support import GREETED, GREETER, HARNESS, NAMES, linux_only, python, sh, traces


def cast_of(suite, *flags, status=1):
    """The header and the events. A case with no golden fails, and still gets its cast."""
    assert suite.harness("show", "cases/t.yaml", "--cast", "t.cast", *flags).status == status
    header, *events = map(json.loads, suite.text("t.cast").splitlines())
    return header, events


def output(events):
    return "".join(text for _, kind, text in events if kind == "o")


def test_a_cast_has_the_output_and_a_marker_for_each_step(suite):
    steps = [*NAMES[:2], {"resize": "50x10"}, "bye"]
    header, events = cast_of(suite.case(GREETED, command=python(GREETER), input=steps, size="60x20"), status=0)
    assert (header["version"], header["width"], header["height"]) == (2, 60, 20)
    assert output(events) == GREETED.replace("\n", "\r\n")
    marks = [(kind, text) for _, kind, text in events if kind != "o"]
    assert marks == [("m", '"ann"'), ("m", '"bo"'), ("m", "resize 50x10"), ("r", "50x10"), ("m", '"bye"')]
    times = [seconds for seconds, *_ in events]
    assert times == sorted(times) and times[-1] >= 2.8


def test_asciinema_reads_a_cast(suite):
    asciicast = pytest.importorskip("asciinema.asciicast")
    cast_of(suite.case(command=python("import os\nfor b in 'é你\\n'.encode(): os.write(1, bytes([b]))")))
    with asciicast.open_from_url(str(suite.root / "t.cast")) as cast:
        assert "".join(text for _, _, text in cast.events("o")) == "é你\r\n"


@traces
def test_a_cast_goes_by_the_pinned_clock(suite):
    _, events = cast_of(suite.case(command=sh("echo a; sleep 2; echo b"), pin="system"))
    assert [(seconds, text) for seconds, _, text in events] == [(0, "a\r\n"), (2, "b\r\n")]


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("answer", ["len(word)", "word", "'\\x1b[1m'.join(word)"])
def test_a_cast_holds_no_secret(suite, mode, answer):
    source = f"import getpass; word = getpass.getpass(); print({answer})"
    _, events = cast_of(suite.case(command=python(source), input=[{"secret": "xyzzq"}], mode=mode))
    assert output(events).startswith("Password: ") and not set("xyzq") & set(output(events))


def test_a_failure_is_shown_and_then_reported(suite):
    shown = suite.case("other", command=sh("echo mine")).harness("show", "cases/t.yaml")
    assert (shown.status, shown.stdout) == (1, "mine\r\n") and "other" in shown.text
    assert suite.text("cases/t.screen") == "other" and not suite.has("reports")


def test_what_cannot_be_shown(suite):
    suite.case(command="./absent", seed=[1, 2])
    suite.harness("show", "cases/t.yaml").refuses("has 2 cases", "seed=1")
    assert suite.harness("show", "cases/t.yaml[seed=1]", "--cast", "t.cast").says("absent").status == 1
    assert not suite.has("t.cast")


def test_an_implementation_can_be_named(suite):
    suite.case("b\n", implementations={"a": {"command": "./absent", "optional": True}, "b": "echo b", "c": "echo c"})
    assert output(cast_of(suite, status=0)[1]) == "b\r\n"
    assert output(cast_of(suite, "--implementation", "c")[1]) == "c\r\n"


@linux_only
def test_the_users_terminal_gets_no_question_and_is_restored(suite):
    draws = "import os, tty; tty.setraw(0); os.write(1, b'\\x1b[?1049;1002h\\x1b[6nhere'); os.read(0, 9); os.read(0, 1)"
    suite.case(stem="inner", command=python(draws), mode="screen", end="stop")
    show = shlex.join([*HARNESS, "show", "cases/inner.yaml"])
    script = f'before=$(stty -g); {show} 2>/dev/null; test "$before" = "$(stty -g)"'
    shown = "\x1b[H\x1b[2J\x1b[?1049;1002hhere\x1b[0m\x1b[?1049l\x1b[?1002l\r\n"
    suite.case(shown, command=sh(script), cwd="..").run("cases/t.yaml").passes()
