"""Steps that have slid onto other prompts, and the changes that only look like that."""

import re

import pytest

from harness.compare.slides import wrong_prompt
from harness.model.case import Case
from harness.model.errors import Place
from harness.model.steps import Key, Line, Pause, Text, Type, Wait
from harness.model.transcript import Transcript

CASE = Case("t", Place("t.yaml"), "t.screen", (), ".", ".")


def verdict(old, new, steps=None):
    """In both sessions, each answer stands in braces."""

    def printed(session):
        return re.sub(r"\{(.*?)\}", r"\1\n", session).encode()

    case = CASE._replace(steps=tuple(map(Line, steps or re.findall(r"\{(.*?)\}", old))))
    marks = tuple(len(printed(new[: found.start()])) for found in re.finditer(r"\{", new))
    problem = wrong_prompt(case, printed(old), Transcript(printed(new), marks=marks))
    return problem and problem.text


@pytest.mark.parametrize(
    ("old", "new", "step", "was", "now"),
    [
        ("Buy? {1}Plant? {2}Crop 3\nBuy? ", "Buy? {1}Gift? {2}Plant? ", 2, "Plant?", "Gift?"),
        ("Buy? {1}Gift? {2}Plant? {3}Bye\n", "Buy? {1}Plant? {2}Bye\n", 2, "Gift?", "Plant?"),
        ("Name? {a}Age? {2}Bye\n", "Age? {a}Name? {2}Bye\n", 1, "Name?", "Age?"),
        ("Name? {a}Age? {2}Bye\n", "Age? {a}ValueError\n", 1, "Name?", "Age?"),
        ("A cave.\n> {n}A hall.\n> {s}A cave.\n> ", "Name? {n}A cave.\n> {s}A pit.\n> ", 1, ">", "Name?"),
        ("Guess 1: {5}Guess 2: {6}Guess 3: ", "Name? {5}Guess 1: {6}Guess 2: ", 1, "Guess 1:", "Name?"),
        ("Buy? {1}Plant? {2}Buy? ", "Help? {1}Say y or n.\nHelp? {2}Say y or n.\nHelp? ", 1, "Buy?", "Help?"),
        ("Hi\nA? {1}B? {2}C? {3}Bye\n", "Hello\nZ? {1}B? {2}N? {3}C? ", 3, "C?", "N?"),
    ],
)
def test_a_slide_is_named(old, new, step, was, now):
    assert verdict(old, new) == f'step {step} used to answer "{was}", and now meets "{now}"'


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Buy? {1}Plant? {2}Buy? ", "Buy? {1}Sow? {2}Buy? "),
        ("Buy (0-5)? {1}Plant? {2}", "Buy (0-9)? {1}Plant? {2}"),
        ("Guess? {1}Low\nGuess? {2}Low\nGuess? ", "First guess? {1}Low\nGuess? {2}Low\nGuess? "),
        ("Guess? {1}Right\nAgain? {y}Guess? ", "Guess? {1}Low\nGuess? {y}What?\nGuess? "),
        ("Go? {n}Rolled 2\nGo? {s}Rolled 3\nGo? ", "Go? {n}Rolled 6\nFight? {s}Rolled 3\nGo? "),
        ("Go? {n}An orc!\nFight? {y}Won\nGo? ", "Go? {n}All is quiet\nGo? {y}What?\nGo? "),
        ("Go? {n}Hit\nYou live\nRun? {y}Dead\nBye\n", "Go? {n}Hit\nDead\nBye\n"),
        ("Width? {5}Height? {5}Bye\n", "Height? {5}Width? {5}Bye\n"),
        ("Name? {a}Age? {2}Town? {b}Bye\n", "> {a}> {2}> {b}Bye\n"),
    ],
)
def test_other_changes_are_ordinary(old, new):
    assert verdict(old, new) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Buy? {1}Plant? {2}Buy? ", "Buy? {2}Plant? "),
        ("Buy? {1}Gift? {1}Plant? {1}Buy? ", "Buy? {1}Plant? {1}Buy? "),
        ("Buy? {1}Plant? {2}Buy? ", "Buy? {1}Gift? {7}Plant? {2}Buy? "),
        ("Name? {a}Age? {2}Bye\n", "Age? {2}Name? {a}Bye\n"),
    ],
)
def test_an_edited_input_is_ordinary(old, new):
    assert verdict(old, new, re.findall(r"\{(.*?)\}", new)) is None


FORMS = {
    "after a pause": lambda text: [Pause(str(len(text))), Line(text)],
    "after a wait": lambda text: [Wait("[?]"), Line(text)],
    "typed": lambda text: [Type(text), Key("enter")],
    "typed with pauses": lambda text: [Pause("1"), Type(text), Pause("2"), Key("enter")],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("prompts", "is_slide"),
    [("Name Town Age", True), ("Name Pet Age", True), ("Name Years Town", False), ("Name Age Town", False)],
)
def test_the_form_of_the_steps_hides_no_slide(form, prompts, is_slide):
    steps, marks, printed = [], [], ""
    for prompt, text in zip(prompts.split(), ["ann", "7", "rome"], strict=True):
        printed += f"{prompt}? "
        for step in FORMS[form](text):
            steps.append(step)
            marks.append(len(printed))
            printed += {Line: f"{text}\n", Type: text, Key: "\n"}.get(type(step), "")
    run = Transcript(f"{printed}Bye\n".encode(), marks=tuple(marks))
    found = wrong_prompt(CASE._replace(steps=tuple(steps)), b"Name? ann\nAge? 7\nTown? rome\nBye\n", run)
    number = next(number for number, step in enumerate(steps, 1) if step.sends and step.value == "7")
    expected = f'step {number} used to answer "Age?", and now meets "{prompts.split()[1]}?"'
    assert (found and found.text) == (expected if is_slide else None)


def with_keys(old, new):
    """A single key stands in angle brackets, and is echoed unless it is a capital."""

    def printed(session):
        return re.sub(r"\{(.*?)\}|<([a-z])>|<[A-Z]>", r"\1\2\n", session).encode()

    steps = tuple(Text(key) if key else Line(line) for line, key in re.findall(r"\{(.*?)\}|<(.)>", new))
    marks = tuple(len(printed(new[: found.start()])) for found in re.finditer("[{<]", new))
    problem = wrong_prompt(CASE._replace(steps=steps), printed(old), Transcript(printed(new), marks=marks))
    return problem and problem.text


@pytest.mark.parametrize("key", ["Menu:\nPress any key<X>", "Sure? [y/n] <y>", "Sure? <Y>Good.\n"])
def test_a_single_key_hides_no_slide_after_it(key):
    old = f"Name? {{a}}{key}Age? {{2}}Town? {{b}}Bye\n"
    expected = 'step 3 used to answer "Age?", and now meets "Town?"'
    assert with_keys(old, f"Name? {{a}}{key}Town? {{2}}Age? {{b}}Bye\n") == expected
    assert with_keys(old, old.replace("Age", "Years")) is None
    assert with_keys(old, old.replace("Sure", "Go on").replace("any key", "a key")) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Menu:\nName? {a}Age? {2}Bye\n", "Menu:\nPress any key<X>Name? {a}Age? {2}Bye\n"),
        ("Sure? <y>Name? {a}Age? {2}Bye\n", "Sure? <n>Why? {a}Name? {2}Bye\n"),
    ],
)
def test_a_key_that_was_added_or_edited_is_ordinary(old, new):
    assert with_keys(old, new) is None


def test_a_last_prompt_that_is_gone():
    found = verdict("Buy? {1}Sure? {y}Bye\n", "Buy? {1}Bye\n")
    assert found == 'step 2 used to answer "Sure?", and the program now ends without asking'


def test_a_reordered_menu():
    found = verdict("1. react\n2. vue\nWhich? {2}vue\n", "1. vue\n2. react\nWhich? {2}react\n")
    assert found == 'step 1 used to choose "vue", and now chooses "react"'


@pytest.mark.parametrize("numbers", [("", ""), ("step 1: ", "step 2: ")])
def test_screens(numbers):
    def frames(*screens):
        titles = "start", f"after {numbers[0]}key down", f"after {numbers[1]}key enter"
        pairs = zip(titles, screens, strict=True)
        return "".join(f"== {title}\n|" + rows.replace("/", "\n|") + "\n" for title, rows in pairs).encode()

    def judged(*screens):
        case = CASE._replace(mode="screen", steps=(Key("down"), Key("enter")))
        golden = frames("Size?/> small/  large", "Size?/  small/> large", "Done")
        problem = wrong_prompt(case, golden, Transcript(frames(*screens), marks=(1, 2)))
        return problem and problem.text

    assert (
        judged("Extras?", "Extras?", "Size?/> small/  large")
        == 'step 1 used to answer "Size?", and now meets "Extras?"'
    )
    assert "now chooses" in judged("Size?/> large/  small", "Size?/  large/> small", "Done")
    assert judged("How big?/> small/  large", "How big?/  small/> large", "Done") is None


def test_cases_share_one_account_and_no_update_accepts_it(suite):
    suite.write("cases/t/a.screen", "Buy? 1\nPlant? 2\nBuy? ")
    suite.write("cases/t/b.screen", "Buy? 3\nPlant? 4\nBuy? ")
    suite.write("cases/farm.sh", "while :; do for q in Buy Gift Plant; do printf '%s? ' $q; read a; done; done")
    cases = [{"name": "a", "input": [1, 2]}, {"name": "b", "input": [3, 4]}]
    outcome = suite.case(command="sh farm.sh", end="stop", cases=cases).run("--update")
    assert outcome.status == 1 and "harness mend" in outcome.text
    assert outcome.text.count('step 2 used to answer "Plant?", and now meets "Gift?"') == 1
    assert (suite.root / "cases/t/b.screen").read_text() == "Buy? 3\nPlant? 4\nBuy? "
    review = suite.harness("review")
    assert (
        review.status == 1 and review.text.count("used to answer") == 1 and "harness mend cases/t.yaml" in review.text
    )
