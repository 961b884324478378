"""The names of kept cases, on made-up sessions."""

import pytest

from harness.load.suite import loaded
from harness.model.steps import Key, Line, Secret, Text
from harness.workflows.explore.choosing import subject_of
from harness.workflows.explore.features import END, features_of
from harness.workflows.explore.naming import free_name, phrases_of, title_of, topic_of
from harness.workflows.explore.trial import Trial

(CASE,) = loaded("/cases/t.yaml", "command: game\n")


def session(steps, replies, prompt="how much do you want to spend", typed=(), **settings):
    screens = ["Welcome aboard", *replies]
    return Trial(
        CASE._replace(steps=tuple(steps), **settings),
        prompts=(prompt,) * len(screens),
        features=tuple(features_of(text, typed) for text in screens),
        wordings=(0,) * len(screens),
    )


def names(trial, side_at, count):
    taken = set()
    return [free_name(title_of(trial, (), side_at), trial, taken) for _ in range(count)]


@pytest.mark.parametrize(
    ("line", "phrases"),
    [
        ("You retire with 1,950.25 coins.", ["you-retire-with-1950-coins"]),
        ("Sorry, my friend, but that's too far", ["thats-too-far"]),
        ("CLERK:  TRY HARDER.  YOU HOLD ONLY", ["try-harder"]),
        ("The ship sinks slowly into the cold and bottomless sea", ["the-ship-sinks-slowly-into-the-cold"]),
        ("The door opens. A tall", ["the-door-opens"]),
        ("and two marks (+). The nearer", ["two-marks"]),
        ("Thank you!", ["thank-you"]),
        ("Farewell", ["farewell"]),
        ("Another round? (yes or no)", []),
        ("would never have guessed", []),
        ("Here is the", []),
        ("Saved as 7f3a9c01", []),
        ("+---+ 12", []),
        ("Please type: ", []),
        ("or 2", []),
        ("You 14", []),
        ("hahahahahahahahaha", []),
    ],
)
def test_a_phrase_is_whole_or_is_not_used(line, phrases):
    assert phrases_of(line) == phrases


@pytest.mark.parametrize(
    ("prompt", "topic"),
    [
        ("how many sheep do you wish to sell", "sell"),
        ("what is your bid", "bid"),
        ("enter number between and", "number"),
        ("how many guests will you invite", "guests"),
        ("burn rate", "burn-rate"),
        ("do you want the rules yes no", "rules"),
        ("> ", ""),
    ],
)
def test_a_prompt_is_named_for_what_it_asks(prompt, topic):
    assert topic_of(prompt) == topic


def test_a_session_is_named_for_the_clause_that_it_alone_shows():
    trial = session([Line("go")], ["You walk down the long road. Wolves attack!"])
    assert title_of(trial, {(subject_of(trial), "wolves")}, None) == "wolves-attack"


def test_like_sessions_are_told_apart_by_what_else_they_show():
    trial = session([Line("go")] * 4, ["You lose 3", "Ouch", "You win 8", "You lose 5"])
    by_its_words, by_the_rest = names(trial, None, 6)[:3], names(trial, None, 6)[3:]
    assert by_its_words == ["you-win-8", "you-lose-3", "ouch"]
    assert by_the_rest == ["you-win-8-in-4-steps", "you-win-8-with-seed-0", "you-win-8-take-2"]
    assert names(session([Line("8,3")], ["A maze"]), None, 2) == ["a-maze", "types-8-3"]


def test_a_typed_word_that_is_said_back_is_in_no_name():
    trial = session([Line("xqz")], ["The race is over\nWell done xqz"], typed={"xqz"})
    assert names(trial, None, 2) == ["the-race-is-over", "types-xqz"]


@pytest.mark.parametrize(("prompt", "title"), [("your move", "odd-answer-at-move-prompt"), (">", "odd-answer")])
def test_a_typed_filler_word_is_in_no_name(prompt, title):
    assert title_of(session([Line("your 5")], ["#"], prompt=prompt), (), None) == title
    assert title_of(session([Line("yes")], ["#"], prompt=prompt), (), None) == "types-yes"


def test_a_boundary_keeps_its_number():
    assert names(session([Line("-1")], ["Too little"]), 1, 2) == ["spend-minus-1", "spend-minus-1-too-little"]


@pytest.mark.parametrize(
    ("reply", "title"), [("Too high", "too-high-after-25"), ("No room 25", "no-room-25"), ("#", "types-25")]
)
def test_a_boundary_at_a_bare_prompt_is_named_for_its_reply(reply, title):
    assert title_of(session([Line("25")], [reply], prompt=">"), (), 1) == title


def test_an_ending_is_named_for_its_prompt_or_its_key():
    for mode, title in ("pty", "ends-at-spend-prompt"), ("screen", "ends-on-q"):
        trial = session([Text("q")], ["#"], mode=mode)
        trial = trial._replace(prompts=(trial.prompts[0], END))
        assert title_of(trial, {(subject_of(trial), "#")}, None) == title


def test_a_session_with_no_words_is_named_for_its_steps_but_no_secret():
    drawn = session([Key("down"), Secret("hunter2"), Key("enter")], ["#..", ".#.", "..#"])
    assert title_of(drawn, (), None) == "types-down-enter"
    assert title_of(session([Key("up")] * 9, ["#"] * 9), (), None) == "plays-9-steps"
