"""What the rest of the harness may use of the EML toolchain."""

from harness.eml.emitter import Projection
from harness.eml.syntax import tree
from harness.eml.syntax.diagnostics import EmlError
from harness.eml.syntax.frontend import accepted, read
from harness.eml.syntax.resolver import NOT_PYTHON
from harness.eml.syntax.source import Source

__all__ = ["EmlError", "statement_lines", "transpile"]


def transpile(source: str, filename: str) -> str:
    """The projection of one module. Raises `EmlError`, with diagnostics that name `filename`."""
    return Projection(accepted(Source(source, filename), tolerated=NOT_PYTHON)).text


def statement_lines(path: str) -> list[int]:
    """In order, the lines at which the interpreter has a probe: statements, `elif` and `except`. Raises `EmlError`."""
    module = accepted(read(path))
    places = []
    for node in tree.statements_in(module.body, nested_scopes=True):
        places.append(node.pos)
        places += [branch.pos for branch in node.branches] if isinstance(node, tree.If) else []
        places += [handler.pos for handler in node.handlers] if isinstance(node, tree.Try) else []
    return sorted({module.source.locate(pos)[0] for pos in places})
