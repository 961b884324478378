"""Sees that the same keys now choose another item of a menu, and finds the keys that reach the old one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from harness.compare.menu_items import CursorMenu, cursor_menu, labelled_menu
from harness.compare.prompts import Prompt
from harness.model.screens import Picture
from harness.model.steps import Key, Line, Step, Text, Type
from harness.model.text import quoted

_DIRECTIONS = {Key("down"): 1, Key("up"): -1, Text("j"): 1, Text("k"): -1, Key("ctrl-n"): 1, Key("ctrl-p"): -1}


class Rechoice(NamedTuple):
    old_item: str
    new_item: str
    """Empty if the keys lead off the menu."""
    steps: tuple[Step, ...] | None
    """All the steps of the page, so changed that they reach the old item. None if no keys are known to."""

    @property
    def phrase(self) -> str:
        now = f"now chooses {quoted(self.new_item)}" if self.new_item else "no longer does"
        return f"used to choose {quoted(self.old_item)}, and {now}"


class MenuMemory:
    """Gives what is in sight at each prompt in turn. A question that is repeated without its menu still has that."""

    def __init__(self) -> None:
        self._menus: dict[str, Picture] = {}

    def at(self, prompt: Prompt) -> Picture:
        picture = Picture(tuple(prompt.shown.split("\n")), prompt.styles)
        # A prompt with no words may stand for any question.
        if any(map(str.isalpha, prompt.key)) and labelled_menu(picture):
            self._menus[prompt.key] = picture
        return self._menus.get(prompt.key, picture)


def in_sight(prompts: Sequence[Prompt]) -> list[Picture]:
    return list(map(MenuMemory().at, prompts))


def rechosen(old: Sequence[Picture], new: Picture, steps: Sequence[Step]) -> Rechoice | None:
    """What the steps of one page choose now, if that is another item. An item with a new name is the same item.

    `old` is what the golden showed before each step, and `new` is the page as it opens now.
    """
    return _by_label(old, new, steps) or _by_cursor(old, new, steps)


def chosen(picture: Picture, step: Step) -> str | None:
    """The item that a step chooses or ticks, given what is shown before it."""
    labelled = labelled_menu(picture)
    if label := _label(labelled, step):
        return labelled[label]
    menu = cursor_menu(picture)
    return menu.items[menu.at] if menu and _picks(step, menu) else None


def _is_same_menu(old: Collection[str], new: Collection[str]) -> bool:
    """Whether the items differ little. Those of a list of data, such as a hand of cards, differ more."""
    was, now = set(old), set(new)
    if len(was) < len(old) or len(now) < len(new):
        return False
    return len(was & now) >= 2 and (len(was - now) <= 1 or now <= was)


def _is_other(old_item: str, new_item: str, old: Collection[str], new: Collection[str]) -> bool:
    """Whether two items are known to be two, and not one with a new name."""
    return old_item != new_item and (old_item in new or new_item in old)


def _label(menu: dict[str, str], step: Step) -> str | None:
    if not isinstance(step, Line | Text | Type) or step.times != 1:
        return None
    typed = step.text.strip()
    return next((one for one in (typed, typed.upper(), typed.lower()) if one in menu), None)


def _by_label(old_pictures: Sequence[Picture], new_picture: Picture, steps: Sequence[Step]) -> Rechoice | None:
    old, new = labelled_menu(old_pictures[0]), labelled_menu(new_picture)
    if old == new or not _is_same_menu(old.values(), new.values()):
        return None
    labels = {item: label for label, item in new.items()}
    first: tuple[str, str] | None = None
    mended = list(steps)
    for index, step in enumerate(steps):
        label = _label(old, step)
        if label is None or labelled_menu(old_pictures[index]) != old:
            continue
        old_item, new_item = old[label], new.get(_label(new, step) or "", "")
        if not _is_other(old_item, new_item, old.values(), new.values()):
            continue
        if old_item not in labels:
            return Rechoice(old_item, new_item, None)
        first = first or (old_item, new_item)
        typed, wanted = step.text.strip(), labels[old_item]
        if typed != label:
            wanted = wanted.lower() if typed.islower() else wanted.upper()
        mended[index] = step.with_value(step.text.replace(typed, wanted))
    return Rechoice(*first, tuple(mended)) if first else None


def _distance(step: Step) -> int:
    """How many items the step moves a cursor down by."""
    if isinstance(step, Text | Type) and len(set(step.text)) == 1:
        return _DIRECTIONS.get(Text(step.text[0]), 0) * len(step.text) * step.times
    return _DIRECTIONS.get(Key(step.value), 0) * step.times if isinstance(step, Key) else 0


def _picks(step: Step, menu: CursorMenu) -> bool:
    if step in (Key("space"), Text(" ")):
        return True
    return not menu.has_boxes and step in (Key("enter"), Line(""), Text("\r"), Text("\n"))


def _moves(distance: int, like: Sequence[Step]) -> list[Step]:
    """Steps that move a cursor down by so many items: j and k if the case uses those, or else arrows."""
    if not distance:
        return []
    if any(isinstance(step, Text | Type) and _distance(step) for step in like):
        return [Text("j" if distance > 0 else "k", abs(distance))]
    return [Key("down" if distance > 0 else "up", abs(distance))]


def _landings(menu: CursorMenu, moves: Sequence[Step]) -> tuple[int, int]:
    """Where the moves leave the cursor if it stops at the menu's ends, and where if it goes round."""
    stopping = menu.at
    for move in moves:
        stopping = min(max(stopping + _distance(move), 0), len(menu.items) - 1)
    return stopping, (menu.at + sum(map(_distance, moves))) % len(menu.items)


def _reached(start: CursorMenu, end: CursorMenu, new: CursorMenu, moves: Sequence[Step]) -> set[str]:
    """The items of the new menu that the moves may reach, given that they led from `start` to `end`."""
    both = zip(_landings(start, moves), _landings(new, moves), strict=True)
    return {new.items[now] for was, now in both if was == end.at}


def _by_cursor(old: Sequence[Picture], new_picture: Picture, steps: Sequence[Step]) -> Rechoice | None:
    opening, new = cursor_menu(old[0]), cursor_menu(new_picture)
    if not opening or not new or opening == new or not _is_same_menu(opening.items, new.items):
        return None
    if opening.items == new.items and not any(map(_distance, steps)):
        # The case takes the default, whichever that is.
        return None
    first: tuple[str, str] | None = None
    mended: list[Step] = []
    start, done = opening, 0
    for index, step in enumerate(steps):
        if not step.sends or _distance(step):
            continue
        end = cursor_menu(old[index])
        if not end or end.items != opening.items or not _picks(step, end):
            break
        moves, item = steps[done:index], end.items[end.at]
        reached = _reached(start, end, new, moves)
        if not reached:
            break
        if all(_is_other(item, one, opening.items, new.items) for one in reached):
            first = first or (item, min(reached) if len(reached) == 1 else "")
        if item in new.items:
            target = new.items.index(item)
        elif first or len(reached) > 1:
            return Rechoice(*first, None) if first else None
        else:
            target = new.items.index(min(reached))
        if reached != {new.items[target]}:
            moves = [*(one for one in moves if not one.sends), *_moves(target - new.at, steps)]
        mended += [*moves, step]
        start, new, done = end, new._replace(at=target), index + 1
    return Rechoice(*first, (*mended, *steps[done:])) if first else None
