"""The prompt that each step answered, as read from a golden."""

import pytest

from harness.compare.prompts import answered, prompt_of
from harness.model.case import Case, Filter
from harness.model.errors import Place
from harness.model.steps import Key, Line, Secret, Text, Wait


def case(*steps, **settings):
    steps = tuple(Line(step) if isinstance(step, str) else step for step in steps)
    return Case("t", Place("t.yaml"), "t.screen", (), ".", ".", steps=steps, **settings)


def texts(one, screen):
    found = answered(one, screen.encode())
    return found and [prompt.text for prompt in found]


@pytest.mark.parametrize(
    ("steps", "screen", "expected"),
    [
        (["1", "20"], "Year 0. Buy? 1\nYou have 20\nPlant? 20\nDone\n", ["Buy?", "Plant?", "Done"]),
        (["1"], "Harvest: 21\nCost: 1\nBuy? 1\r\nSell? ", ["Buy?", "Sell?"]),
        (["12", "34"], "Hi\nGuess #1:\n12\nNo\nGuess #2:\n34\nYes\n", ["Guess #1:", "Guess #2:", "Yes"]),
        (["", "a"], "Hi\n\nPress Enter...\n\nName: a\n", ["Press Enter...", "Name:", ""]),
        (["look", "go"], "Hi\nA cave.\n> look\nDark.\n> go\nWhich way?\n> ", [">", ">", "Which way?"]),
        ([Wait("N"), Text("a"), Key("enter"), Secret("x")], "Name: a\nPin: \nok\n", [*["Name:"] * 3, "Pin:", "ok"]),
        (["a", Key("ctrl-c")], "Name: a\nAge: ^C\nBye\n", ["Name:", "Age:", "Bye"]),
        (["5"], "You lose $ 5\nAgain: 5\n", ["Again:", ""]),
        (["1", "2"], "Army? 1\nArmy=1 Navy=2 Air=3\n? 2\n", ["Army?", "Army=1 Navy=2 Air=3", ""]),
        (["$HARNESS_SEED"], "Seed? 0\n", ["Seed?", ""]),
        (["2"], "From 1 to 2\nGuess it.\n2\nRight\n", ["", "Right"]),
        (["\x1b[Aup", "2"], "Go? ^[[Aup\nBuy? 2\n", ["Go?", "Buy?", ""]),
        (["1"], "\x1b[2J\x1b[HShop\x1b[3;1H\a\x01Buy?\x02 1\n", ["Buy?", ""]),
        (["2"], "Buy? 1\n", None),
        (["1"], "Buy? 1\nBuy? 2\n", None),
    ],
)
def test_a_stream_tells_by_its_echoes(steps, screen, expected):
    assert texts(case(*steps), screen) == expected


@pytest.mark.parametrize("settings", [{"mode": "pipe"}, {"echo": False}, {"filters": (Filter("sort"),)}])
def test_some_streams_do_not_tell(settings):
    assert texts(case("1", **settings), "Buy? 1\n") is None


def test_frames_tell_by_their_titles():
    screen = '== start\n|Size?\n|> S\n|  L\n== after wait "L"\n|Size?\n|  S\n|> L\n== after key enter\n|Done\n'
    steps = Key("down"), Wait("L"), Key("enter")
    assert texts(case(*steps, mode="screen"), screen) == ["Size?", "Size?", "Size?", "Done"]
    assert texts(case(*steps[:2], Key("tab"), mode="screen"), screen) is None


@pytest.mark.parametrize(
    ("one", "other", "is_screen"),
    [
        ("Year 1. Buy  (0-10)? ", "5\nYear 22. Buy (0-7)? ", False),
        ("Ann, your move? ", "Bob, your move? ", False),
        ("look\n> ", "go\nA cave.\n> ", False),
        ("? Name: \n", "? Name: Ann\n", True),
        ("✔ Name: a\n? Size › \n❯ S\n  L", "✔ Name: b\n✔ Age: 3\n? Size › \n  S\n❯ L", True),
    ],
)
def test_the_same_question_has_one_key(one, other, is_screen):
    assert prompt_of(one, is_screen).key == prompt_of(other, is_screen).key


def test_a_bare_prompt_goes_by_its_question():
    assert prompt_of("a\nSize?\n1. S\n2. L\n> ", False).key == "size"
    assert prompt_of("Name?\n> ", False).key == "name"
