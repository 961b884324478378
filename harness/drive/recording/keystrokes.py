"""Turns what a person types into steps: lines after their backspacing, keys, secrets, pastes and clicks."""

import re
import termios

from harness.drive.capture.passwords import hides_keys, hides_paste
from harness.drive.readiness.types import Modes
from harness.drive.recording.protocols import Mouse, Pasted, Press, Stroke
from harness.model.steps import Click, Drag, Key, Line, Paste, Pause, Scroll, Secret, Step, Text

MAX_PASSWORD = 200


class _Field:
    """A run of characters and pastes that the program read one by one, each with what it printed in answer."""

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
        return next((at for at in starts if hides_keys(self.keys[at:]) or hides_paste(*self.keys[at])), None)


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
        self._pressed: Mouse | None = None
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

    def typed(self, stroke: Stroke, modes: Modes, shown: bytes) -> None:
        """`shown` is what appeared on the screen since the last keystroke."""
        self._field.saw(shown)
        # Out of line mode, characters form a line only while the program does nothing but echo them.
        if self._last_raw and shown != self._last_raw.encode():
            self._flush()
        self._last_raw = ""
        if isinstance(stroke, Mouse):
            self._use_mouse(stroke)
        elif self._secrets and not modes.lines and not modes.echo and self._ends_password(stroke.text, modes):
            return
        elif isinstance(stroke, Pasted) and not (modes.lines and not modes.echo and self._secrets):
            self._add_alone(Paste(stroke.text))
        else:
            self._press(stroke if isinstance(stroke, Press) else Press(stroke.text, None), modes)

    def _use_mouse(self, mouse: Mouse) -> None:
        """A press is a click until its release elsewhere makes it a drag. Some protocols tell of no release."""
        pressed = self._pressed
        if mouse.event == "wheel":
            self._add_alone(Scroll(mouse.button, at=mouse.at))
        elif mouse.event == "press":
            self._add_alone(Click(mouse.at, button=mouse.button))
            self._pressed = mouse
        elif pressed and mouse.at != pressed.at and isinstance(self._steps[-1], Click):
            self._steps[-1] = Drag((pressed.at, mouse.at), button=pressed.button)
        if mouse.event == "release":
            self._pressed = None
        self._leave_field()

    def _add_alone(self, step: Step) -> None:
        self._flush()
        self._add(step)
        self._line_has_steps = True

    def _press(self, press: Press, modes: Modes) -> None:
        text = press.text
        if text == "\r" or (text == "\n" and (modes.lines or self._line)):
            self._enter(modes)
        elif self._edit(text.encode(), modes):
            return
        elif (text >= " " and text != "\x7f") or (text == "\t" and modes.lines):
            self._line += text
            self._hidden = self._secrets and modes.lines and not modes.echo
            self._last_raw = "" if modes.lines else text
        elif self._hidden and self._line and text.startswith("\x1b"):
            self._line += text
        else:
            self._add_alone(Key(press.name) if press.name else Text(text))

    def _ends_password(self, key: str, modes: Modes) -> bool:
        """Follow the keys that the program reads one by one. If Enter ends a password, they become one secret."""
        field = self._field
        if key and key.isprintable():
            if not field.keys:
                field.first_step = len(self._steps)
            field.add(key)
        elif key.encode() == modes.characters[termios.VERASE] and field.keys:
            field.keys.pop()
        elif key in "\r\n" and (start := field.password_start()) is not None:
            before = [Text(key) if len(key) == 1 else Paste(key) for key, _ in field.keys[:start]]
            self._steps[field.first_step :] = [*before, Secret("".join(key for key, _ in field.keys[start:]))]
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
