"""Every way for a program to end gives one screen and one status under both back ends."""

import sys

import pytest


def test_a_crash_names_eml_lines_after_the_output(workspace):
    main = '# A comment, which the projection drops.\n\nimport other\n"before"^0\nother.share(\n    0)\n'
    other = "def share(n):\n    if n == 1:\n        pass\n    elif [1 / n for i in [1:2]]:\n        pass\n"
    assert workspace.both(main, other=other) == (
        1,
        "before\n"
        "Uncaught error (most recent call last):\n"
        "  main.eml:5: in <module>\n"
        "    other.share(\n"
        "  other.eml:4: in share\n"
        "    elif [1 / n for i in [1:2]]:\n"
        "ZeroDivisionError: division by zero\n",
    )


MANAGER = "class M:\n def __enter__(self):\n  pass\n def __exit__(self, a, b, c):\n  [][0]\n"


@pytest.mark.parametrize(
    ("source", "place", "last"),
    [
        ("try:\n 1 / 0\nexcept Exception:\n {}['k']", "4: in <module>", "KeyError: 'k'"),
        ("try:\n int('')\nexcept Nothing:\n pass", "3: in <module>", "NameError: name 'Nothing' is not defined"),
        ("try:\n {}[1]\nexcept Exception as e:\n raise e", "2: in <module>", "KeyError: 1"),
        ("try:\n {}[1]\nexcept:\n raise\nfinally:\n 1^0", "2: in <module>", "KeyError: 1"),
        (MANAGER + "with M():\n 1^0", "6: in <module>", "IndexError: list index out of range"),
        ("class C:\n 1 => a\n {}[2] => b", "3: in C", "KeyError: 2"),
        ("import json\njson.loads('')", "2: in <module>", "json.decoder.JSONDecodeError: Expecting value"),
        ("type('Mine', (Exception,), {}) => Mine\nraise Mine", "2: in <module>", "Mine"),
        ("1^0\ninput('> ')", "2: in <module>", "EOFError: EOF when reading a line"),
        ("def f(a):\n pass\nf()", "3: in <module>", "TypeError: f() missing 1 required positional argument: 'a'"),
        ("def f(n):\n return n ? f(n - 1) : {}[0]\nf(50)", "2: in f", "KeyError: 0"),
        ("import asyncio\nasync def f():\n await asyncio.sleep(0)\n await 1\nasyncio.run(f())", "4: in f", "TypeError"),
        ("def f(n):\n if n == -1:\n  return\n return f(n + 1)\nf(0)", "4: in f", "RecursionError"),
        ("def f(n):\n ('at ' + str(n))^0\n f(n + 1)\nf(0)", "3: in f", "RecursionError"),
        ("def f(n):\n print(n, n)\n f(n + 1)\nf(0)", "3: in f", "RecursionError"),
        ("import sys\ndef f():\n sys.stdout.write('.')\n f()\nf()", "4: in f", "RecursionError"),
        ("@cold\ndef f(n):\n return g(n + 1)\ndef g(n):\n return f(n)\nf(0)", "5: in g", "RecursionError"),
        ("class C:\n def __str__(self):\n  return str(self)\nC()^0", "3: in __str__", "RecursionError"),
        ("class C:\n def __init__(self):\n  C()\nC()", "3: in __init__", "RecursionError"),
        ("def f(n):\n return Σ(f(i), i in [1:1])\nf(0)", "2: in f", "RecursionError"),
    ],
)
def test_uncaught_errors(workspace, source, place, last):
    status, screen = workspace.both(source)
    assert status == 1
    assert f"  main.eml:{place}\n" in screen
    assert screen.splitlines()[-1].startswith(last)
    assert ".py" not in screen


@pytest.mark.parametrize(("code", "expected"), [("", (0, "a\n")), ("3", (3, "a\n")), ("'why'", (1, "a\nwhy\n"))])
def test_exit(workspace, code, expected):
    assert workspace.both(f"import sys\n'a'^0\nsys.exit({code})\n'b'^0\n") == expected


def on_terminal(suite, source, golden, **settings):
    """Through the harness, since a key that is pressed at the sight of a prompt can come before the read."""
    suite.write("cases/main.eml", source)
    run = "$HARNESS_PYTHON -m harness.eml run"
    both = {"interpreter": f"{run} main.eml", "python": f"{run} --python main.eml"}
    suite.case(golden, implementations=both, echo=False, **settings).run().passes()


def test_ctrl_c_and_ctrl_d_at_a_prompt(suite):
    place = "> Uncaught error (most recent call last):\n  main.eml:1: in <module>\n    input('> ')\n"
    on_terminal(suite, "input('> ')\n", place + "KeyboardInterrupt\n", input=[{"key": "ctrl-c"}], exit="SIGINT")
    on_terminal(suite, "input('> ')\n", place + "EOFError\n", end="eof", exit=1)


def test_ctrl_c_in_a_busy_loop_names_no_line(suite):
    steps = [{"wait": "go\n"}, {"key": "ctrl-c"}]
    on_terminal(
        suite, "'go'^0\nwhile True:\n    1 => x\n", "go\nKeyboardInterrupt\n", input=steps, exit="SIGINT", settle=1
    )


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("eval('1')", '"eval"'),
        ("import traceback", '"traceback"'),
        ("def f():\n    return locals()", '"locals()"'),
        ("def f():\n    pass\nf.__code__", '"__code__"'),
    ],
)
def test_a_refusal_comes_before_any_output_and_never_equals_the_projection(workspace, source, named):
    workspace.write(main="'started'^0\nimport other\n", other=source)
    status, screen = workspace.eml("run", "main.eml")
    assert status == 2
    assert screen.startswith("other.eml:")
    assert "E_UNSUPPORTED" in screen
    assert named in screen
    assert workspace.eml("run", "--python", "main.eml") == (0, "started\n")


def test_matrices_without_numpy_are_refused(workspace):
    workspace.write(main="'started'^0\n<M>([[1]])\n")
    without_packages = (sys.executable, "-S", "-m", "harness.eml", "run")
    status, screen = workspace.launch(*without_packages, "main.eml")
    assert status == 2
    assert screen.startswith("main.eml:2:1: error E_UNSUPPORTED: the interpreter cannot run matrices without numpy")
    assert workspace.launch(*without_packages, "--python", "main.eml").status == 1


@pytest.mark.parametrize(
    "source",
    [
        "import threading\nthreading.Thread(None, fail) => t\nt.start()\nt.join()",
        "import logging\ntry:\n fail()\nexcept Exception:\n logging.exception('failed')",
        "import asyncio\nasync def f():\n fail()\nasync def g():\n asyncio.create_task(f())\n await asyncio.sleep(0)\n"
        "asyncio.run(g())",
        "import asyncio\nasync def g():\n asyncio.get_running_loop().call_soon(fail)\n await asyncio.sleep(0)\n"
        "asyncio.run(g())",
    ],
    ids=["thread", "log", "task", "callback"],
)
def test_an_error_that_a_library_reports_names_eml_lines(workspace, source):
    status, screen = workspace.both(f"def fail():\n 1 / 0\n{source}\n")
    assert status == 0
    assert screen.endswith("  main.eml:2: in fail\n    1 / 0\nZeroDivisionError: division by zero\n")
    assert ".py" not in screen


def test_exit_with_a_value_that_cannot_be_printed(workspace):
    result = workspace.both("import sys\nclass C:\n def __str__(self):\n  1 / 0\nsys.exit(C())\n")
    plain = workspace.cpython()
    if sys.version_info[:2] == (3, 12):
        # This version alone goes on to show why it could not print the value.
        error = "ZeroDivisionError: division by zero\n"
        place = "Uncaught error (most recent call last):\n  main.eml:4: in __str__\n    1 / 0\n"
        assert result == (1, f"\nThis error was ignored:\n{place}{error}")
        assert (plain.status, plain.screen[:10], plain.screen[-len(error) :]) == (1, "\nTraceback", error)
    else:
        assert result == plain == (1, "\n")


@pytest.mark.parametrize(
    ("source", "calls"),
    [
        ("[] => a\na.append(a)\n[] => b\nb.append(b)\na == b\n", "  main.eml:5: in <module>\n    a == b\n"),
        (
            "import sys\nclass C:\n def __str__(self):\n  return str(self)\n"
            # Only from 3.14 does CPython watch the C stack, and so survive a limit that the stack cannot hold.
            "sys.setrecursionlimit(sys.version_info >= (3, 14) ? 1000000 : 1000)\nC()^0\n",
            "  main.eml:6: in <module>\n    C()^0\n  main.eml:4: in __str__\n    return str(self)\n"
            "  [and so on, until the limit]\n",
        ),
    ],
    ids=["in-a-builtin", "through-a-builtin"],
)
def test_runaway_recursion_in_c_gives_the_same_text_on_every_run(workspace, source, calls):
    expected = f"Uncaught error (most recent call last):\n{calls}RecursionError: maximum recursion depth exceeded\n"
    assert workspace.both(source) == (1, expected)
