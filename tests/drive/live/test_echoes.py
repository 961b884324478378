"""Which of the characters that a program read one by one become a `type` step."""

import pytest

from harness.drive.live.echoes import AtKey, Character, told_apart
from harness.model.improvising import View
from harness.model.steps import Key, Pause, Scroll, Text, Type
from harness.workflows.recording.shortening import with_keys_merged

TAB = Key("tab")


def saved(typed, draw, cursor_row=9):
    """`draw` gives the screen after the keys so far."""
    moments = [
        AtKey(View(draw(typed[:at]), is_screen=True, cursor_row=cursor_row), b"") for at in range(len(typed) + 1)
    ]
    steps = [TAB if key == "\t" else Character(key, moment=at) for at, key in enumerate(typed)]
    return with_keys_merged(told_apart(steps, moments), last_ends_it=False)


@pytest.mark.parametrize(
    "draw",
    [
        lambda keys: f"Name: {keys}".rstrip(),
        lambda keys: f"Name: {keys[-4:]}",
        lambda keys: f"Name: {keys[: len(keys) // 2 * 2]}",
        lambda keys: "Name: ann lee jr" if keys else "Name:",
        lambda keys: f"Name: {keys}\n{len(keys)} characters\n{99 - len(keys)} matches",
    ],
    ids=["plain", "scrolling", "late", "suggested", "searching"],
)
def test_what_goes_into_a_field_is_one_step(draw):
    assert saved("ann lee jr\t", draw) == [Type("ann lee jr"), TAB]


def test_each_field_of_a_form_is_one_step():
    assert saved("ann\tann\t42", lambda keys: keys.replace("\t", "\n")) == [
        Type("ann"),
        TAB,
        Type("ann"),
        TAB,
        Type("42"),
    ]


def test_a_command_before_the_text_stays_apart():
    assert saved("ihello", lambda keys: f"{keys[1:]}\n{len(keys)}", cursor_row=0) == [Text("i"), Type("hello")]


@pytest.mark.parametrize(
    ("typed", "draw"),
    [
        ("jjkq", lambda keys: f"item {keys.count('j') - keys.count('k')}\njk moves"),
        ("aeio", lambda keys: f"Guessed: {keys}\n{7 - len(keys)} lives"),
        ("wasd", lambda keys: f"You pressed {keys[-1:]}"),
    ],
    ids=["menu", "hangman", "last-key"],
)
def test_commands_keep_a_step_each(typed, draw):
    assert saved(typed, draw) == list(map(Text, typed))


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([Text("j")] * 5, [Text("j", times=4), Text("j")]),
        ([Text("j")] * 4, [Text("j")] * 4),
        ([Type("a"), Type("b"), Type("c")], [Type("ab"), Text("c")]),
        ([Type("a"), Pause("1"), Type("b"), TAB], [Text("a"), Pause("1"), Text("b"), TAB]),
        ([Key("backspace")] * 2 + [Scroll("up")] * 3, [Key("backspace", times=2), Scroll("up", times=2), Scroll("up")]),
        ([TAB] * 10_003, [Key("tab", times=10_000), Key("tab", times=2), TAB]),
    ],
)
def test_runs_are_joined_but_for_the_key_that_ends_the_program(steps, expected):
    assert with_keys_merged(steps, last_ends_it=True) == expected
