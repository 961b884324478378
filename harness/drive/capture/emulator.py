"""A terminal emulator. Only this module, `look.py` and `encoders.py` know pyghostty."""

import re
from typing import Any

from pyghostty import Terminal, ffi, lib
from pyghostty.core import check, init_sized, read_buf

from harness.drive.capture.frame import Cell, Frame
from harness.drive.capture.look import look_of
from harness.model.escapes import CELL_HEIGHT, CELL_WIDTH

_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_ATTRIBUTES = ("bold", "faint", "italic", "blink", "inverse", "invisible", "strikethrough", "overline")
_UNDERLINES = ("", "underline", "double-underline", "curly-underline", "dotted-underline", "dashed-underline")
_APPLICATION_CURSOR_KEYS, _SYNCHRONISED_UPDATE = 1, 2026
_PLAIN_CELLS_KEPT = 200
_HISTORY_ROWS, _CHUNK = 1 << 20, 1 << 12
_HIDES_HISTORY = re.compile(rb"(?=\x1b(?:c|\[\??0*3[\d;]*J|\[\?[\d;]*(?:1049|47)[\d;]*h))")
_MAY_END_IT = re.compile(rb"(?<=[cJh])")
_CLEAR_HISTORY = b"\x1b[3J"
_LINK = b"]8;"


def _colour(colour: Any) -> str:
    """Empty for the terminal's default."""
    if colour.tag == lib.GHOSTTY_STYLE_COLOR_RGB:
        rgb = colour.value.rgb
        return f"#{rgb.r:02x}{rgb.g:02x}{rgb.b:02x}"
    return _palette_colour(colour.value.palette) if colour.tag == lib.GHOSTTY_STYLE_COLOR_PALETTE else ""


def _palette_colour(number: int) -> str:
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


def _row_has(reference: Any, flag: int) -> bool:
    row, is_set = ffi.new("GhosttyRow*"), ffi.new("bool*")
    lib.ghostty_grid_ref_row(reference, row)
    lib.ghostty_row_get(row[0], flag, is_set)
    return bool(is_set[0])


def _field(packed: int, key: int, pointer_type: str) -> Any:
    value = ffi.new(pointer_type)
    lib.ghostty_cell_get(packed, key, value)
    return value[0]


def _text(reference: Any, packed: int, content: int) -> str:
    if _field(packed, lib.GHOSTTY_CELL_DATA_WIDE, "int*") == lib.GHOSTTY_CELL_WIDE_SPACER_TAIL:
        return ""
    if content != lib.GHOSTTY_CELL_CONTENT_CODEPOINT_GRAPHEME:
        return chr(_field(packed, lib.GHOSTTY_CELL_DATA_CODEPOINT, "uint32_t*") or ord(" "))
    count = ffi.new("size_t*")
    lib.ghostty_grid_ref_graphemes(reference, ffi.NULL, 0, count)
    points = ffi.new("uint32_t[]", count[0] + 1)
    lib.ghostty_grid_ref_graphemes(reference, points, len(points), count)
    return "".join(map(chr, points[0 : count[0]])) or " "


def _erased_background(packed: int, content: int) -> str:
    """An erased cell holds its background colour in place of a character."""
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_PALETTE:
        return _palette_colour(_field(packed, lib.GHOSTTY_CELL_DATA_COLOR_PALETTE, "uint8_t*"))
    if content == lib.GHOSTTY_CELL_CONTENT_BG_COLOR_RGB:
        rgb: int = _field(packed, lib.GHOSTTY_CELL_DATA_COLOR_RGB, "uint32_t*")
        return "#" + rgb.to_bytes(4, "little")[:3].hex()
    return ""


def _style_name(style: Any, background: str) -> str:
    words = [name for name in _ATTRIBUTES if getattr(style, name)] + [_UNDERLINES[style.underline]]
    colours = {
        "fg": _colour(style.fg_color),
        "bg": background or _colour(style.bg_color),
        "ul": _colour(style.underline_color),
    }
    words += [f"{name}={colour}" for name, colour in colours.items() if colour]
    return " ".join(filter(None, words))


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
        self.is_drawing = False
        """The program has begun a synchronised update, and not ended it."""
        self.forget_happenings()
        self._history_taken = 0
        self._plain_cells: dict[int, Cell] = {}
        self._style = init_sized("GhosttyStyle")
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
        self.is_drawing = self.mode(_SYNCHRONISED_UPDATE)
        return self._take_replies()

    def resize(self, columns: int, rows: int) -> bytes:
        self._terminal.resize(columns, rows, CELL_WIDTH, CELL_HEIGHT)
        self._take_history()
        self.is_drawing = self.mode(_SYNCHRONISED_UPDATE)
        return self._take_replies()

    def _take_history(self) -> None:
        """Move the rows that have scrolled away out of the emulator, before the program can erase or hide them."""
        if self.is_on_alternate_screen:
            return
        count = self._terminal.get("scrollback_rows", "size_t")
        if (new := count - self._history_taken) > 0:
            rows = self._text_between((0, self._history_taken), (self.size[0] - 1, count - 1), "history").split("\n")
            for index, row in enumerate(rows):
                needs_columns = self._keeps_columns and not row.isascii()
                if needs_columns or self._may_have_links:
                    reference = self._terminal.ref(0, self._history_taken + index, "history")
                    if needs_columns or _row_has(reference, lib.GHOSTTY_ROW_DATA_HYPERLINK):
                        cells = self._row(reference, self.size[0], self._plain_cells.copy())
                        self._scrolled_cells[len(self._scrolled) + index] = cells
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

    def frame(self) -> Frame:
        columns, height = self.size
        references = [self._terminal.ref(0, y) for y in range(height)]
        # A style's number holds only within one page of the emulator's memory, and only for now.
        known = {page: self._plain_cells.copy() for page in {reference.node for reference in references}}
        rows = [self._row(reference, columns, known[reference.node]) for reference in references]
        x, y = self._terminal.cursor
        rows[y][x] = rows[y][x]._replace(has_cursor=True)
        return Frame(
            rows,
            (columns, height),
            shows_cursor=self._terminal.get("cursor_visible", "bool"),
            wrapped={y for y, reference in enumerate(references) if _row_has(reference, lib.GHOSTTY_ROW_DATA_WRAP)},
            scrolled=self._scrolled,
            title=_string(self._terminal.get("title", "GhosttyString")).decode(errors="replace"),
            bells=self._bells,
            scrolled_cells=self._scrolled_cells,
            clipboard=self._clipboard,
            look=look_of(self._terminal),
        )

    @property
    def cursor_row(self) -> int:
        return int(self._terminal.cursor[1])

    def text(self) -> str:
        return str(self._terminal.text())

    def _row(self, reference: Any, columns: int, known: dict[int, Cell]) -> list[Cell]:
        """The cells of the reference's row. `known` has cells by their packed value, and gains the new ones."""
        packed, read = ffi.new("GhosttyCell*"), lib.ghostty_grid_ref_cell
        cells = []
        for x in range(columns):
            reference.x = x
            read(reference, packed)
            cell = known.get(packed[0])
            if cell is None:
                cell = self._cell(reference, packed[0])
                # Combining marks and links are kept outside the packed value.
                if len(cell.text) <= 1 and not cell.link:
                    known[packed[0]] = cell
                    # A cell with no style is known for good.
                    if not cell.style and len(self._plain_cells) < _PLAIN_CELLS_KEPT:
                        self._plain_cells[packed[0]] = cell
            cells.append(cell)
        return cells

    def _cell(self, reference: Any, packed: int) -> Cell:
        content = _field(packed, lib.GHOSTTY_CELL_DATA_CONTENT_TAG, "int*")
        check(lib.ghostty_grid_ref_style(reference, self._style), "style")
        has_link = _field(packed, lib.GHOSTTY_CELL_DATA_HAS_HYPERLINK, "bool*")
        return Cell(
            _text(reference, packed, content),
            _style_name(self._style, _erased_background(packed, content)),
            link=_link_target(reference, self._host) if has_link else "",
        )
