"""Seeded properties: generated programs behave alike both ways, and any text gives a diagnostic or a tree."""

import contextlib
import io
import random
import re
import warnings

import pytest

from harness.eml.emitter import Projection
from harness.eml.interpreter.back_end import Interpreter
from harness.eml.projected import Projected
from harness.eml.runtime.report import crash
from harness.eml.syntax.diagnostics import render
from harness.eml.syntax.frontend import accepted, analyse, errors
from harness.eml.syntax.purity import side_effects
from harness.eml.syntax.source import Source

NAMES = ["a", "b", "c", "list"]
FORMS = [
    *(f"(E {sign} E)" for sign in ("+", "+", "-", "-", "/", "%", "<", "==", "=", "!=", "and", "or")),
    *("(E * (E % 3))", "(E in [E, E])", "(not E)", "(E ? E : E)", "((E % 5)^2)", "E + E - E", "f(E)", "len(str(E))"),
    *("[E, E][E % 2]", "len([E, E, E][E:])", "{E: E}.get(E, 1)", "list({E, E, E, 8})[0]", "box.value", "row[0]"),
    *("Σ(E, N in [0:E % 3])", "sum([E for N in [E % 2:2] if E])"),
]
SIMPLE = ["E => N", "E^0", "E^0", "E^0(' ')", "N^+2", "N^-(E)", "N += E", "E => row[E % 2]", "box.value += E", "pass"]
START = """\
class Box:
    1 => value
    def __enter__(self):
        return 3
    def __exit__(self, kind, error, trace):
        kind^0
        return self.value
def f(x):
    x^0
    return x
Box() => box
[1, 2] => row
1 => a
2 => b
3 => c
4 => list
"""


class Generator:
    """Programs that always end: loops are short, and a function calls only `f` or those inside it."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, form, depth):
        def hole(match):
            return self.random.choice(NAMES) if match[0] == "N" else self.expression(depth)

        return re.sub(r"\b[EN]\b", hole, form)

    def expression(self, depth):
        if depth == 0 or self.random.random() < 0.3:
            return self.random.choice([*NAMES, "0", "1", "2", "7", "-3", "16", "0.1", "True"])
        return self.fill(self.random.choice(FORMS), depth - 1)

    def block(self, depth, exits):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, exits)]
        return [" " + line for line in lines]

    def statement(self, depth, exits):
        if depth == 0 or self.random.random() < 0.4:
            return [self.fill(self.random.choice([*SIMPLE, *SIMPLE, *exits, "raise KeyError(E)"]), 3)]
        looping = [*exits, "break", "continue"]
        shape = self.random.choice(
            [
                ["if E:", exits, "elif E:", exits, "else:", exits],
                ["for N in [1:3]:", looping],
                [f"0 => n{depth}", f"while n{depth} < 2:", f" n{depth} += 1", looping],
                ["try:", exits, "except LookupError as c:", [*exits, "raise"], " 0 => b", "except Exception:", exits],
                ["try:", exits, "finally:", exits],
                ["with box as b:", exits],
                [f"def g{depth}(N):", ["return E"], f"g{depth}(E)^0"],
            ]
        )
        parts = [[self.fill(part, 2)] if isinstance(part, str) else self.block(depth - 1, part) for part in shape]
        return [line for part in parts for line in part]

    def program(self):
        lines = []
        for _ in range(4):
            lines += ["try:", *self.block(3, []), "except Exception as e:", " repr(e)^0"]
        return START + "\n".join([*lines, *self.statement(2, [])])


def outcome(back_end, module):
    with contextlib.redirect_stdout(io.StringIO()) as screen:
        try:
            back_end.prepare(module, {"__name__": "__main__"}, lambda name: False)()
        except Exception as error:
            print(crash(back_end, error))
    return screen.getvalue()


@pytest.mark.parametrize("batch", range(3))
def test_generated_programs_print_the_same_both_ways(batch):
    screens = set()
    for seed in range(batch * 50, batch * 50 + 50):
        text = Generator(seed).program()
        module = accepted(Source(text, "t.eml"))
        screen = outcome(Interpreter(), module)
        assert screen == outcome(Projected(), module), f"seed {seed}:\n{text}"
        screens.add(screen)
    assert len(screens) > 40


PIECES = [
    *"()[]{}:,.?^+-*/%=<>@#'\"\\\t\r\0Σ⇒²é",
    *("\n", "\n ", "\n  ", " ", "=>", "<M>", "^0", "^T", "^+", "0", "07", "1.5", "x", "list", "None", "is", '"""'),
    *(f"{word} " for word in ("if", "else", "for", "in", "not", "def", "class", "try", "except", "await", "async")),
]


def arbitrary_text(rng):
    if rng.random() < 0.6:
        return "".join(rng.choices(PIECES, k=rng.randint(0, 9)))
    text = "\n".join(Generator(rng.random()).statement(1, []))
    cut = rng.randrange(len(text))
    return text[:cut] + rng.choice(PIECES) + text[cut + rng.randint(0, 3) :]


def test_any_text_gives_a_diagnostic_or_a_tree_that_python_accepts():
    rng = random.Random(0)
    trees = 0
    for _ in range(4000):
        text = arbitrary_text(rng)
        module = analyse(Source(text, "t.eml"))
        shown = render(module.diagnostics + side_effects(module))
        if errors(module):
            assert re.match(r"t\.eml:\d+:\d+: ", shown), text
            continue
        trees += 1
        with warnings.catch_warnings(action="ignore"):
            compile(Projection(module).text, repr(text), "exec")
        Interpreter().prepare(module, {}, lambda name: False)
    assert 200 < trees < 3800
