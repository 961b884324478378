"""`harness record --pin system`, at a terminal that a case of the harness provides."""

import re
import shlex

import pytest
import yaml
from support import HARNESS, traces

pytestmark = traces

# Every line shows the clock and a fresh random number, so a replay that is off by one tick or one draw differs.
GAME = """
import os, select, time, tty
tty.setcbreak(0)
began = time.monotonic()
def show(event):
    print(f"[{event} at {time.monotonic() - began:.6f} rolls {os.urandom(4).hex()}]", flush=True)
def waits():
    return select.select([0], [], [], 0.05)[0]
def peeks():
    time.sleep(0.05)
    return select.select([0], [], [], 0)[0]
def lags():
    sum(range(1_000_000))
    return select.select([0], [], [], 0.002)[0]
key = ""
while key != "q":
    if HAS_KEY():
        show(key := os.read(0, 1).decode())
    else:
        show("tick")
"""
QUIZ = """
import time
for question in "first", "second":
    began = time.monotonic()
    answer = input(f"{question}? ")
    print(f"[{answer} took {time.monotonic() - began:.3f}]")
"""


def play(suite, source, steps, *flags):
    """Gives what the player saw, and the saved case, which must pass."""
    suite.write("game.py", source)
    command = [*HARNESS, "record", "made/t.yaml", "--pin", "system", *flags, "--", "python3", "game.py"]
    outcome = suite.case("", command=shlex.join(command), cwd="..", shared=[".."], input=steps, timeout=120).run()
    assert outcome.run["reasons"] == ["mismatch"], outcome.text
    suite.run("made").passes()
    return outcome.run["differences"][0]["actual"]["data"], yaml.safe_load(suite.read("made/t.yaml"))


def events(text):
    return re.findall(r"\[\w+ (?:at|took) .*?\]", text)


def presses(*keys):
    """The player sees each key take effect, and a tick after it, before pressing the next."""
    steps = [{"wait": "tick at"}]
    for key in keys[:-1]:
        steps += [{"text": key}, {"wait": rf"\[{key} at[\s\S]*tick at"}]
    return [*steps, {"text": keys[-1]}]


@pytest.mark.parametrize("loop", ["waits", "peeks", "lags"])
def test_with_timing_the_golden_is_the_game_that_the_player_saw(suite, loop):
    seen, case = play(suite, GAME.replace("HAS_KEY", loop), presses(*"abq"), "--timing")
    assert events(seen) == events(suite.text("made/t.screen"))
    assert events(seen)[-1].startswith("[q at")
    assert case["input"][1::2] == [{"text": key} for key in "abq"]
    assert [list(step) for step in case["input"][::2]] == [["pause"]] * 3


def test_a_game_that_is_stopped_replays_up_to_that_moment(suite):
    seen, case = play(suite, GAME.replace("HAS_KEY", "waits"), presses("a", "\x1d"), "--timing")
    assert events(seen) == events(suite.text("made/t.screen"))
    assert events(seen)[-1].startswith("[tick at")
    assert (case["end"], list(case["input"][-1])) == ("wait", ["pause"])


def test_in_line_mode_a_line_has_one_pause_that_lasts_until_its_enter(suite):
    steps = [{"wait": "first"}, {"text": "a"}, {"pause": 0.2}, "nn", {"wait": "second"}, "bo"]
    seen, case = play(suite, QUIZ, steps, "--timing")
    first, ann, second, bo = case["input"]
    assert (ann, bo) == ("ann", "bo") and first["pause"] > 0
    expected = [f"[ann took {first['pause']:.3f}]", f"[bo took {second['pause']:.3f}]"]
    assert events(seen) == events(suite.text("made/t.screen")) == expected


def test_a_game_that_depends_on_the_pauses_keeps_them_unasked(suite):
    seen, case = play(suite, QUIZ, [{"wait": "first"}, {"pause": 0.1}, "ann", {"wait": "second"}, "bo"])
    assert events(seen) == events(suite.text("made/t.screen")) and "pauses, as the session depends on them" in seen
    assert case["input"][1::2] == ["ann", "bo"]


def test_a_line_editor_that_shows_the_time_gets_one_pause_for_each_line(suite):
    steps = [{"wait": "first"}, {"text": "a"}, {"pause": 0.1}, "nn", {"wait": "second"}, "bo"]
    seen, case = play(suite, "import readline\n" + QUIZ, steps)
    assert events(seen) == events(suite.text("made/t.screen"))
    assert case["input"][1::2] == ["ann", "bo"]


MASKED = """
import os, time, tty
tty.setcbreak(0)
began = time.monotonic()
print("Password: ", end="", flush=True)
while (key := os.read(0, 1)) != b"\\n":
    print("\\b \\b" if key == b"\\x7f" else "*", end="", flush=True)
print(f"\\n[login took {time.monotonic() - began:.3f}]")
"""


def test_the_time_that_a_masked_password_took_passes_in_the_replay(suite, monkeypatch):
    monkeypatch.setenv("PASSWORD", "tulip")
    steps = [{"wait": "Password"}, {"text": "tx"}, {"pause": 0.1}, {"key": "backspace"}, {"text": "ulip"}, ""]
    seen, case = play(suite, MASKED, steps)
    assert events(seen) == events(suite.text("made/t.screen")) != []
    assert [list(step) for step in case["input"]] == [["pause"], ["secret"]]


def test_a_game_that_seeds_from_the_clock_keeps_only_the_pause_before_that(suite):
    source = (
        "import random, time\ninput('first? '); random.seed(time.time()); print(random.random()); input('second? ')"
    )
    seen, case = play(suite, source, [{"wait": "first"}, "ann", {"wait": "second"}, "bo"])
    assert list(case["input"][0]) == ["pause"] and case["input"][1:] == ["ann", "bo"]
    assert suite.text("made/t.screen").split()[2] in seen


def test_timing_is_refused_without_the_pin(suite):
    command = [*HARNESS, "record", "made/t.yaml", "--timing", "--pin", "clock", "--", "cat"]
    outcome = suite.case("", command=command, cwd="..", exit=2).run()
    assert outcome.run["reasons"] == ["mismatch"], outcome.text
    assert "needs --pin system" in outcome.run["differences"][0]["actual"]["data"]
    assert not suite.has("made")


def test_timing_is_refused_without_a_terminal(suite):
    suite.harness("record", "made/t.yaml", "--pin", "system", "--timing", "--", "cat").refuses("a terminal to play at")
    assert not suite.has("made")
