"""A file's text as written and as normalised, and the way back from an offset to a line and column."""

from __future__ import annotations

_SYMBOLS = {
    **dict(zip("⇒≥≤≠⟨⟩×−", ("=>", ">=", "<=", "!=", "<", ">", "*", "-"), strict=True)),
    **dict(zip("∈∧∨¬", (" in ", " and ", " or ", "not "), strict=True)),
    **dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True)),
}
_SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀ", "0123456789+-T", strict=True))


class Source:
    """Positions everywhere in the toolchain are offsets into `text`, the normalised form."""

    def __init__(self, written: str, path: str) -> None:
        self.path = path
        self.written = written.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.text = self.written
        self._origins: list[int] = []
        if not self.text.isascii() and any(symbol in self.text for symbol in (*_SYMBOLS, *_SUPERSCRIPTS)):
            self._normalise()

    def _normalise(self) -> None:
        pieces = []
        raised = False
        for offset, char in enumerate(self.written):
            if char in _SUPERSCRIPTS:
                piece = _SUPERSCRIPTS[char] if raised else "^" + _SUPERSCRIPTS[char]
            else:
                piece = _SYMBOLS.get(char, char)
            raised = char in _SUPERSCRIPTS
            pieces.append(piece)
            self._origins += [offset] * len(piece)
        self._origins.append(len(self.written))
        self.text = "".join(pieces)

    def _origin(self, pos: int) -> int:
        return self._origins[pos] if self._origins else pos

    def rewrote(self, start: int, end: int) -> bool:
        """Whether normalisation changed this stretch of the text."""
        return bool(self._origins) and self.text[start:end] != self.written[self._origin(start) : self._origin(end)]

    def locate(self, pos: int) -> tuple[int, int, str]:
        """The line and column, from 1, and that line as the author wrote it."""
        offset = self._origin(pos)
        start = self.written.rfind("\n", 0, offset) + 1
        end = self.written.find("\n", offset)
        line = self.written[start:end] if end >= 0 else self.written[start:]
        return self.written.count("\n", 0, start) + 1, offset - start + 1, line
