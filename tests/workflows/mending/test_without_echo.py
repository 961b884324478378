"""`wrong-prompt` and `mend` for a case with `echo: false`, whose golden does not show its steps."""

import pytest
import yaml
from support import python

FORM = "print('Total:', len([input(one + ': ') for one in open('asks').read().split()]))"
LOOP = "try:\n    while True: [input(one + '? ') for one in open('asks').read().split()]\nexcept EOFError: pass"


def form(suite, asks, steps=("ann", "x", "rome")):
    suite.write("cases/asks", asks)
    return suite.case("User: Code: City: Total: 3\n", command=python(FORM), input=steps, echo=False)


def steps(suite):
    return yaml.safe_load(suite.text("cases/t.yaml"))["input"]


@pytest.mark.parametrize(
    ("asks", "mended"), [("User Age Code City", ["ann", "7", "x", "rome"]), ("User City", ["ann", "rome"])]
)
def test_an_added_or_removed_prompt_is_seen_and_mended_once(suite, asks, mended):
    form(suite, asks).run().fails("wrong-prompt")
    for _ in range(2):
        assert (suite.harness("mend", "--answer", "Age", "7").status, steps(suite)) == (0, mended)
    suite.save().passes()


def test_an_update_does_not_accept_slid_steps(suite):
    suite.write("cases/asks", "Buy Tip Sell")
    suite.case("Buy? Sell? " * 3 + "Buy? ", command=python(LOOP), input=[1, 2, 3, 4, 5, 6], echo=False, end="eof")
    suite.save().fails("wrong-prompt").says('step 2 used to answer "Sell?", and now meets "Tip?"')
    assert (suite.harness("mend", "--answer", "Tip", "0").status, steps(suite)) == (0, [1, 0, 2, 3, 0, 4, 5, 0, 6])
    suite.save().passes()


def test_steps_that_were_swapped_with_their_prompts_stay_and_can_be_accepted(suite):
    form(suite, "Code User City", ["x", "ann", "rome"])
    assert (suite.harness("mend").status, steps(suite)) == (0, ["x", "ann", "rome"])
    suite.save().passes()


def test_swapped_prompts_that_crash_the_program_are_left_to_a_person(suite):
    suite.case("User: Code: ", command=python("int(input('Code: ')); input('User: ')"), input=["ann", 7], echo=False)
    assert (suite.harness("mend").says("in order by hand").status, steps(suite)) == (1, ["ann", 7])


def test_an_input_that_now_takes_another_branch_stays_and_can_be_accepted(suite):
    source = "input('Buy? ') == '0' and input('Sell? '); input('Feed? '); input('Plant? '); input('Again? ')"
    suite.case("Buy? Sell? Feed? Plant? ", command=python(source), input=[5, 20, 9], echo=False, end="stop")
    assert (suite.harness("mend").status, steps(suite)) == (0, [5, 20, 9])
    suite.save().passes()


def test_a_question_that_was_only_printed_is_no_prompt(suite):
    source = "print('Limit?'); input(); input(); input()"
    suite.case("Ready?\nLimit?\n", command=python(source), input=[5], echo=False, end="stop").save().passes()


def test_a_rewording_is_an_ordinary_difference(suite):
    assert form(suite, "Login Code Town").run().run["reasons"] == ["mismatch"]
