"""The fitter's rules. A session is written as words: a letter for the prompt, and then the step that it gets."""

import re

import pytest

from harness.compare.prompts import prompt_of
from harness.model.steps import Absent, Key, Line, NamedFrame, Pause, Wait
from harness.workflows.mending.fitter import Answer, Fitter, Knowledge
from harness.workflows.mending.pages import steps_of

WORDS = {"a": "Acres?", "b": "Bushels?", "c": "Cows?", "t": "Temple?", "u": "Urns?", "r": "Sow what?", ".": "Bye"}
GIFT = Knowledge((Answer(re.compile("Temple"), (Line("gift"),)),))


def fitted(steps, old, new, known=GIFT, is_screen=False):
    """`old` has a letter for each step and one for the end. A full stop is the exit."""
    old, shown = [prompt_of(WORDS[one], is_screen) for one in old], [prompt_of(WORDS[one], is_screen) for one in new]
    fitter = Fitter(steps, old, is_screen, old[-1].text == "Bye", known)
    last = next(one for one in shown if one.text == "Bye" or not fitter.steps_for(one))
    return fitter.fit(last)


def session(old, new, known=GIFT):
    *words, end = old.split()
    steps = [Line(word) for word in words]
    fit = fitted(steps, [*(word[0] for word in words), end], new, known)
    if fit.plan is None:
        return fit.reason or f"new: {fit.unanswered.text}"
    return " ".join(step.value for step in steps_of(fit.plan, steps))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a1 b1 a2 b2 .", "atbatb.", "a1 gift b1 a2 gift b2"),
        ("a1 b1 a", "atbatb.", "a1 gift b1"),
        ("a1 b1 a", "abtabt.", "a1 b1 gift"),
        ("a1 c1 b1 a2 c2 b2 .", "abab.", "a1 b1 a2 b2"),
        ("a1 b1 c1 .", "ab.", "a1 b1"),
        ("a1 b1 a2 b2 .", "baba.", "b1 a1 b2 a2"),
        ("a1 b1 a", "baba.", "b1 a1"),
        ("a1 b1 a2 b2 .", "arar.", "a1 b1 a2 b2"),
        ("a1 b1 a2 b2 .", "atratr.", "a1 gift b1 a2 gift b2"),
        ("a1 b1 a2 b2 .", "aubaub.", "new: Urns?"),
        ("a1 b1 c1 .", "aurbc.", "new: Urns?"),
        ("a1 b1 c1 .", "au.", "new: Urns?"),
        ("a1 b1 .", "abu.", "new: Urns?"),
        ("a1 b1 a", "abuabu.", "new: Urns?"),
        ("a1 b1 .", "abb.", '"Bushels?" is asked more often than before'),
        ("a1 b1 a2 b2 .", "aab.", '"Bushels?" is asked less often than before, so which step to drop is unclear'),
        ("a1 b1 .", "attb.", '"Temple?" is asked again after its answer'),
        ("a1 b", "ba.", 'it now ends at "Bushels?", before "Acres?"'),
    ],
)
def test_each_prompt_gets_its_own_step(old, new, expected):
    assert session(old, new) == expected


def test_a_prompt_that_is_new_in_another_case_is_no_rewording():
    assert session("a1 b1 .", "au.", Knowledge(new=frozenset(["urns"]))) == "new: Urns?"


def test_steps_that_send_nothing_stay_with_what_they_are_about():
    steps = [Line("1"), Pause("1"), Absent("Error"), Wait("Bushels"), Line("2"), Wait("Cows"), Line("3"), Wait("Bye")]
    plan = fitted(steps, "abbbbcc..", "atb.").plan
    assert plan == (0, 1, 2, Line("gift"), 3, 4, 7)


def test_the_keys_of_a_page_move_together_with_its_frame():
    steps = [Key("down"), Key("enter"), NamedFrame("second"), Key("up"), Pause("1"), Key("enter")]
    assert fitted(steps, "aabbbb.", "bta.", is_screen=True).plan == (2, 3, 4, 5, Line("gift"), 0, 1)


@pytest.mark.parametrize("new", ["atbb", "atrr"])
def test_a_case_ends_at_the_prompt_that_got_the_end_of_input(monkeypatch, new):
    monkeypatch.setitem(WORDS, "e", "Bushels? \nSee you soon")
    assert session("a1 b1 e", new) == "a1 gift b1"


@pytest.mark.parametrize(("last", "old", "plan"), [([], "abab", (1, 0)), ([Key("ctrl-c")], "abab.", (1, 0, 3))])
def test_a_step_that_now_comes_after_the_end_is_named_with_the_swap(last, old, plan):
    fit = fitted([Line("1"), Line("2"), Line("3"), *last], old, "bab.")
    assert (fit.plan, [prompt.key for prompt in fit.unreached]) == (plan, ["acres"])
    assert (fit.ending.key, fit.swaps) == ("bushels", {("acres", "bushels")})
