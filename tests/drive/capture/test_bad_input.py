"""A mistake in a step or a setting for screens is refused, with its place and what to write."""

import pytest
from support import Suite

MISTAKES = {
    "input: [{click: [0, 1]}]": 'expected a whole number from 1 to 1,000, found "0"',
    "input: [{click: [1]}]": "expected [ROW, COLUMN], counted from 1",
    'input: [{click: ""}]': "expected [ROW, COLUMN], or text on one row",
    "input: [{click: OK, button: rihgt}]": 'unknown button "rihgt"; did you mean "right"?',
    "input: [{click: OK, times: 2}]": 'a click step takes no "times"',
    "input: [{scroll: sideways}]": "use one of up, down, left, right",
    "input: [{scroll: up, at: OK}]": "expected [ROW, COLUMN]",
    "input: [{drag: [[1, 2]]}]": "expected [[ROW, COLUMN], [ROW, COLUMN]]",
    "input: [{paste: [a]}]": "expected text, found a list",
    'input: [{frame: ""}]': "expected a name on one line",
    r'input: [{frame: "a\nb"}]': "expected a name on one line",
    "input: [{key: up, times: 0}]": "expected a whole number from 1 to 10,000",
    "input: [{key: up, times: 10001}]": "expected a whole number from 1 to 10,000",
    "input: [{key: up, time: 2}]": 'did you mean "times"?',
    "input: [{key: super-a}]": 'keyboard is called "super-a"',
    "mask: [{}]": "a mask has rows and columns, or else text",
    "mask: [{text: a, rows: 1}]": "a mask has rows and columns, or else text",
    "mask: [{rows: 0}]": 'or a range such as 70-80, found "0"',
    "mask: [{columns: 9-3}]": 'or a range such as 70-80, found "9-3"',
    "mask: [{row: 1}]": 'did you mean "rows"?',
    'mask: [{text: "("}]': 'bad regex "("',
    'mask: [{text: ""}]': "an empty regex matches anything",
    "mask: [clock]": "expected {rows: 1, columns: 70-80} or {text: REGEX}",
    "styles: maybe": "expected true or false",
}
OUTSIDE_SCREEN_MODE = {
    "mask: [{rows: 1}]": '"mask" needs mode: screen',
    "styles: false": '"styles" needs mode: screen',
    "input: [{click: OK}]": "a click step needs the emulator; use mode: screen",
    "input: [{scroll: up}]": "a scroll step needs the emulator; use mode: screen",
    "input: [{drag: [[1, 1], [2, 2]]}]": "a drag step needs the emulator; use mode: screen",
    "input: [{frame: a}]": "a frame step needs the emulator; use mode: screen",
    "input: [{key: shift-enter}]": "only a newer keyboard protocol can send shift-enter; use mode: screen",
}
ALL = [("screen", *one) for one in MISTAKES.items()] + [("pty", *one) for one in OUTSIDE_SCREEN_MODE.items()]


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """One call reports the mistakes of every file."""
    suite = Suite(tmp_path_factory.mktemp("mistakes"))
    for number, (mode, line, _) in enumerate(ALL):
        suite.write(f"cases/{number}.yaml", f"command: cat\nmode: {mode}\n{line}\n")
    return suite.run().refuses().text.splitlines()


@pytest.mark.parametrize("number", range(len(ALL)), ids=[f"{mode} {line}" for mode, line, _ in ALL])
def test_a_mistake(errors, number):
    (error,) = (line for line in errors if line.startswith(f"cases/{number}.yaml:3:"))
    assert ALL[number][2] in error


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize("name", ["sort", "words"])
def test_frames_cannot_be_rearranged(suite, own, name):
    sorts = {"command": "true", "filters": [name]}
    suite.case(mode="screen", **({"implementations": {"a": sorts}} if own else sorts))
    suite.run().refuses("cases/t.yaml:2:", f"{name} would mix up the frames")
