"""The projection, rule by rule, and against the language's public vectors where they are at hand."""

import contextlib
import io
import json
from pathlib import Path

import pytest

from harness.eml.api import transpile
from harness.eml.interpreter.back_end import Interpreter
from harness.eml.syntax.frontend import accepted
from harness.eml.syntax.source import Source

SHARED = Path(__file__).resolve().parents[3] / "shared"


@pytest.mark.parametrize(
    ("source", "projection"),
    [
        ("", ""),
        ("x₁⁺⁴²\n¬x₁² ≥ 1 ∨ a∈b ⇒ y", "x1 = 42\ny = not x1**2 >= 1 or a in b"),
        ("'''a\n\"é\"\\0\\x41'''", r'"a\n\"é\"\u0000\\x41"'),
        ("[+.50, - 3, (1,), (), {}, {1,}, {1: 2,}, a[:], f(a,)]", "[.50, -3, (1,), (), {}, {1}, {1: 2}, a[:], f(a)]"),
        ("a = b^0('')", 'print(a == b, end="")'),
        ("[[0:-1], [a:b - 1], [0:b - 2]]", "[range(0, 0), range(a, b), range(0, b - 2+1)]"),
        ("[[1:2.0], [0:a or b]]", "[range(1, 3), range(0, (a or b)+1)]"),
        ("(a - b) - (c + d) * (e * f)", "a - b - (c + d) * (e * f)"),
        ("(a and (b and c)) or (not (d < e))", "a and b and c or not d < e"),
        ("a in b == c", "(a in b) == c"),
        ("(a ? b : c) ? (d ? e : f) : (g ? h : i)", "(e if d else f) if (b if a else c) else h if g else i"),
        ("[x for x in a ? b : c]", "[x for x in (b if a else c)]"),
        ("[(a^2)^3, -1^2, (await a).b, (await a)^2]", "[(a**2)**3, (-1)**2, (await a).b, await a**2]"),
        ("list(list.list)\nwith a as list:\n list^+(1)", "list(lst.list)\nwith a as list:\n    list(1)"),
        ("a^+1\na^+[2]\na^+3", "a = 1\na = [2]\na += 3"),
        ("import a\nb += 1\na^+1\nb^+1", "import a\nb += 1\na = 1\nb = 1"),
        ("if t:\n a^+1\nelse:\n if u:\n  a^+2\na^+3", "if t:\n    a = 1\nelif u:\n    a = 2\na += 3"),
        (
            "try:\n a^+1\nexcept E as e:\n a^+2\n e^+2\nfinally:\n a^+3\n e^+3",
            "try:\n    a = 1\nexcept E as e:\n    a = 2\n    e += 2\nfinally:\n    a += 3\n    e = 3",
        ),
        ("a^+1\ndef f(p):\n\ta^+1\n\tp^+1\na^+1", "a = 1\n\ndef f(p):\n    a = 1\n    p += 1\n\na += 1"),
        (
            "@x(1)\n@hot\ndef f():\n pass",
            "# @hot: dynamic state — not cached\n# @x(...)\ndef f():\n    pass",
        ),
        (
            "@cold\ndef f():\n m^T",
            "import functools\nimport numpy as np\n\n@functools.cache\ndef f():\n    np.transpose(m)",
        ),
        ("@cold\nasync def f():\n pass", "async def f():\n    pass"),
        ("class C:\n @cold\n @x\n def f(s):\n  pass", "class C:\n    # @x\n    def f(s):\n        pass"),
    ],
)
def test_projection(source, projection):
    assert transpile(source, "t.eml") == projection + "\n"


def test_temporal_loop_follows_its_prelude():
    text = transpile("@temporal_loop(5, check_interval = 1)\nasync def f():\n pass", "t.eml")
    assert text.startswith("import asyncio\n")
    assert text.endswith("\n\n@temporal_loop(5, check_interval=1)\nasync def f():\n    pass\n")


def published(name):
    path = SHARED / "eml" / name
    if not path.exists():
        pytest.skip(f"the public vectors are not at {path}")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_public_projections_differ_only_by_a_few_parentheses():
    pairs = [(transpile(each["eml"], "t.eml"), each["python"]) for each in published("vectors.jsonl")]
    differing = [(ours, theirs) for ours, theirs in pairs if ours != theirs]
    bare = str.maketrans("", "", "()")
    assert len(differing) <= 5
    assert all(ours.translate(bare) == theirs.translate(bare) for ours, theirs in differing)
    for fixture in published("statements.jsonl"):
        assert transpile(fixture["eml"], "t.eml") == fixture["python"]


def test_public_outputs():
    for vector in published("vectors.jsonl"):
        module = accepted(Source(vector["eml"], vector["name"]))
        with contextlib.redirect_stdout(io.StringIO()) as screen:
            Interpreter().prepare(module, {"__name__": "__main__"}, lambda name: False)()
        assert screen.getvalue() == vector["stdout"], vector["name"]
