"""Finds a menu in what a program shows: one with a cursor, or one whose items have numbers or letters."""

import re
from typing import NamedTuple

from harness.model.screens import Picture

_EDGE = " │┃║|"
_POINTER = re.compile(rf"[{_EDGE}]*(?P<mark>[-=]?>|[❯»›→➜➤▶▸►]) *(?=[^\s>])")
_DOT = re.compile(rf"[{_EDGE}]*(?P<mark>[●◉*]|\([*•●xX]\)) +(?=\S)")
_EMPTY_DOTS = ("", "○", "◯", "( )")
_BOX = re.compile(r"(?:\[.\]|\(.\)|[○●◯◉◻◼☐☑☒⬡⬢✓✔•]) +")
_ORDINAL = re.compile(r"[0-9]+[.)] +")
_LABEL = re.compile(
    r"(?:^[ \t]*|(?<=[ \t(]))(?:\[(\w{1,3})\]|\((\w{1,3})\)|([0-9]{1,3}|[A-Za-z])(?:\)|[.:](?= )| *=| +- ))[ \t]*"
)
_BARE_LABEL = re.compile(r"[ \t]*([0-9]{1,3})[ \t]+(?=[^\W\d])")


class CursorMenu(NamedTuple):
    items: tuple[str, ...]
    at: int
    """The index of the item that the cursor is on."""
    has_boxes: bool
    """Items are ticked, and Enter takes those with a tick."""


def cursor_menu(picture: Picture) -> CursorMenu | None:
    """The lowest menu that has a pointer, or else a filled dot, or else a highlighted row."""
    rows = picture.rows
    for pattern, blanks in ((_POINTER, ("",)), (_DOT, _EMPTY_DOTS)):
        for row in reversed(range(len(rows))):
            if (found := pattern.match(rows[row])) and (menu := _around(rows, row, found.end(), blanks)):
                return menu
    lit = [area for area in picture.styles if area.top == area.bottom <= len(rows) and _is_lit(area.style)]
    menus = set()
    for area in lit:
        text = rows[area.top - 1][area.left - 1 : area.right]
        if text.strip():
            menus.add(_around(rows, area.top - 1, area.left - 1 + len(text) - len(text.lstrip()), ("",)))
    menus.discard(None)
    return menus.pop() if len(menus) == 1 else None


def _is_lit(style: str) -> bool:
    return "inverse" in style or "bg=" in style


def _around(rows: tuple[str, ...], row: int, column: int, blanks: tuple[str, ...]) -> CursorMenu | None:
    """The rows next to the cursor's whose text starts in the same column, with one of `blanks` before it."""

    def is_item(index: int) -> bool:
        if not 0 <= index < len(rows):
            return False
        before, text = rows[index][:column], rows[index][column:].rstrip(_EDGE)
        return before.strip(_EDGE) in blanks and text[:1].strip() != "" and not text.endswith((":", "?"))

    first = last = row
    while is_item(first - 1):
        first -= 1
    while is_item(last + 1):
        last += 1
    if first == last:
        return None
    texts = [one[column:].rstrip(_EDGE) for one in rows[first : last + 1]]
    has_boxes = all(_BOX.match(text) for text in texts)
    return CursorMenu(tuple(_without(_ORDINAL, _without(_BOX, text)) for text in texts), row - first, has_boxes)


def _without(start: re.Pattern[str], text: str) -> str:
    found = start.match(text)
    return text[found.end() :] if found else text


def labelled_menu(picture: Picture) -> dict[str, str]:
    """Each label of the last such menu, with its item. A label that comes again starts another menu."""
    menu: dict[str, str] = {}
    for row in picture.rows:
        text = row.strip(_EDGE)
        labels = list(_LABEL.finditer(text))
        if not labels and (bare := _BARE_LABEL.match(text)):
            labels = [bare]
        for index, found in enumerate(labels, 1):
            end = labels[index].start() if index < len(labels) else len(text)
            label = next(filter(None, found.groups()))
            if label in menu:
                menu = {}
            menu[label] = re.sub(r",? or$", "", text[found.end() : end].strip(" \t,;:?.()>"))
    return menu if len(menu) > 1 else {}
