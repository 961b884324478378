"""Both back ends against plain CPython on the projected files."""

import random
import re
import sys
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.eml"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program_behaves_as_under_cpython(workspace, path):
    result = workspace.both(path.read_text(encoding="utf-8"))
    assert result.status == 0, result.screen
    assert result == workspace.cpython()


def test_grouping_survives_both_ways(workspace):
    source = "[2 * (7 % 4), (-3)^2, (1 == 2) == False, 0.1 + (0.2 + 0.3), (not 1) in [0, 1], (5).bit_length()]^0"
    assert workspace.both(source) == (0, "[6, 9, True, 0.6, True, 3]\n")


def test_a_format_reads_its_items_when_cpython_does(workspace):
    source = '[1, 2, 3] => xs\n("%s %s" % (xs, xs.pop()))^0\n(("%s" + " %s") % (xs, xs.pop()))^0\n'
    joined = "[1] 2" if sys.version_info >= (3, 14) else "[1, 2] 2"
    assert workspace.both(source) == (0, f"[1, 2, 3] 3\n{joined}\n")


@pytest.mark.parametrize(
    "item",
    [
        *("N", "N * 2 - 1", "(N, N)", "'kN'", "'k' + 'N'", "not N", "__debug__", "'N.' % ()", "'%s' % (N,)"),
        *("(N, N, N)[1:]", "(N, N)[-1:]", "((N, 2, 3, 4, 5),) * 250"),
    ],
)
def test_a_set_of_constants_has_cpythons_order(workspace, item):
    numbers = random.Random(item)
    lines = []
    for length in (2, 3, 4, 5, 6, 9, 19, 30, 31, 40) * 3:
        items = ", ".join(numbers.choice([item, "N"]) for _ in range(length))
        display = "{" + re.sub("N", lambda _: str(numbers.randrange(200)), items) + "}"
        lines += [f"[hash(x) for x in list({display})]^0", f"[hash(x) for x in {display}]^0"]
    result = workspace.both("\n".join(lines))
    assert result.status == 0, result.screen
    assert result == workspace.cpython()


def test_matrices(workspace):
    pytest.importorskip("numpy")
    result = workspace.both("<M>([[1, 2], [3, 4]]) => m\n(m^T * 2).tolist()^0\n(m / 0)[0][0]^0\n")
    warning = "main.eml:3: RuntimeWarning: divide by zero encountered in divide\n  (m / 0)[0][0]^0\n"
    assert result == (0, f"[[2, 6], [4, 8]]\n{warning}inf\n")


def test_siblings_import_as_python_modules_do(workspace):
    main = """
__name__^0
if __name__ == "__main__":
    import first
    import first
    [first.VALUE, first.Thing, first.second.peek()]^0
    for attempt in [1:2]:
        try:
            import broken
        except ZeroDivisionError:
            "failed"^0
    import main
"""
    first = "__name__^0\nimport second\n1 => VALUE\nclass Thing:\n    1 => x\n"
    second = """
import first
def peek():
    return first.VALUE
try:
    peek()
except AttributeError as e:
    ("circular import" in str(e) or "consider renaming" in str(e))^0
"""
    result = workspace.both(main, first=first, second=second, broken='"loading"^0\n1 / 0\n')
    assert {path.suffix for path in workspace.folder.iterdir()} == {".eml"}
    assert result == workspace.cpython()
    assert (
        result.screen == "__main__\nfirst\nTrue\n[1, <class 'first.Thing'>, 1]\n" + "loading\nfailed\n" * 2 + "main\n"
    )


def test_a_sibling_shadows_a_standard_module_for_the_program_alone(workspace):
    main = "import random\nimport types\nimport inspect\nimport sys\nimport tempfile\n"
    main += "[random.OURS, types.OURS, inspect.OURS, hasattr(sys, 'OURS'), hasattr(tempfile._Random, 'seed')]^0\n"
    siblings = dict.fromkeys(("random", "types", "inspect", "sys"), "1 => OURS\n")
    assert workspace.both(main, **siblings) == (0, "[1, 1, 1, False, True]\n")


def test_input_and_arguments(workspace):
    workspace.write(main='import sys\n[input("name> "), sys.argv]^0\n')
    for flags in ([], ["--python"]):
        result = workspace.eml("run", *flags, "main.eml", "-x", "y", stdin="Ada\n")
        assert result == (0, "name> ['Ada', ['main.eml', '-x', 'y']]\n")


def test_programs_at_the_nesting_limits_run(workspace):
    blocks = "".join(" " * depth + "if True:\n" for depth in range(99)) + " " * 99 + "1^0\n"
    chain = "990 => n\nif n == 0:\n 0^0\n" + "".join(f"elif n == {n}:\n {n}^0\n" for n in range(1, 991))
    source = f"{blocks}len({'[' * 99}{']' * 99})^0\n{' + '.join('1' * 999)}^0\n{'not ' * 990}1^0\n{chain}"
    assert workspace.both(source) == (0, "1\n1\n999\nTrue\n990\n")


def test_the_interpreter_loads_no_emitter_and_compiles_nothing(workspace):
    workspace.write(
        main="import sys\nimport other\n[m for m in sys.modules if 'emitter' in m]^0\n", other="1 => marker"
    )
    watcher = """
import sys
from harness.eml.cli import main
sys.addaudithook(lambda event, args: event == "compile" and "marker" in str(args[0]) and print("compiled"))
main(sys.argv[1:])
"""
    assert workspace.launch(sys.executable, "-c", watcher, "run", "main.eml").screen == "[]\n"
    assert "compiled" in workspace.launch(sys.executable, "-c", watcher, "run", "--python", "main.eml").screen


def test_running_loads_no_slow_module(workspace):
    workspace.write(main="import sys\nsorted(set(sys.modules).intersection(sys.argv))^0\n")
    slow = ("re", "typing", "dataclasses", "argparse", "pathlib", "json", "enum")
    assert workspace.launch(sys.executable, "-S", "-m", "harness.eml", "run", "main.eml", *slow) == (0, "[]\n")


def test_deep_recursion_with_many_arguments_spares_the_c_stack(workspace):
    source = """
import sys
sys.setrecursionlimit(60000)
def f(n, a, b, c, d, e, g):
    return n ? 1 + f(n - 1, a, b, c, d, e, g) : 0
class C:
    def wide(self, n, a, b, c, d, e, g):
        return n ? 1 + self.wide(n - 1, a, b, c, d, e, g) : 0
    def write(self, n, a):
        return n ? 1 + self.write(n - 1, a) : 0
[f(50000, 0, 0, 0, 0, 0, 0), C().wide(50000, 0, 0, 0, 0, 0, 0), C().write(50000, 0)]^0
"""
    assert workspace.both(source) == (0, "[50000, 50000, 50000]\n")


def test_a_program_may_hide_every_builtin(workspace):
    source = """
import asyncio
import builtins
def wide(a, b, c, d, e, g, h):
    return h
async def one(a):
    return a
dict.fromkeys([name for name in dir(builtins) if name.islower() and name[0] != "_" and name != "print"]) => hidden
globals().update(hidden)
[wide(1, 2, 3, 4, 5, 6, 7), asyncio.run(one(1)), "%s" % (2,)]^0
"""
    assert workspace.both(source) == (0, "[7, 1, '2']\n")
