"""What the player learns of a prompt's answers, on made-up sessions."""

import random

from harness.load.suite import loaded
from harness.model.improvising import View
from harness.model.steps import Key, Line
from harness.workflows.explore import shapes
from harness.workflows.explore.auto_player import AutoPlayer
from harness.workflows.explore.care import Care
from harness.workflows.explore.features import END, features_of, wording_of
from harness.workflows.explore.memory import MAX_ANSWERS, Memory
from harness.workflows.explore.refusals import Refusals
from harness.workflows.explore.trial import Trial

(CASE,) = loaded("/cases/t.yaml", "command: game\n")


def taught(*taken):
    memory = Memory()
    for text in taken:
        memory.learn("move", Line(text), "option", "next", worked=True)
    return memory


def best(care, *texts):
    offers = iter([*texts, *texts[-1:] * 99])
    return care.best_of(lambda: (Line(next(offers)), None), "move")[0].text


def verdicts(turns, typed=()):
    """Each turn is an answer, its reply and the prompt that follows. "%s" is the nonsense."""
    screens = ["Move?", *(reply for _, reply, _ in turns)]
    trial = Trial(
        CASE._replace(steps=tuple(Line(text) for text, _, _ in turns)),
        ways=tuple("awkward" if text == "%s" else "option" for text, _, _ in turns),
        prompts=("move", *(prompt for _, _, prompt in turns)),
        features=tuple(features_of(text, typed if at == len(turns) else ()) for at, text in enumerate(screens)),
        details=((),) * len(screens),
        wordings=tuple(wording_of(text, ()) for text in screens),
    )
    refusals = Refusals()
    return [refusals.was_taken(trial, number, is_new=False) for number in range(1, len(screens))]


def test_a_refusal_is_known_when_one_of_its_own_words_was_typed():
    refusal = "Wrong format, sorry\nMove?"
    assert verdicts([("%s", refusal, "move"), ("format", refusal, "move")], typed={"format"}) == [False, False]


def test_a_refusal_that_asks_again_in_other_words_is_no_progress():
    again, moved = ("Try again:", "try again"), ("Fine. Move?", "move")
    turns = [("%s", *again), ("%s", *again), ("4", *moved), ("north", *again), ("4", *moved)]
    assert verdicts(turns)[1:] == [False, True, False, True]


def test_a_line_has_a_shape():
    found = [shapes.shape_of(Line(text)) for text in ("12", "3,14", "3 1", "-4", "²", "take 3", "")]
    assert found == ["0", "0,0", "0 0", "-0", "character", "words", "empty"]
    assert shapes.numbers_in(Line("-3,14")) == [-3, 14]
    assert shapes.numbers_in(Line("take 3")) == shapes.numbers_in(Key("f1")) == []


def test_new_numbers_lie_among_those_taken_in_the_same_place():
    chance, taken = random.Random(1), [Line("2,50"), Line("6,60"), Line("999"), Line("go")]
    made = [shapes.numbers_in(shapes.among(taken[0], taken, 0, chance)) for _ in range(500)]
    assert [set(column) for column in zip(*made, strict=True)] == [set(range(1, 8)), set(range(49, 62))]


def test_a_player_does_not_only_repeat_the_numbers_that_worked():
    memory = taught("20,40", "30,50")
    given = [shapes.numbers_in(AutoPlayer(memory, seed, 1)(View("Move? "))) for seed in range(200)]
    assert len({tuple(one) for one in given if len(one) == 2 and 20 < one[0] < 30 and 40 < one[1] < 50}) > 5


def test_an_example_in_the_instructions_is_typed_later():
    memory = Memory()
    memory.note_line("A place is three numbers, such as 21,32,13.")
    assert Line("21,32,13") in [AutoPlayer(memory, seed, 1)(View("Move? ")) for seed in range(100)]


def test_a_shape_that_crashed_makes_way_even_before_anything_has_worked():
    for memory in taught("1 2"), Memory():
        memory.learn("move", Line("7"), "small number", END, worked=False, broke=True)
        assert best(Care(memory), "8", "3 4") == "3 4"


def test_numbers_are_kept_in_bounds_once_one_beyond_them_has_ended_the_program():
    memory = taught("1,1", "7,7")
    assert best(Care(memory), "3,9", "3,4") == "3,9"
    memory.learn("move", Line("8,2"), "option", END, worked=True)
    assert best(Care(memory), "3,9", "3,4") == "3,4"


def test_numbers_do_not_crowd_out_a_word():
    good = taught(*map(str, range(99)), "hint").prompts["move"].good
    assert Line("hint") in good and len(good) == MAX_ANSWERS + 1
