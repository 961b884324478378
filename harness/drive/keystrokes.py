"""Turns what a person types into steps: lines after their backspacing, keys, and secrets."""

import re
import termios

from harness.drive.terminal import Modes
from harness.model.case import Step
from harness.model.keys import APPLICATION_KEYS, KEYS

KEYSTROKE = re.compile(
    rb"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P][^\x07\x1b]*(?:\x07|\x1b\\)|\x1bO[A-Z]|\x1b[a-z0-9]"
    rb"|[\xc0-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf7][\x80-\xbf]{3}"
    # The start of a character waits for the rest of it.
    rb"|(?![\xc0-\xf7][\x80-\xbf]{0,2}\Z).",
    re.DOTALL,
)
# What the user's terminal sends by itself: answers to queries, and news of focus.
_ANSWER = re.compile(rb"\x1b(?:\[(?:[?>=].*|[\d;]*[Rnt]|[\d;]*\$y|[IO])|[\]P].+)", re.DOTALL)
_NAMES = {text: name for table in (APPLICATION_KEYS, KEYS) for name, text in reversed(table.items())}


def is_answer(keystroke: bytes) -> bool:
    return _ANSWER.fullmatch(keystroke) is not None


class Scribe:
    def __init__(self, secrets: bool) -> None:
        """`secrets`: echo being off means that the program turned it off."""
        self._secrets = secrets
        self._steps: list[Step] = []
        self._line = ""
        self._hidden = False
        self._line_has_steps = False
        self._last_raw = ""

    def steps(self) -> list[Step]:
        self._flush()
        return self._steps

    def typed(self, keystroke: bytes, modes: Modes, shown: bytes) -> None:
        """`shown` is what appeared on the screen since the last keystroke."""
        # Out of line mode, characters form a line only while the program does nothing but echo them.
        if self._last_raw and shown != self._last_raw.encode():
            self._flush()
        self._last_raw = ""
        text = keystroke.decode(errors="replace")
        if text == "\r" or (text == "\n" and (modes.lines or self._line)):
            self._enter(modes)
        elif self._edit(keystroke, modes):
            return
        elif (text >= " " and text != "\x7f") or (text == "\t" and modes.lines):
            self._line += text
            self._hidden = self._secrets and modes.lines and not modes.echo
            self._last_raw = "" if modes.lines else text
        elif self._hidden and self._line and text.startswith("\x1b"):
            self._line += text
        else:
            self._flush()
            self._steps.append(Step("key", _NAMES[text]) if text in _NAMES else Step("text", text))
            self._line_has_steps = True

    def _enter(self, modes: Modes) -> None:
        if self._line or modes.lines:
            self._steps.append(Step("secret" if self._hidden and self._line else "line", self._line))
        else:
            self._steps.append(Step("key", "enter"))
        self._line, self._line_has_steps = "", False

    def _edit(self, keystroke: bytes, modes: Modes) -> bool:
        if not self._line and (self._line_has_steps or not modes.lines):
            return False
        if keystroke == modes.characters[termios.VERASE]:
            self._line = self._line[:-1]
        elif modes.lines and keystroke == modes.characters[termios.VKILL]:
            self._line = ""
        elif modes.lines and keystroke == modes.characters[termios.VWERASE]:
            self._line = re.sub(r"\w*\W*\Z", "", self._line, count=1)
        else:
            return False
        return True

    def _flush(self) -> None:
        # Half a password, given up with Ctrl-C, never reached the program or the screen.
        if self._line and not self._hidden:
            self._steps.append(Step("text", self._line))
            self._line_has_steps = True
        self._line = ""
