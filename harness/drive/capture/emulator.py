"""A terminal emulator. Only this module, `look.py` and `encoders.py` know pyghostty."""

import re
from typing import Any

from pyghostty import Terminal, ffi, lib
from pyghostty.core import init_sized, read_buf

from harness.drive.capture.frame import Cell, Frame
from harness.drive.capture.look import look_of

_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_ATTRIBUTES = ("bold", "faint", "italic", "blink", "inverse", "invisible", "strikethrough", "overline")
_UNDERLINES = ("", "underline", "double-underline", "curly-underline", "dotted-underline", "dashed-underline")
_APPLICATION_CURSOR_KEYS, _SYNCHRONISED_UPDATE = 1, 2026
CELL_WIDTH, CELL_HEIGHT = 8, 16
"""In pixels, for a program that asks."""
_PLAIN_CELLS_KEPT = 200
_HISTORY_ROWS, _CHUNK = 1 << 20, 1 << 12
_HIDES_HISTORY = re.compile(rb"(?=\x1b(?:c|\[\??0*3[\d;]*J|\[\?[\d;]*(?:1049|47)[\d;]*h))")
_MAY_END_IT = re.compile(rb"(?<=[cJh])")
_CLEAR_HISTORY = b"\x1b[3J"
_LINK = b"]8;"


def _colour(value: tuple[str, Any]) -> str:
    kind, number = value
    if kind == "rgb":
        return "#{:02x}{:02x}{:02x}".format(*number)
    if number < 8:
        return str(_COLOURS[number])
    return f"bright-{_COLOURS[number - 8]}" if number < 16 else str(number)


def _string(value: Any) -> bytes:
    return bytes(ffi.buffer(value.ptr, value.len)) if value.len else b""


def _link_target(reference: Any, host: str) -> str:
    """The target of a cell's link. One to a file on `host` loses the host's name."""
    length = ffi.new("size_t*")
    lib.ghostty_grid_ref_hyperlink_uri(reference, ffi.NULL, 0, length)
    buffer = ffi.new("uint8_t[]", length[0] + 1)
    lib.ghostty_grid_ref_hyperlink_uri(reference, buffer, len(buffer), length)
    target = bytes(ffi.buffer(buffer, length[0])).decode(errors="backslashreplace")
    here = f"file://{host}/"
    return "file:///" + target.removeprefix(here) if target.startswith(here) else target


class Emulator:
    def __init__(self, columns: int, rows: int, keeps_columns: bool = False, host: str = "") -> None:
        """`keeps_columns`: frames must tell in which column each character of a scrolled row stood."""
        # A program that asks for the default colours gets those of a dark terminal.
        self._terminal = Terminal(columns, rows, scrollback=_HISTORY_ROWS, fg=(255, 255, 255), bg=(0, 0, 0))
        self.handle = self._terminal._t[0]
        self._replies: list[bytes] = []
        self._terminal.on_reply(self._replies.append)
        self._keeps_columns = keeps_columns
        self._host = host
        self._may_have_links = False
        self._last_bytes = b""
        self.forget_happenings()
        self._history_taken = 0
        self._plain_cells: dict[int, Cell] = {}
        self._callbacks = {
            lib.GHOSTTY_TERMINAL_OPT_BELL: ffi.callback("GhosttyTerminalBellFn", self._ring),
            lib.GHOSTTY_TERMINAL_OPT_SIZE: ffi.callback("GhosttyTerminalSizeFn", self._tell_size),
            lib.GHOSTTY_TERMINAL_OPT_CLIPBOARD_WRITE: ffi.callback("GhosttyTerminalClipboardWriteFn", self._copy),
        }
        lib.ghostty_terminal_set(
            self.handle, lib.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES, ffi.new("size_t*", 1 << 30)
        )
        for option, callback in self._callbacks.items():
            lib.ghostty_terminal_set(self.handle, option, callback)

    def forget_happenings(self) -> None:
        """Begin anew to gather the scrolled rows, the bells and the writes to the clipboard."""
        self._scrolled: list[str] = []
        self._scrolled_cells: dict[int, list[Cell]] = {}
        self._bells = 0
        self._clipboard: list[tuple[str, str]] = []

    def _ring(self, *_: object) -> None:
        self._bells += 1

    def _copy(self, terminal: object, context: object, write: Any) -> None:
        place = "clipboard" if write.location == lib.GHOSTTY_CLIPBOARD_LOCATION_STANDARD else "selection"
        # A write with no content clears the clipboard.
        for data in [_string(write.contents[index].data) for index in range(write.contents_len)] or [b""]:
            self._clipboard.append((place, data.decode(errors="backslashreplace")))
        reply = init_sized("GhosttyClipboardWriteReply")
        reply.result = lib.GHOSTTY_CLIPBOARD_WRITE_RESULT_SUCCESS
        write.reply(write, reply)

    def _tell_size(self, terminal: object, context: object, size: Any) -> bool:
        size.columns, size.rows, size.cell_width, size.cell_height = *self.size, CELL_WIDTH, CELL_HEIGHT
        return True

    def feed(self, data: bytes) -> bytes:
        """Show the program's output, and give the answers to any queries in it."""
        recent = self._last_bytes + data
        self._may_have_links |= _LINK in recent
        self._last_bytes = recent[-len(_LINK) :]
        for part in _HIDES_HISTORY.split(data):
            # Rows that were taken may still be in the history. If this erases them, that must be seen before more come.
            for piece in _MAY_END_IT.split(part, maxsplit=1) if self._history_taken else [part]:
                for start in range(0, len(piece), _CHUNK):
                    self._terminal.feed(piece[start : start + _CHUNK])
                    self._take_history()
        return self._take_replies()

    def resize(self, columns: int, rows: int) -> bytes:
        self._terminal.resize(columns, rows, CELL_WIDTH, CELL_HEIGHT)
        self._take_history()
        return self._take_replies()

    def _take_history(self) -> None:
        """Move the rows that have scrolled away out of the emulator, before the program can erase or hide them."""
        if self.is_on_alternate_screen:
            return
        count = self._terminal.get("scrollback_rows", "size_t")
        if (new := count - self._history_taken) > 0:
            rows = self._text_between((0, self._history_taken), (self.size[0] - 1, count - 1), "history").split("\n")
            for index, row in enumerate(rows):
                y = self._history_taken + index
                has_link = self._may_have_links and self._row_has(lib.GHOSTTY_ROW_DATA_HYPERLINK, y, "history")
                if has_link or (self._keeps_columns and not row.isascii()):
                    self._scrolled_cells[len(self._scrolled) + index] = self._row(y, "history")
            self._scrolled += [row.rstrip(" ") for row in rows] + [""] * (new - len(rows))
        # In the middle of one of the program's sequences, ours would break it.
        if count and self._terminal.get("vt_ground", "bool"):
            self._terminal.feed(_CLEAR_HISTORY)
            count = 0
        self._history_taken = count

    def _text_between(self, start: tuple[int, int], end: tuple[int, int], area: str) -> str:
        selection, options = init_sized("GhosttySelection"), init_sized("GhosttyTerminalSelectionFormatOptions")
        selection.start, selection.end = (self._terminal.ref(*place, area)[0] for place in (start, end))
        options.emit, options.trim, options.selection = lib.GHOSTTY_FORMATTER_FORMAT_PLAIN, True, selection
        return str(
            read_buf(lambda *buffer: lib.ghostty_terminal_selection_format_buf(self.handle, options[0], *buffer))
        )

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
    def is_on_alternate_screen(self) -> bool:
        return bool(self._terminal.get("active_screen", "int"))

    @property
    def kitty_flags(self) -> int:
        return int(self._terminal.get("kitty_keyboard_flags", "uint8_t"))

    @property
    def tracks_mouse(self) -> bool:
        return bool(self._terminal.get("mouse_tracking", "bool"))

    def mode(self, number: int) -> bool:
        return bool(self._terminal.mode(number))

    @property
    def application_keys(self) -> bool:
        return bool(self._terminal.mode(_APPLICATION_CURSOR_KEYS))

    @property
    def is_drawing(self) -> bool:
        return bool(self._terminal.mode(_SYNCHRONISED_UPDATE))

    def frame(self) -> Frame:
        rows = list(map(self._row, range(self.size[1])))
        x, y = self._terminal.cursor
        rows[y][x] = rows[y][x]._replace(has_cursor=True)
        return Frame(
            rows,
            self.size,
            shows_cursor=self._terminal.get("cursor_visible", "bool"),
            wrapped={y for y in range(len(rows)) if self._row_has(lib.GHOSTTY_ROW_DATA_WRAP, y)},
            scrolled=self._scrolled,
            title=_string(self._terminal.get("title", "GhosttyString")).decode(errors="replace"),
            bells=self._bells,
            scrolled_cells=self._scrolled_cells,
            clipboard=self._clipboard,
            look=look_of(self._terminal),
        )

    def _row_has(self, flag: int, y: int, area: str = "active") -> bool:
        row, is_set = ffi.new("GhosttyRow*"), ffi.new("bool*")
        lib.ghostty_grid_ref_row(self._terminal.ref(0, y, area), row)
        lib.ghostty_row_get(row[0], flag, is_set)
        return bool(is_set[0])

    @property
    def cursor_row(self) -> int:
        return int(self._terminal.cursor[1])

    def text(self) -> str:
        return str(self._terminal.text())

    def _row(self, y: int, area: str = "active") -> list[Cell]:
        reference, columns = self._terminal.ref(0, y, area), range(self.size[0])
        packed, read = ffi.new("GhosttyCell*"), lib.ghostty_grid_ref_cell
        # A style's number holds only within a part of the screen, and only for now. A cell with no style is for good.
        known = self._plain_cells.copy()
        cells = []
        for x in columns:
            reference.x = x
            read(reference, packed)
            cell = known.get(packed[0])
            if cell is None:
                cell = self._cell(reference, packed[0], x, y, area)
                # Combining marks and links are kept outside the packed value.
                if len(cell.text) <= 1 and not cell.link:
                    known[packed[0]] = cell
                    if not cell.style and len(self._plain_cells) < _PLAIN_CELLS_KEPT:
                        self._plain_cells[packed[0]] = cell
            cells.append(cell)
        return cells

    def _cell(self, reference: Any, packed: int, x: int, y: int, area: str) -> Cell:
        def field(name: str, kind: str) -> Any:
            value = ffi.new(f"{kind}*")
            lib.ghostty_cell_get(packed, getattr(lib, f"GHOSTTY_CELL_DATA_{name}"), value)
            return value[0]

        style = self._terminal.style(x, y, area)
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
        link = _link_target(reference, self._host) if field("HAS_HYPERLINK", "bool") else ""
        return Cell("" if tail else text, " ".join(filter(None, words)), link=link)
