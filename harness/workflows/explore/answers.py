"""The ways to make up a step, each from what is on the screen."""

import random
import re
import string
from collections.abc import Callable

from harness.model import keys
from harness.model.improvising import View
from harness.model.steps import Click, Key, Line, Resize, Scroll, Step, Text
from harness.workflows.explore.features import numbers_of

Way = Callable[[View, random.Random], Step | None]
"""Gives None if the screen offers it nothing."""

_ODD_ASCII = ("", "", " ", "0", "-1", "-2", "007", "1.5", "+3", "1e9", "9" * 20, "x" * 300, "a b", "?", "%s", "\\", "'")
AWKWARD = (*_ODD_ASCII, "é", "É", "你好", "²", "٣", "🙂", "\t")
_MOVES = ("up", "down", "down", "left", "right", "enter", "enter", "tab", "space", "backspace", "esc", "page-down")
_MORE_KEYS = ("page-up", "home", "end", "delete", "shift-tab", "insert")
_SIZES = ("1x1", "10x3", "20x6", "40x12", "80x24", "80x24", "132x40")
_TOKEN = r"[^\W_][\w-]{0,19}"
USAGE = re.compile(r"\b([^\W\d_][\w-]{0,19})((?: <[^<>\n]{1,20}>| \[[a-z_]{2,20}\])+)")
"""A command and its placeholders, as in "move <from> <to>"."""
LONE_LETTER = re.compile(r"(?<![\w'])[B-HJ-Z](?![\w'])")
"""A and I are words."""
NUMBER_LIST = re.compile(r"\b\d{1,2}(?:,\d{1,2})+\b")
_FIELDS = {"YYYY": (1900, 2040), "YY": (0, 99), "MM": (1, 12), "DD": (1, 31), "HH": (0, 23), "SS": (0, 59)}
_FIELD = "|".join(_FIELDS)
_PLAIN_WORDS = ("apple", "milk", "red", "Ann", "Paris", "call home")


def _question(view: View) -> str:
    """The last lines, which hold the question."""
    return "\n".join(view.text.rstrip().split("\n")[-2:])[-300:]


def _pick(found: list[str], chance: random.Random) -> str | None:
    return chance.choice(found) if found else None


def _as_said(word: str | None, chance: random.Random) -> Step | None:
    return Line(chance.choice((word, word, word, word.lower(), word.upper(), word[0]))) if word else None


def _small(chance: random.Random) -> int:
    return chance.randint(1, chance.choice((2, 3, 4, 6, 9, 9)))


def options_of(view: View) -> list[str]:
    """What the question offers: in brackets or quotes, or between commas, slashes and "or"."""
    offered = re.findall(r"[(\[<]([^()\[\]<>]+)[)\]>]", _question(view))
    offered += re.findall(r"""["'`](\w[\w ]{0,19})["'`]""", view.text[-600:])
    offered += re.findall(r"\w+(?:(?:, ?|/|\||,? (?i:or) )\w+)+", _question(view))
    return [word for text in offered for word in re.findall(_TOKEN, text) if word.lower() != "or"]


def _options(view: View, chance: random.Random) -> Step | None:
    return _as_said(_pick(options_of(view), chance), chance)


def _menu(view: View, chance: random.Random) -> Step | None:
    """What the lines of a list start with."""
    return _as_said(_pick(re.findall(rf"(?m)^\W{{0,8}}({_TOKEN})(?:[).:\]=]| +[-=] |  )", view.text), chance), chance)


def _in_range(view: View, chance: random.Random) -> Step | None:
    """A number that the question names, or one between two of them."""
    numbers = numbers_of(_question(view)) or numbers_of(view.text)[-40:]
    if not numbers:
        return None
    low, high = sorted((chance.choice([*numbers, 1]), chance.choice(numbers)))
    return Line(str(chance.choice((low, high, high + 1, *(chance.randint(low, high) for _ in range(4))))))


def _shown_number(view: View, chance: random.Random) -> Step | None:
    """A number on the screen or one of its neighbours, since that is where a program's limits often are."""
    numbers = numbers_of(view.text)[-12:]
    return Line(str(chance.choice(numbers) + chance.choice((-1, 0, 0, 1)))) if numbers else None


def _fraction(view: View, chance: random.Random) -> Step | None:
    """Only where the screen shows one."""
    if not re.search(r"\d\.\d", view.text):
        return None
    return Line(f"{chance.uniform(0, chance.choice((1, 10, 100))):.{chance.randint(1, 3)}f}")


def _in_the_form(view: View, chance: random.Random) -> Step | None:
    """What the question shows the form of, as in "DD/MM/YYYY", or gives an example of, as in "3,24"."""

    def field(found: re.Match[str]) -> str:
        return str(chance.randint(*_FIELDS[found[0].upper()])).zfill(len(found[0]))

    def near(found: re.Match[str]) -> str:
        number = int(found[0])
        spread = min(number, 50) + 1
        return str(chance.choice((number, max(0, number + chance.randint(-spread, spread))))).zfill(len(found[0]))

    if form := _pick(re.findall(rf"(?i)\b(?:{_FIELD})(?:[-/.,: ](?:{_FIELD}))+\b", _question(view)), chance):
        return Line(re.sub(f"(?i){_FIELD}", field, form))
    example = _pick(re.findall(r"\b\d{1,4}(?:[,/:]\d{1,4})+\b", _question(view)), chance)
    return Line(re.sub(r"\d+", near, example)) if example else None


def _example(view: View, chance: random.Random) -> Step | None:
    example = _pick(NUMBER_LIST.findall(view.text), chance)
    return Line(example) if example else None


def _code(view: View, chance: random.Random) -> Step | None:
    """A few of the letters that stand alone, as in a table of colours. The first ones may be the only valid ones."""
    letters = LONE_LETTER.findall(view.text)
    if len(letters) < 2:
        return None
    return Line("".join(chance.choices(letters[: chance.randint(1, len(letters))], k=chance.randint(1, 5))))


def _argument(view: View, chance: random.Random) -> str:
    word = chance.choice(_PLAIN_WORDS)
    shown = _pick(re.findall(_TOKEN, view.text[-600:]), chance) or word
    numbers = [_small(chance), _small(chance), _small(chance), chance.randint(0, chance.choice((1, 10, 100)))]
    return chance.choice([*map(str, numbers), word, shown, " ".join([word] * chance.randint(2, 12))])


def _command(view: View, chance: random.Random) -> Step | None:
    """A command whose usage is shown, with its placeholders filled in."""
    if not (usages := USAGE.findall(view.text)):
        return None
    name, placeholders = chance.choice(usages)
    arguments = [_argument(view, chance) for _ in re.findall(r"[<\[]", placeholders)]
    return Line(" ".join([name, *arguments]))


def _option_with_argument(view: View, chance: random.Random) -> Step | None:
    """As in "take lamp" or "buy 3"."""
    verb = _pick([word for word in options_of(view) if word.isalpha()], chance)
    return Line(f"{verb} {_argument(view, chance)}") if verb else None


def _numbers(count: int, between: str) -> Way:
    def way(view: View, chance: random.Random) -> Step:
        most = chance.choice((3, 5, 8, 8, 10, 100))
        return Line(between.join(str(chance.randint(int(chance.random() < 0.7), most)) for _ in range(count)))

    return way


def _run_of(alphabet: str) -> Way:
    return lambda view, chance: Line("".join(chance.sample(alphabet, chance.choice((2, 3, 3, 4, 4, 5)))))


def _hint(view: View, chance: random.Random) -> Step | None:
    """A key that the screen names, as in "d: delete", "[q]", "^X" or "F10"."""
    found = re.findall(
        r"(?i)(?:\^|\bctrl[-+]|\bc-)([a-z])\b|\b(f\d\d?)(?!\d)|(?<![^\s\[(<])(\S)(?=[:)\]>]| [-=] | \w\w)", view.text
    )
    if not found:
        return None
    control, function, character = chance.choice(found)
    if character:
        return Text(character)
    name = keys.usual_name(f"ctrl-{control}" if control else function)
    return Key(name) if name and name not in ENDING_KEYS else None


def _click(view: View, chance: random.Random) -> Step | None:
    rows = enumerate(view.text.split("\n"), 1)
    places = [(row, found.start() + 1) for row, text in rows for found in re.finditer(r"\w+", text)]
    return Click(chance.choice(places)) if view.has_mouse and places else None


ENDING_KEYS = ("ctrl-c", "ctrl-d", "ctrl-z", "ctrl-\\", "ctrl-s", "ctrl-q")
"""The terminal acts on these, so what follows them says nothing about the program."""

SHOWN_NUMBER, FRACTION, COMMAND, CODE, EXAMPLE = "number on the screen", "fraction", "command", "code", "example"
LINES: dict[str, tuple[float, Way]] = {
    "option": (4, _options),
    "menu": (2, _menu),
    "yes or no": (2, lambda _, chance: _as_said(chance.choice(("yes", "no")), chance)),
    "small number": (4, lambda _, chance: Line(str(_small(chance) if chance.random() < 0.87 else 0))),
    "larger number": (
        2,
        lambda _, chance: Line(str(chance.randint(1, chance.choice((20, 40, 100, 100, 200, 1000, 5000))))),
    ),
    "number in range": (3, _in_range),
    SHOWN_NUMBER: (3, _shown_number),
    FRACTION: (1.5, _fraction),
    COMMAND: (12, _command),
    CODE: (3, _code),
    EXAMPLE: (5, _example),
    "in the form": (20, _in_the_form),
    "option with an argument": (0.7, _option_with_argument),
    "word of the question": (
        1,
        lambda view, chance: _as_said(_pick(re.findall(_TOKEN, _question(view)), chance), chance),
    ),
    "word of the screen": (1, lambda view, chance: _as_said(_pick(re.findall(_TOKEN, view.text), chance), chance)),
    "letter": (1.5, lambda _, chance: Line(chance.choice(string.ascii_letters))),
    "digits": (0.4, _run_of(string.digits)),
    "letters": (0.3, _run_of(string.ascii_uppercase)),
    "square": (0.2, lambda _, chance: Line(chance.choice("abcdefABCDEF") + str(_small(chance)))),
    "nothing": (0.5, lambda *_: Line("")),
    "awkward": (1, lambda _, chance: Line(chance.choice(AWKWARD))),
    **{
        f"{count} numbers with {between!r}": (0.9 / (count - 1) / (1 + (between == " ")), _numbers(count, between))
        for count in (2, 3, 4)
        for between in ", "
    },
}
KEYS: dict[str, tuple[float, Way]] = {
    "move": (6, lambda _, chance: Key(chance.choice(_MOVES))),
    "other key": (1, lambda _, chance: Key(chance.choice(_MORE_KEYS))),
    "hint": (4, _hint),
    "character": (3, lambda _, chance: Text(chance.choice(string.ascii_lowercase * 2 + string.digits + "GNY/?+-:"))),
    "click": (3, _click),
    "wheel": (0.5, lambda view, chance: Scroll(chance.choice(("up", "down"))) if view.has_mouse else None),
    "size": (0.7, lambda view, chance: Resize(chance.choice(_SIZES)) if view.is_screen else None),
}
"""Each way by its name, with how often it is tried before anything is known."""


def varied(text: str, chance: random.Random) -> str:
    def alike(character: str) -> str:
        kinds = (string.digits, string.ascii_lowercase, string.ascii_uppercase)
        return chance.choice(next((kind for kind in kinds if character in kind), character))

    # A variable stays whole, or a path of this machine would be typed in pieces.
    if "$" in text:
        return text
    at = chance.randrange(len(text) + 1)
    anew = "".join(map(alike, text))
    forms = [anew, anew, anew, text.swapcase(), f" {text}", f"{text} ", text * 2, text[:-1]]
    forms += [text[:at] + "".join(map(alike, text[at : at + 1])) + text[at + 1 :]] * 2
    if text.removeprefix("-").isdecimal() and len(text) < 20:
        forms += [str(int(text) + 1), str(int(text) - 1), str(-int(text)), f"0{text}"]
    return chance.choice(forms)
