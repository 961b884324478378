"""Turns what a person types into steps: lines after their backspacing, keys, and secrets."""

import re
import termios

from harness.drive.readiness.types import Modes
from harness.drive.recording.passwords import hides_keys
from harness.model.keys import APPLICATION_KEYS, KEYS
from harness.model.steps import Key, Line, Pause, Secret, Step, Text

MAX_PASSWORD = 200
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


class _Field:
    """A run of characters that the program read one by one, each with what it printed in answer."""

    def __init__(self) -> None:
        self.first_step = 0
        self.keys: list[tuple[str, bytes]] = []
        self._unanswered = False

    def add(self, key: str) -> None:
        self.keys.append((key, b""))
        self._unanswered = True

    def saw(self, shown: bytes) -> None:
        if self._unanswered:
            self.keys[-1], self._unanswered = (self.keys[-1][0], shown), False

    def password_start(self) -> int | None:
        """The first keys may have been commands, such as one that asked for the password."""
        starts = range(max(0, len(self.keys) - MAX_PASSWORD), len(self.keys))
        return next((start for start in starts if hides_keys(self.keys[start:])), None)


class Scribe:
    def __init__(self, secrets: bool) -> None:
        """`secrets`: echo being off means that the program turned it off."""
        self._secrets = secrets
        self._steps: list[Step] = []
        self._line = ""
        self._hidden = False
        self._line_has_steps = False
        self._last_raw = ""
        self._field = _Field()
        self._pause: int | None = None
        self.exposed: list[int] = []
        """The number of the first step of each password that could not be made a secret."""

    def steps(self, shown: bytes) -> list[Step]:
        self._field.saw(shown)
        self._leave_field()
        self._flush()
        self._write_pause()
        return self._steps

    def paused(self, milliseconds: int, modes: Modes) -> None:
        """Before a keystroke. In line mode the program sees nothing before Enter, so a line has one pause."""
        if not modes.lines:
            self._flush()
        self._pause = (self._pause or 0) + milliseconds
        if not modes.lines:
            self._write_pause()

    def _write_pause(self) -> None:
        if self._pause is not None:
            self._steps.append(Pause(f"{self._pause / 1000:.3f}".rstrip("0").removesuffix(".")))
            self._pause = None

    def _add(self, step: Step) -> None:
        self._write_pause()
        self._steps.append(step)

    def typed(self, keystroke: bytes, modes: Modes, shown: bytes) -> None:
        """`shown` is what appeared on the screen since the last keystroke."""
        self._field.saw(shown)
        # Out of line mode, characters form a line only while the program does nothing but echo them.
        if self._last_raw and shown != self._last_raw.encode():
            self._flush()
        self._last_raw = ""
        text = keystroke.decode(errors="replace")
        if self._secrets and not modes.lines and not modes.echo and self._ends_password(text, modes):
            return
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
            self._add(Key(_NAMES[text]) if text in _NAMES else Text(text))
            self._line_has_steps = True

    def _ends_password(self, key: str, modes: Modes) -> bool:
        """Follow the keys that the program reads one by one. If Enter ends a password, they become one secret."""
        field = self._field
        if key.isprintable():
            if not field.keys:
                field.first_step = len(self._steps)
            field.add(key)
        elif key.encode() == modes.characters[termios.VERASE] and field.keys:
            field.keys.pop()
        elif key in "\r\n" and (start := field.password_start()) is not None:
            before, secret = ("".join(key for key, _ in keys) for keys in (field.keys[:start], field.keys[start:]))
            self._steps[field.first_step :] = [*(Text(key) for key in before), Secret(secret)]
            self._line, self._line_has_steps, self._field = "", False, _Field()
            return True
        else:
            self._leave_field()
        return False

    def _leave_field(self) -> None:
        if (start := self._field.password_start()) is not None and any(shown for _, shown in self._field.keys[start:]):
            self.exposed.append(self._field.first_step + start + 1)
        self._field = _Field()

    def _enter(self, modes: Modes) -> None:
        if self._line or modes.lines:
            self._add((Secret if self._hidden and self._line else Line)(self._line))
        else:
            self._add(Key("enter"))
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
            self._add(Text(self._line))
            self._line_has_steps = True
        self._line = ""
