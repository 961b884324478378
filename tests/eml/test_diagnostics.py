"""Each error and warning, at its line and column."""

import pytest

from harness.eml.api import EmlError, transpile
from harness.eml.syntax.frontend import analyse
from harness.eml.syntax.purity import side_effects
from harness.eml.syntax.source import Source

BODY = "\n pass"


def findings(text):
    module = analyse(Source(text, "t.eml"))
    found = sorted(module.diagnostics + side_effects(module), key=lambda each: each.pos)
    return " ".join("{}@{}:{}".format(each.code, *module.source.locate(each.pos)[:2]) for each in found)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a; b $", "E_LEX@1:2 E_LEX@1:6"),
        ("1\n'open\\'", "E_LEX@2:1"),
        ("if a:\n    b\n  c", "E_LEX@3:3"),
        ("a ∧ é", "E_LEX@1:5"),
        ("f(1,\n2", "E_PARSE@1:2"),
        ("a < b < c", "E_PARSE@1:7"),
        ("a in b in c", "E_PARSE@1:8"),
        ("a == not b", "E_PARSE@1:6"),
        ("x^+a + 1", "E_PARSE@1:6"),
        ("x^+len(s)", "E_PARSE@1:7"),
        ("x^%2", "E_PARSE@1:2"),
        ("x^2^2", "E_PARSE@1:4"),
        ("x^00", "E_PARSE@1:2"),
        ("1e5", "E_PARSE@1:2"),
        ("-x", "E_PARSE@1:1"),
        ("f(1)(2)", "E_PARSE@1:5"),
        ("1 => a => b", "E_PARSE@1:8"),
        ("1 => a[0:1]", "E_PARSE@1:9"),
        ("f() += 1", "E_PARSE@1:5"),
        ("Σ(i, i in [1, 2])", "E_PARSE@1:11"),
        ("'a' 'b'", "E_PARSE@1:5"),
        ("if a: b", "E_PARSE@1:7"),
        ("def f(a,):" + BODY, "E_PARSE@1:9"),
        ("@cold\nclass C:" + BODY, "E_PARSE@2:1"),
        ("@d(a=1, 2)\ndef f():" + BODY, "E_PARSE@1:9"),
        ("try:\n a\nb +", "E_PARSE@1:1 E_PARSE@3:4"),
        ("if a +:\n b\nelse:\n c\nif d:\n e +\n  f\ng", "E_PARSE@1:7 E_PARSE@6:5"),
        ("if a:\nb\n c\nelse:\n d", "E_PARSE@1:5 E_PARSE@3:2"),
        ("[1.5:2.0]", "E_RANGE_NONINT@1:2"),
        ("1 => list\n2 => lst", "E_ALIAS_COLLISION@2:6"),
        ("class C:\n def list(self):\n  pass", "E_ALIAS_COLLISION@2:6"),
        ("return\ncontinue", "E_RETURN_OUTSIDE_FN@1:1 E_CONTINUE_OUTSIDE_LOOP@2:1"),
        ("while a:\n def f():\n  break", "E_BREAK_OUTSIDE_LOOP@3:3"),
        ("class C:\n x^+1\n x += 1\n pass", "E_CLASS_BODY_UNSUPPORTED@3:2 E_CLASS_BODY_UNSUPPORTED@4:2"),
        ("1 => None\nx.is\nawait x", "E_PYTHON@1:6 E_PYTHON@2:3 E_PYTHON@3:1"),
        ("[01:07]", "E_PYTHON@1:2"),
        ("def f(a, a):" + BODY, "E_PYTHON@1:10"),
        ("try:\n a\nexcept:\n b\nexcept E:\n c", "E_PYTHON@3:1"),
        ("x^*2", "W_AUG_UNDECLARED@1:1"),
        ("1 => f\ndef f():\n pass\nclass f:\n 1 => a", "W_FN_REDECLARED@2:5 W_CLASS_REDECLARED@4:7"),
        ("'a × b' # ×\n'c\r\n'", "W_STRING_NORMALISED@1:1"),
        ("@cold\ndef f():\n g()\ndef g():\n h()\ndef h():\n 1^0", "W_COLD_SIDE_EFFECT@2:5"),
        ("@cold\ndef f():\n g()\n@hot\ndef g():" + BODY, "W_COLD_SIDE_EFFECT@2:5"),
        ("@cold\ndef f():\n a.b()\n@cold\ndef g():\n input()", "W_COLD_SIDE_EFFECT@2:5 W_COLD_SIDE_EFFECT@5:5"),
        ("@cold\ndef f():\n return len(f())", ""),
        ("@cold\n@hot\nasync def f():" + BODY, "W_COLD_ASYNC@1:1 W_TEMP_CONFLICT@2:1"),
        ("class C:\n @cold\n @x\n def f():\n  1^0", "W_METHOD_DECORATOR_UNSUPPORTED@2:2 W_UNKNOWN_DECORATOR@3:2"),
        ("@temporal_loop(speed=1)\ndef f():" + BODY, "W_TEMPORAL_NOT_ASYNC@1:1 W_TEMPORAL_ARG@1:16"),
    ],
)
def test_findings(source, expected):
    assert findings(source) == expected


TOO_DEEP = {
    "brackets": "(" * 101 + "1" + ")" * 101,
    "not": "not " * 5000 + "1",
    "signs": "+" * 5000 + "1",
    "chain": "1" + " + 1" * 5000,
    "attributes": "a" + ".b" * 5000,
    "conditionals": "a ? b : " * 5000 + "c",
    "branches": "if a:\n b\n" + "elif a:\n b\n" * 1500,
    "blocks": "".join(" " * depth + "if a:\n" for depth in range(100)) + " " * 100 + "b",
    "loops": "".join(" " * depth + "while a:\n" for depth in range(21)) + " " * 21 + "b",
}


@pytest.mark.parametrize("name", TOO_DEEP)
def test_deep_nesting_gets_one_short_refusal(name):
    (found,) = analyse(Source(TOO_DEEP[name], "t.eml")).diagnostics
    assert found.is_error
    assert "nested too deeply" in str(found)
    assert len(str(found)) < 600


def test_the_error_of_the_api_is_the_diagnostics():
    with pytest.raises(EmlError, match=r"^game\.eml:1:4: error E_PARSE: .*a power is written"):
        transpile("a ** 2", "game.eml")
