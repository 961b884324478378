"""Twenty made-up sessions of one program, before and after a change to its text, and the cards that they give."""

import random

from harness.compare.diff import difference
from harness.model.grouping import same_changes
from harness.model.results import CaseResult, RunResult

CASES = range(20)
NAMES = [
    "ann",
    "bo",
    "Cy",
    "dolores",
    "Ed",
    "fay",
    "gustavo",
    "hal",
    "Ida",
    "jo",
    "kim",
    "lu",
    "Max",
    "ned",
    "olga",
    "pat",
    "quentin",
    "ro",
    "sue",
    "tom",
]
BOLD, PLAIN = "\x1b[1m", "\x1b[0m"
SENT = "\x00"
"""In a template, this stands where the answer is typed."""


def values(seed):
    """The first sessions hold the awkward values: 0, 1, equal numbers, an empty answer, a word of the message."""
    dice = random.Random(seed)
    n, m, k = (dice.randrange(10 ** dice.randint(1, 4)) for _ in range(3))
    n, m = {0: (1, 1), 1: (0, 1), 2: (1, 7), 3: (10, 10), 4: (100, 3), 5: (-4, 2)}.get(seed, (n, m))
    answers = ["", "go north", "help", "the", "x", "take the old lamp", "42", "what?", "Look", "open door"]
    return {
        "n": n,
        "m": m,
        "k": k,
        "s": "" if n == 1 else "s",
        "are": "is" if n == 1 else "are",
        "price": f"{dice.uniform(0, 3000):,.2f}",
        "name": NAMES[seed],
        "full": dice.choice(["Ann Lee", "Bo", "Mary Jane Watson", "Cy Young", "Ed", "Ida Wells", "Max"]),
        "foe": dice.choice(["goblin", "troll", "rat", "dragon", "wolf"]),
        "typed": answers[seed % len(answers)],
        "bag": ", ".join(dice.sample(["rope", "lamp", "key", "map", "sword"], dice.randint(1, 4))),
        "word": " ".join(dice.choice("__aet") for _ in range(dice.randint(3, 8))),
        "time": f"{dice.randrange(24):02}:{dice.randrange(60):02}",
    }


def stream(template, seed):
    """A template is a format string, or a function of the values. Its line is printed in one to three rounds."""
    text = "Welcome\n"
    for turn in range(1 + seed % 3):
        fields = values(seed) | ({"k": turn} if turn else {})
        line = template(fields) if callable(template) else template.format(**fields)
        text += f"Round {turn}\nYour move? {SENT}{fields['typed']}\n{line}\n"
    return text + "Bye\n"


def screens(template, seed):
    """The stream as a screen golden, with a frame wherever the program waits. Bold is its only style."""
    text = stream(template, seed)
    golden = "harness screens, format 3\n"
    for end in [*(at for at, character in enumerate(text) if character == SENT), len(text)]:
        rows, areas = text[:end].replace(SENT, "").split("\n"), ""
        for number, row in enumerate(rows, 1):
            rows[number - 1] = row.replace(BOLD, "").replace(PLAIN, "")
            if BOLD in row:
                areas += f" {number},{row.index(BOLD) + 1}-{row.index(PLAIN) - len(BOLD)}"
        golden += "== after line\n" + "".join(f"|{row.rstrip()}\n" for row in rows)
        golden += f"style bold:{areas}\n" if areas else ""
        golden += f"size 80x24 cursor {len(rows)},{len(rows[-1]) + 1}\n"
    return golden


def failure(seed, old, new, mode):
    draw = screens if mode == "screen" else stream
    expected, (*before, last) = draw(old, seed).replace(SENT, ""), draw(new, seed).split(SENT)
    marks = [len("".join(before[: count + 1]).encode()) for count in range(len(before))]
    actual = "".join([*before, last])
    typed = [values(seed)["typed"]] * max(1, len(marks))
    found = difference("golden", ("", ""), expected.encode(), actual.encode(), marks, mode == "screen", typed)
    assert expected != actual
    run = RunResult("default", "failed", ("mismatch",), differences=(found,))
    return CaseResult(str(seed), "failed", runs=(run,), mode=mode)


def cards(mode, old, new, planted=None, within=()):
    """The sessions on each card. Those `within` have the `planted` pair of templates instead."""
    cases = [failure(seed, *(planted if seed in within else (old, new)), mode) for seed in CASES]
    return [[int(case.id) for case in group] for group in same_changes(cases)]


def boxed(template, width=40, align="<"):
    rule = "+" + "-" * width + "+"
    return lambda fields: f"{rule}\n|{template.format(**fields):{align}{width}}|\n{rule}"


def fitted(template):
    """In a box that is as wide as its text."""

    def draw(fields):
        text = template.format(**fields)
        return f"┌{'─' * (len(text) + 2)}┐\n│ {text} │\n└{'─' * (len(text) + 2)}┘"

    return draw


def centred(template, fill=" "):
    return lambda fields: f"{BOLD}{template.format(**fields):{fill}^44}{PLAIN}"
