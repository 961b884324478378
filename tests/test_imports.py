"""The package's imports form no circle, counting those in functions and those for the type checker."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "harness").rglob("*.py")
}


def imported_by(module):
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            # A shim runs inside the program, under another name than it has here.
            assert node.level == 0 or ".shims." in module, f"{module} has a relative import"
            home = ".".join(FILES[module].parent.relative_to(ROOT).parts)
            source = resolve_name("." * node.level + (node.module or ""), home)
            for alias in node.names:
                inner = f"{source}.{alias.name}"
                yield inner if inner in FILES else source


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


def package(module):
    """A module at the top, such as `harness.files`, is a layer of its own."""
    folder = FILES[module].parent
    return module if folder == ROOT / "harness" else folder


@pytest.mark.parametrize("group", [str, package], ids=["modules", "packages"])
def test_there_is_no_import_circle(group):
    assert circle(group) is None


def test_a_circle_would_be_found():
    assert set(circle(lambda module: module == "harness.eml.emitter")) == {True, False}
