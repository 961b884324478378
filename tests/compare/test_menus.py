"""Keys that now choose another item of a menu."""

import pytest

from harness.compare import menus
from harness.compare.menus import Rechoice
from harness.compare.prompts import prompt_of
from harness.model.areas import Area
from harness.model.screens import Picture
from harness.model.steps import Key, Line, Text, Wait

DOWN, UP, ENTER, SPACE = Key("down"), Key("up"), Key("enter"), Key("space")
OLD = "react vue svelte"


def picture(shown):
    return Picture(tuple(shown.split("\n"))) if isinstance(shown, str) else shown


def rechosen(old, new, steps):
    return menus.rechosen(list(map(picture, old)), picture(new), steps)


def chosen(shown, step):
    return menus.chosen(picture(shown), step)


def page(items, at=0, on=" » ", off="   "):
    rows = [(on if index == at else off) + item for index, item in enumerate(items.split())]
    return "\n".join(["? Name demo", "? Pick a framework", *rows])


@pytest.mark.parametrize(
    ("on", "off"), [(" » ", "   "), ("> ", "  "), ("❯ ", "  "), ("-> ", "   "), ("│  ● ", "│  ○ "), ("(*) ", "( ) ")]
)
def test_a_reordered_menu(on, off):
    old = [page(OLD, at, on, off) for at in (0, 1)]
    found = rechosen(old, page("svelte react vue", 0, on, off), [DOWN, ENTER])
    assert found == Rechoice("vue", "react", (Key("down", 2), ENTER))
    assert found.phrase == 'used to choose "vue", and now chooses "react"'


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (OLD, None),
        ("svelte vue react", None),
        ("react vue3 svelte", None),
        ("react vue svelte solid", None),
        ("ant bee react", None),
        ("vue react svelte", Rechoice("vue", "react", (ENTER,))),
        ("react solid vue svelte", Rechoice("vue", "solid", (Key("down", 2), ENTER))),
        ("react svelte", Rechoice("vue", "svelte", None)),
    ],
)
def test_only_another_item_counts(items, expected):
    assert rechosen([page(OLD), page(OLD, 1)], page(items), [DOWN, ENTER]) == expected


def test_letters_and_waits_are_kept():
    steps = [Wait("Pick"), Text("j", 2), ENTER]
    found = rechosen([page(OLD), page(OLD), page(OLD, 2)], page("react svelte vue"), steps)
    assert found.steps == (Wait("Pick"), Text("j"), ENTER)


def test_a_cursor_that_went_round():
    found = rechosen([page(OLD), page(OLD, 2)], page(OLD + " solid"), [UP, ENTER])
    assert found == Rechoice("svelte", "solid", (Key("down", 2), ENTER))


def test_a_new_default_is_an_ordinary_change():
    assert rechosen([page(OLD)], page(OLD, 1), [ENTER]) is None


def test_each_tick_follows_its_item():
    def boxes(items, at):
        return page(items, at, "> [ ] ", "  [ ] ")

    old = [boxes(OLD, at) for at in (0, 0, 2, 2)]
    found = rechosen(old, boxes("vue svelte react", 0), [SPACE, Key("down", 2), SPACE, ENTER])
    assert found == Rechoice("react", "vue", (Key("down", 2), SPACE, UP, SPACE, ENTER))
    assert rechosen(old[:1], boxes("vue svelte react", 0), [ENTER]) is None


def test_a_highlighted_row():
    def lit(items, at):
        return Picture(("Pick one:", *items.split()), (Area(at + 2, at + 2, 1, 10, "inverse"),))

    found = rechosen([lit(OLD, 0), lit(OLD, 1)], lit("vue react svelte", 0), [DOWN, ENTER])
    assert found == Rechoice("vue", "react", (ENTER,))


@pytest.mark.parametrize(
    "form", ["{}) {}\n", "  {}. {}\n", "[{}] {}  ", "({}) {}, ", "{}={}, ", "{} - {}\n", "{} {}\n"]
)
def test_a_numbered_menu(form):
    def menu(items):
        return "".join(form.format(*pair) for pair in enumerate(items.split(), 1)) + "\nWhich? "

    assert rechosen([menu(OLD)], menu("svelte react vue"), [Line("2")]) == Rechoice("vue", "react", (Line("3"),))
    assert rechosen([menu(OLD)], menu("react vue3 svelte"), [Line("2")]) is None
    assert rechosen([menu(OLD)], menu("svelte react vue"), [Line("9")]) is None


def test_a_lettered_menu_keeps_the_case_of_the_answer():
    found = rechosen(["A) tea\nB) milk\n> "], "A) milk\nB) tea\n> ", [Line("b")])
    assert found == Rechoice("milk", "tea", (Line("a"),))


def test_another_hand_of_cards_is_no_menu():
    assert rechosen(["1: 9C 2: 3S 3: 5H 4: TD\nHold?"], "1: 3S 2: 9C 3: AS 4: KD\nHold?", [Line("1")]) is None


def test_what_a_step_chooses():
    assert [chosen(page(OLD, 1), step) for step in (ENTER, DOWN)] == ["vue", None]
    assert chosen("1) tea\n2) milk\n> ", Line("2")) == "milk"


def test_a_question_that_is_repeated_keeps_its_menu():
    texts = "1) tea\n2) milk\nDrink? ", "9\nNo such drink.\nDrink? ", "2\nHow many? "
    seen = menus.in_sight([prompt_of(text, False) for text in texts])
    assert [menus.chosen(one, Line("2")) for one in seen] == ["milk", "milk", None]
