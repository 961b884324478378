"""For `harness run --coverage`: closures that log their line when it is first reached, so that a kill loses nothing."""

from __future__ import annotations

import os

# Bound now, since the program may replace them.
from os import close, write
from os import open as open_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.eml.interpreter.closure_types import Code, Frame
    from harness.eml.syntax.source import Source

_APPEND = os.O_WRONLY | os.O_APPEND


class Probes:
    """Those of one module. A record of the log is a line's number or `loaded`, a space, the real path and a NUL."""

    def __init__(self, source: Source, log_path: str) -> None:
        self._source, self._log_path = source, log_path
        self._path = os.fsencode(os.path.realpath(source.path))
        self._log(b"loaded")

    def at(self, pos: int) -> Code:
        """It gives None, so it can stand in a block as a statement does."""
        is_logged = False

        def probe(f: Frame) -> None:
            nonlocal is_logged
            if not is_logged:
                is_logged = True
                self._log(b"%d" % self._source.locate(pos)[0])

        return probe

    def before(self, code: Code, pos: int) -> Code:
        probe = self.at(pos)
        return lambda f: probe(f) or code(f)

    def _log(self, what: bytes) -> None:
        # The file is not kept open, since the program would see its descriptor.
        try:
            log = open_file(self._log_path, _APPEND)
            try:
                write(log, b"%s %s\0" % (what, self._path))
            finally:
                close(log)
        except OSError:
            return
