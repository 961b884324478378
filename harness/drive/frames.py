"""A run in screen mode: its transcript is the rendered screen after each step, as text."""

import itertools

from harness.drive.emulator import Cell, Emulator
from harness.drive.process import Command, Launcher
from harness.drive.typist import Typist
from harness.model.case import Case
from harness.model.policy import Policy
from harness.model.steps import Step

_SEEN_ON_A_BLANK = ("inverse", "underline", "strikethrough", "overline")


def _seen_styles(cells: list[Cell]) -> list[str]:
    """The styles of a row, with no trace of how its blanks were drawn, so that equal pictures give equal frames."""

    def on_a_blank(style: str) -> str:
        shows = any(word in style for word in _SEEN_ON_A_BLANK)
        return style if shows else "".join(word for word in style.split() if word.startswith("bg="))

    styles = [on_a_blank(cell.style) if cell.text == " " else cell.style for cell in cells]
    # Blanks between words of one style take that style, which keeps a phrase in one run.
    for left, right in itertools.pairwise(x for x, cell in enumerate(cells) if cell.text != " "):
        if styles[left] == styles[right] and set(styles[left + 1 : right]) == {on_a_blank(styles[left])}:
            styles[left:right] = [styles[left]] * (right - left)
    return styles


def frame(emulator: Emulator, title: str) -> bytes:
    columns, rows = emulator.size
    cursor = "hidden" if emulator.cursor is None else "{},{}".format(*emulator.cursor)
    texts, styles = [], []
    for y in range(rows):
        cells = emulator.row(y)
        texts.append("|" + "".join(cell.text for cell in cells).rstrip(" "))
        column = 1
        for style, run in itertools.groupby(_seen_styles(cells)):
            width = len(list(run))
            if style:
                styles.append(f"style {y + 1},{column}-{column + width - 1} {style}")
            column += width
    return "\n".join([f"== {title}", *texts, *styles, f"size {columns}x{rows} cursor {cursor}", ""]).encode()


class ScreenTypist(Typist):
    def __init__(self, case: Case, policy: Policy, command: Command, launcher: Launcher) -> None:
        self._emulator = Emulator(*case.size)
        self._frames = bytearray()
        self._title = "start"
        self._before = ""
        self._has_waits = any(step.kind == "wait" for step in case.steps)
        super().__init__(case, policy, command, launcher)

    def heard(self, data: bytes) -> None:
        super().heard(data)
        self._answer(self._emulator.feed(data))

    def _answer(self, replies: bytes) -> None:
        # A program that asks and never reads must not make the queue grow without end.
        if replies and len(self.unsent) < 1 << 16:
            self.send(replies)

    def mark(self, step: Step) -> int:
        # A wait step has no turn of its own, so one frame serves both it and the step before it.
        if step.kind != "wait":
            self._frames += frame(self._emulator, self._title)
        number = len(self.marks) + 1
        # The label is that of the step as written, which holds no path.
        self._title = f"after step {number}: {self.case.steps[number - 1].label}"
        return len(self._frames)

    def input_ends(self) -> None:
        self._frames += frame(self._emulator, self._title)
        self._title = "after the end of input"

    def resize(self, columns: int, rows: int) -> None:
        replies = self._emulator.resize(columns, rows)
        super().resize(columns, rows)
        self._answer(replies)

    def application_keys(self) -> bool:
        return self._emulator.application_keys

    def sent(self) -> None:
        super().sent()
        self._before = self._emulator.text() if self._has_waits else ""

    def shows(self, pattern: str, searched: int) -> bool:
        """Full-screen programs redraw only what changes, so the text may be on the screen and not in the stream.

        Text that was there before the last step, or is only its echo, counts once the program has dealt with that step.
        """
        if super().shows(pattern, searched):
            return True
        if not self.search(pattern, self._emulator.text()):
            return False
        fresh = not self.terminal.modes().echo and not self.search(pattern, self._before)
        return fresh or self.process.status is not None or (self.is_waiting() and not self.drain())

    def screen(self) -> bytes:
        return bytes(self._frames) + frame(self._emulator, self._title)

    def close(self) -> None:
        super().close()
        self._emulator.close()
