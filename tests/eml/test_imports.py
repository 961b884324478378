"""The toolchain's imports form no circle, counting those in functions and those for the type checker."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "harness/eml").rglob("*.py")
}


def imported_by(module):
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in FILES else node.module


def circle(group):
    """A circle among the groups into which this function sorts the modules, or None."""
    graph = {group(module): set() for module in FILES}
    for module in FILES:
        graph[group(module)] |= {group(other) for other in imported_by(module) if other in FILES} - {group(module)}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize("group", [str, lambda module: FILES[module].parent], ids=["modules", "packages"])
def test_there_is_no_import_circle(group):
    assert circle(group) is None


def test_a_circle_would_be_found():
    assert set(circle(lambda module: module == "harness.eml.emitter")) == {True, False}
