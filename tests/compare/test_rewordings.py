"""One rewording is one card over twenty sessions, and a second change in some of them is another."""

import pytest
from made_up_sessions import BOLD, CASES, PLAIN, SENT, boxed, cards, centred, fitted

from harness.compare.diff import difference
from harness.model.wordings import identify

REWORDINGS = {
    "a number moves": ("You have {n} coins.", "Your balance is {n}."),
    "a number moves to the front": ("Today we have {n} items.", "{n} items in stock today."),
    "two numbers swap": ("{n} of {m} done", "Out of {m}, you finished {n}"),
    "three numbers": ("HP {n} MP {m} XP {k}", "Experience {k} | Health {n} | Mana {m}"),
    "a fixed number comes": ("Score {n}", "Score {n} out of 100"),
    "a fixed number changes": ("Guess {n} of 10", "Try {n} of 12"),
    "a number goes": ("Saved {n} rows in {m} ms", "Saved {n} rows"),
    "a price": ("Total: ${price}", "You owe {price} dollars"),
    "a time": ("[{time}] started", "Started at {time}"),
    "only a sign": ("Level {n}.", "Level {n}!"),
    "a name": ("Hello {name}!", "Good morning, {name}."),
    "a name moves": ("Well done, {name}", "{name}, you did it"),
    "a full name": ("Signed in as {full}.", "Welcome back, {full}."),
    "two names": ("{name} hits the {foe} for {n}", "The {foe} takes {n} damage from {name}"),
    "typed text": ("I don't know how to {typed}.", "Sorry, I cannot {typed}."),
    "quoted typed text": ("Unknown command '{typed}', try help", "No command '{typed}'; type help"),
    "a prompt": ("Guess {k}> " + SENT + "{typed}", "Attempt {k}: " + SENT + "{typed}"),
    "a list": ("You carry: {bag}", "Inventory: {bag}"),
    "a hidden word": ("Word {word} ({n} left)", "Secret {word} ({n} to go)"),
    "a bold banner": (f"{BOLD}Shop, day {{n}}{PLAIN}", f"{BOLD}General store, day {{n}}{PLAIN}"),
    "a bold number moves": (f"You have {BOLD}{{n}}{PLAIN} coins", f"{BOLD}{{n}}{PLAIN} coins are yours"),
    "a centred banner": (centred("Day {n}"), centred("Morning of day {n}")),
    "a banner between rules": (centred(" Level {n} ", "="), centred(" Dungeon {n} ", "=")),
    "a box": (boxed(" Gold: {n}"), boxed(" Treasure: {n}")),
    "a centred box": (boxed("{name}'s turn", align="^"), boxed("Over to {name}", align="^")),
    "a box that fits": (fitted("Score {n}"), fitted("Your points: {n}")),
    "columns": ("{name:<10}{n:>6} pts", "{name:<10}{n:>6} points"),
    "a line is split": ("You won {n} and lost {m}.", "Won: {n}\nLost: {m}"),
    "lines are joined": ("Name: {name}\nAge: {n}", "{name} is aged {n}"),
    "a number changes lines": ("You scored {n}\nThanks", "Game over\nThanks for the {n} points"),
    "a plural stays": ("You have {n} coin{s}.", "Your purse holds {n} coin{s}."),
    "a plural changes": ("Found {n} file{s}", "Found {n} document{s}"),
    "a plural and its verb": ("There {are} {n} item{s} left", "{n} item{s} {are} in stock"),
    "values come twice": ("{name} rolls {n}", "{name} rolls {n}, so {name} moves {n}"),
    "a receipt": ("{k} x {foe} @ {price}", "{foe} (qty {k}), {price} each"),
    "a line of dots": ("Subtotal{price:.>20}", "Before tax{price:.>18}"),
    "one pane of two": ("│ Saves   │ {typed:<20}│ {bag}", "│ Games   │ {typed:<20}│ {bag}"),
    "a status line": ("[{n}/{m} HP] {foe} appears", "A wild {foe}! HP: {n} (max {m})"),
    "a date": ("Due 2026-{m}-{k} at {time}", "Deadline: {time} on {k}/{m}/2026"),
    "a number with a letter": ("{full} has seat {n}B", "Seat {n}B goes to {full}"),
    "a bold name moves": (f"Hi {BOLD}{{name}}{PLAIN}, {{n}} new", f"{{n}} unread for {BOLD}{{name}}{PLAIN}"),
    "aligned to the right": (lambda f: f"Score {f['n']}".rjust(30), lambda f: f"Points so far {f['n']}".rjust(30)),
    "a list within a sentence": ("You see {bag} here.", "Lying around: {bag}"),
    "three lines are joined": ("Total {n}\nTax {m}\nTip {k}", "Total {n} (tax {m}, tip {k})"),
    "plurals with other endings": (
        lambda f: f"{f['n']} {'try' if f['n'] == 1 else 'tries'} left",
        lambda f: f"Only {f['n']} more {'guess' if f['n'] == 1 else 'guesses'}",
    ),
    "capitals": ("game over, {name}: {n}", "GAME OVER, {name}: {n}"),
    "typed text in capitals": (
        lambda f: f"Not found: {f['typed'].upper()}",
        lambda f: f"No match for {f['typed'].upper()}",
    ),
    "Chinese": ("你有{n}个金币", "金币余额:{n}"),
}

COINS = "You have {n} coins.", "Your balance is {n}."
TAX = "Prices include tax", "Prices do not include tax"
HITS = "{name} hits the {foe}", "{name} strikes the {foe}"
SEAT = "Seat {n} for {name}", "{name} sits in {n}"
SECOND_CHANGES = {
    "the same words on a second line": (TAX, (TAX[0] + "\nPayments match", TAX[1] + "\nPayments do not match")),
    "the same words on another line": (TAX, ("Payments match the order", "Payments do not match the order")),
    "the same words on a like line": (TAX, ("Prices include tips", "Prices do not include tips")),
    "the same word after another label": (
        ("Total price {n}\nUnit price {m}", "Total cost {n}\nUnit cost {m}"),
        ("Total price {n}\nUnit price {m}\nSale price {k}", "Total cost {n}\nUnit cost {m}\nSale cost {k}"),
    ),
    "a like line among names": (
        ("{name} has won", "{name} has not won"),
        ("{name} has paid", "{name} has not paid"),
    ),
    "a second line of the same shape": (
        HITS,
        (HITS[0] + "\nNobody hits the wall", HITS[1] + "\nNobody strikes the wall"),
    ),
    "a wrong number": (COINS, (COINS[0], "Your balance is 77777.")),
    "a lost number": (COINS, (COINS[0], "Your balance is .")),
    "a sign": (COINS, (COINS[0], "Your balance is -{n}.")),
    "another variable": (COINS, (COINS[0], "Your balance is {m}.")),
    "a typo": (COINS, (COINS[0], "Your balanse is {n}.")),
    "a lost stop": (COINS, (COINS[0], "Your balance is {n}")),
    "a second space": (COINS, (COINS[0], "Your balance is  {n}.")),
    "a style": (COINS, (COINS[0], f"Your balance is {BOLD}{{n}}{PLAIN}.")),
    "a line more": (COINS, (COINS[0], COINS[1] + "\nDEBUG")),
    "a line twice": (COINS, (COINS[0], COINS[1] + "\n" + COINS[1])),
    "a line less": (COINS, (COINS[0] + "\nSaved", COINS[1])),
    "a number on the next line": (COINS, (COINS[0] + "\nLives 3", COINS[1] + "\nLives 2")),
    "swapped numbers": (("{n} of {m}", "{n} out of {m}"), ("{n} of {m}", "{m} out of {n}")),
    "swapped names": (HITS, (HITS[0], "{foe} strikes the {name}")),
    "a wrong name": (HITS, (HITS[0], "None strikes the {foe}")),
    "a name in capitals": (HITS, ("max hits the {foe}", "MAX strikes the {foe}")),
    "a wrong plural": (("{n} file{s}", "{n} document{s}"), ("{n} file{s}", "{n} document")),
    "a box out of line": (
        (boxed(" Gold: {n}"), boxed(" Cash: {n}")),
        (boxed(" Gold: {n}"), lambda fields: boxed(" Cash: {n}")(fields).replace(" |", "|")),
    ),
    "a shorter style": (
        (f"{BOLD}Shop {{n}}{PLAIN}", f"{BOLD}Store {{n}}{PLAIN}"),
        (f"{BOLD}Shop {{n}}{PLAIN}", f"{BOLD}Store{PLAIN} {{n}}"),
    ),
    "an item lost from a list": (("Bag: {bag}", "Pack: {bag}"), ("Bag: {bag}, gem", "Pack: {bag}")),
    "off by one": (SEAT, (SEAT[0], lambda f: f"{f['name']} sits in {f['n'] + 1}")),
    "a decimal point": (SEAT, (SEAT[0], "{name} sits in {n}.0")),
    "quotes": (SEAT, (SEAT[0], "'{name}' sits in {n}")),
    "another name": (SEAT, (SEAT[0], "{foe} sits in {n}")),
    "a placeholder": (SEAT, (SEAT[0], "{name} sits in %d")),
    "a word before the name": (SEAT, (SEAT[0], "Dr {name} sits in {n}")),
    "a longer line of the same kind": (
        SEAT,
        (SEAT[0] + "\nSeat {m} for staff only", SEAT[1] + "\nstaff only sits in {m}"),
    ),
    "an indent": (SEAT, (SEAT[0], " " + SEAT[1])),
    "one of two lines is missed": (
        (SEAT[0] + "\nSeat free", "{name} sits in {n}\nPlace free"),
        (SEAT[0] + "\nSeat free", SEAT[1] + "\nSeat free"),
    ),
    "an empty line instead": (SEAT, (SEAT[0], "")),
    "typed text that is lost": (("No {typed} here", "No {typed} there"), ("No {typed} here", "No  there")),
}


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("name", REWORDINGS)
def test_a_rewording_is_one_card(name, mode):
    assert cards(mode, *REWORDINGS[name]) == [list(CASES)]


@pytest.mark.parametrize("mode", ["pty", "screen"])
@pytest.mark.parametrize("name", SECOND_CHANGES)
def test_a_second_change_has_a_card_of_its_own(name, mode):
    rewording, planted = SECOND_CHANGES[name]
    assert cards(mode, *rewording, planted, [13]) == [[seed for seed in CASES if seed != 13], [13]]
    assert cards(mode, *rewording, planted, [8, 13, 16])[0] == [seed for seed in CASES if seed not in (8, 13, 16)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("There is 1 coin left", "There is 1 coins to take"),
        ("There is 1 coins left", "There is 1 coin to take"),
        ("There is 1 coin left", "There are 1 coin to take"),
    ],
)
def test_a_singular_that_a_rewording_gets_wrong_is_another_change(old, new):
    lines = [(f"There are {n} coins left", f"There are {n} coins to take") for n in range(2, 6)]
    lines += [("There is 1 coin left", "There is 1 coin to take"), (old, new)]
    differences = [difference("golden", ("old", "new"), was.encode(), now.encode()) for was, now in lines]
    *right, wrong = identify([one.wordings for one in differences])
    assert right == [right[0]] * 5 and wrong != right[0]


def test_the_terminal_and_the_results_know_a_name_from_another_line(suite):
    lines = {"a": "ann has won", "b": "bo has won", "c": "cy has won", "d": "di has won", "e": "Prices has gone"}
    for stem, line in lines.items():
        suite.case(f"{line}\n", stem=stem, command=["echo", line.replace("has", "has not")])
    outcome = suite.run()
    assert outcome.text.count("the same change as in cases/a.yaml") == 2
    *names, other = (case["runs"][0]["differences"][0]["signature"] for case in outcome.cases)
    assert len(set(names)) == 1 and other not in names
