"""What the rest of the harness may use of the EML toolchain."""

from harness.eml.emitter import Projection
from harness.eml.syntax.diagnostics import EmlError
from harness.eml.syntax.frontend import accepted
from harness.eml.syntax.resolver import NOT_PYTHON
from harness.eml.syntax.source import Source

__all__ = ["EmlError", "transpile"]


def transpile(source: str, filename: str) -> str:
    """The projection of one module. Raises `EmlError`, with diagnostics that name `filename`."""
    return Projection(accepted(Source(source, filename), tolerated=NOT_PYTHON)).text
