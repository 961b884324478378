"""A terminal emulator. This is the only module that knows pyghostty."""

from typing import Any

from pyghostty import Terminal, ffi, lib

from harness.drive.capture.frame import Cell, Frame

_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_ATTRIBUTES = ("bold", "faint", "italic", "blink", "inverse", "invisible", "strikethrough", "overline")
_UNDERLINES = ("", "underline", "double-underline", "curly-underline", "dotted-underline", "dashed-underline")
_APPLICATION_CURSOR_KEYS, _SYNCHRONISED_UPDATE = 1, 2026


def _colour(value: tuple[str, Any]) -> str:
    kind, number = value
    if kind == "rgb":
        return "#{:02x}{:02x}{:02x}".format(*number)
    return f"{'bright-' * (number > 7)}{_COLOURS[number % 8]}" if number < 16 else str(number)


class Emulator:
    def __init__(self, columns: int, rows: int) -> None:
        # A program that asks for the default colours gets those of a dark terminal.
        self._terminal = Terminal(columns, rows, scrollback=0, fg=(255, 255, 255), bg=(0, 0, 0))
        self._replies: list[bytes] = []
        self._terminal.on_reply(self._replies.append)

    def feed(self, data: bytes) -> bytes:
        """Show the program's output, and give the answers to any queries in it."""
        self._terminal.feed(data)
        return self._take_replies()

    def resize(self, columns: int, rows: int) -> bytes:
        self._terminal.resize(columns, rows)
        return self._take_replies()

    def _take_replies(self) -> bytes:
        replies = b"".join(self._replies)
        self._replies.clear()
        return replies

    def close(self) -> None:
        self._terminal.close()

    @property
    def size(self) -> tuple[int, int]:
        columns, rows = self._terminal.size
        return columns, rows

    @property
    def cursor(self) -> tuple[int, int] | None:
        """Its row and column from 1, or None while it is hidden."""
        column, row = self._terminal.cursor
        return (row + 1, column + 1) if self._terminal.get("cursor_visible", "bool") else None

    @property
    def application_keys(self) -> bool:
        return bool(self._terminal.mode(_APPLICATION_CURSOR_KEYS))

    @property
    def is_drawing(self) -> bool:
        return bool(self._terminal.mode(_SYNCHRONISED_UPDATE))

    def frame(self) -> Frame:
        return Frame(list(map(self._row, range(self.size[1]))), self.size, self.cursor)

    def text(self) -> str:
        return str(self._terminal.text())

    def _row(self, y: int) -> list[Cell]:
        reference = self._terminal.ref(0, y)
        packed = ffi.new("GhosttyCell*")
        known: dict[int, Cell] = {}
        cells = []
        for x in range(self.size[0]):
            reference.x = x
            lib.ghostty_grid_ref_cell(reference, packed)
            cell = known.get(packed[0])
            if cell is None:
                cell = self._cell(reference, packed[0], x, y)
                # Combining marks are kept outside the packed value.
                if len(cell.text) <= 1:
                    known[packed[0]] = cell
            cells.append(cell)
        return cells

    def _cell(self, reference: Any, packed: int, x: int, y: int) -> Cell:
        def field(name: str, kind: str) -> Any:
            value = ffi.new(f"{kind}*")
            lib.ghostty_cell_get(packed, getattr(lib, f"GHOSTTY_CELL_DATA_{name}"), value)
            return value[0]

        style = self._terminal.style(x, y)
        content = field("CONTENT_TAG", "int")
        # An erased cell holds its background colour in place of a character.
        if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
            style["bg"] = "palette", field("COLOR_PALETTE", "uint8_t")
        elif content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
            style["bg"] = "rgb", tuple(field("COLOR_RGB", "uint32_t").to_bytes(4, "little")[:3])
        words = [name for name in _ATTRIBUTES if style[name]] + [_UNDERLINES[style["underline"]]]
        colours = {"fg": style["fg"], "bg": style["bg"], "ul": style["underline_color"]}
        words += [f"{name}={_colour(value)}" for name, value in colours.items() if value]
        count = ffi.new("size_t*")
        lib.ghostty_grid_ref_graphemes(reference, ffi.NULL, 0, count)
        points = ffi.new("uint32_t[]", count[0] + 1)
        lib.ghostty_grid_ref_graphemes(reference, points, len(points), count)
        text = "".join(map(chr, points[0 : count[0]])) or " "
        tail = field("WIDE", "int") == lib.GHOSTTY_CELL_WIDE_SPACER_TAIL
        return Cell("" if tail else text, " ".join(filter(None, words)))
