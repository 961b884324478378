"""Where a change stands tells one line of the program from another that looks like it."""

import pytest

from harness.compare.diff import difference
from harness.model.grouping import same_changes
from harness.model.results import CaseResult, RunResult

NAMES = ["Alma", "Boris", "Chen", "Dara", "Emil", "Fern"]
RUMOURS = ["Rain is coming", "The bridge fell last night", "Mind the dog!", "Who knows?", "North", "Go home, they say"]


def session(text, mode):
    """The output and the offsets of its steps. A step is typed after each "> "."""
    marks = [at + 2 for at in range(len(text)) if text.startswith("> ", at)]
    if mode == "pty":
        return text.encode(), marks
    frames = ""
    for end in [*marks, len(text)]:
        rows = text[:end].split("\n")
        frames += "== after line\n" + "".join(f"|{row.rstrip()}\n" for row in rows)
        frames += f"size 80x24 cursor {len(rows)},{len(rows[-1]) + 1}\n"
    return frames.encode(), []


def cards(mode, *sessions):
    """The sessions on each card. In one, `[old|new]` is a change."""
    cases = []
    for number, text in enumerate(sessions):
        pieces = [piece.split("|") for piece in text.replace("]", "[").split("[")]
        (old, _), (new, marks) = (session("".join(piece[side] for piece in pieces), mode) for side in (0, -1))
        typed = [line.partition("> ")[2] for line in text.split("\n") if "> " in line]
        found = difference("golden", ("", ""), old, new, marks, mode == "screen", typed)
        cases.append(CaseResult(str(number), "failed", runs=(RunResult("a", "failed", differences=(found,)),)))
    return [[int(case.id) for case in group] for group in same_changes(cases)]


def each(template, values=NAMES):
    return [template.format(value) for value in values]


def rounds(template):
    return [template * count + "> quit\nBye\n" for count in (1, 2, 3, 4)]


PAID = each("{} pays\nYour card was accepted\n[|Receipt sent\n]Bye\n")
ONE_CHANGE = {
    "a line in each round": rounds("> roll\nYou move\n[|Well done\n]"),
    "a line gone from each round": rounds("> roll\nYou move\n[-----\n|]"),
    "a line in the first round": [
        "> roll\nYou move\n[|Tip\n]" + rest for rest in ["> quit\n", *rounds("> roll\nYou move\n")]
    ],
    "a line in the last round": [text.replace("> quit", "[|Phew\n]> quit") for text in rounds("> roll\nYou move\n")],
    "a line after a name": each("Door\n{} comes in\n[|Hello\n]Bye\n"),
    "a line after a number": each("You have {} coins\n[|Spend them\n]Bye\n", [2, 30, 400]),
    "a line after an answer": each("Name> {}\n[|Hello\n]Bye\n"),
    "a footer after any line": each("{}\n[|Come again\n]", RUMOURS),
    "a name among any lines": [
        f"{one}\n{name} [nods|waves]\n{one}\n" for name, one in zip(NAMES, RUMOURS, strict=True)
    ],
    "two names that another line has too": each("You play {0}\n> go\n{0} [wins|takes] the game\n", "XO"),
}
LAST_IS_ANOTHER = {
    "a name's place among other lines": [
        *each("Hall\n{} is [here|away]\nBye\n"),
        "Cellar\nNobody is [here|away]\nBye\n",
    ],
    "a name's place after another command": [
        *each("> talk\n{} [nods|waves] at you\n> quit\n"),
        "> mirror\nDeath [nods|waves] at you\n> quit\n",
    ],
    "a name's place with a word that no other line has": [
        *each("> call {0}\n{0} is [|not ]served\n> quit\n"),
        "> call court\nSummons is [|not ]served\n> quit\n",
    ],
    "two words that are no names": each("> open\nAccess is [|not ]{}\n", ["granted", "granted", "denied"]),
    "a line after another": [*PAID, "Gus pays\nYour card was declined\n[|Receipt sent\n]Bye\n"],
    "a line too early": [*PAID, "Gus pays\n[|Receipt sent\n]Your card was accepted\nBye\n"],
    "a line after another answer": each("Delete> {}\n[|Deleted\n]Bye\n", "yyn"),
    "a line after another choice": each("Menu> {}\n[|Saved\n]Bye\n", "112"),
    "a line gone from elsewhere": [*each("{}\nSum\n[---\n|]Tax\n---\n"), "Gus\nSum\n---\nTax\n[---\n|]"],
    "a line that misses a round": [*rounds("> go\nOn\n[|Saved\n]"), "> go\nOn\n[|Saved\n]> go\nOn\n> quit\nBye\n"],
    "a line in another round": [*["Round 1\n[|Tip\n]Round 2\nRound 3\n"] * 2, "Round 1\nRound 2\n[|Tip\n]Round 3\n"],
    "a line before another": [*each("{}\nTotal\n[|Paid\n]Thanks\n"), "Gus\nTotal\n[|Paid\n]No money\n"],
}


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("name", ONE_CHANGE)
def test_one_change_is_one_card(name, mode):
    assert len(cards(mode, *ONE_CHANGE[name])) == 1


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("name", LAST_IS_ANOTHER)
def test_the_same_change_in_another_place_has_a_card_of_its_own(name, mode):
    *others, last = range(len(LAST_IS_ANOTHER[name]))
    assert cards(mode, *LAST_IS_ANOTHER[name]) == [others, [last]]


def test_many_lines_added_to_a_picture_are_told_apart_to_the_last():
    rows = [f"{number:012b}\n".translate({48: ".", 49: "#"}) for number in range(600)]
    every, all_but_one = ("".join(f"{row}[|=\n]" for row in some) for some in (rows, rows[:-1]))
    assert cards("pty", every, every, all_but_one + rows[-1]) == [[0, 1], [2]]


def test_review_lists_the_other_lines_that_a_change_covers(suite):
    for stem in ("Alma", "Boris", "Nobody"):
        old = f"{stem} nods\nHall\n{stem} is in\n"
        suite.case(old, stem=stem, command=["printf", old.replace("nods", "waves") + "Saved\n"])
    suite.run()
    lines = ['"Saved" after "Boris is in"', '"Saved" after "Nobody is in"', "Boris waves", "Nobody waves"]
    suite.harness("review").says("change 1 of 1", "also in these lines:\n" + "".join(f"    {one}\n" for one in lines))


def test_review_does_not_accept_a_line_in_another_place_with_the_rest(suite):
    for stem, word in {"a": "accepted", "b": "accepted", "c": "declined"}.items():
        suite.case(f"Card {word}\n", stem=stem, command=["printf", f"Card {word}\\nReceipt sent\\n"])
    assert suite.run().text.count("the same change as in") == 1
    suite.harness("review", stdin=b"a\nq\n").says("change 2 of 2", "1 failed case left")
    assert suite.text("cases/c.screen") == "Card declined\n"
