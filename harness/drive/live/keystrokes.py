"""Turns what a person types into steps: lines after their backspacing, keys, secrets, pastes and clicks."""

import itertools
import re
import termios

from harness.drive.capture.prompts import prompt_of, secret_asked
from harness.drive.live import fields
from harness.drive.live.echoes import AtKey, Character, told_apart
from harness.drive.live.protocols import Mouse, Pasted, Press, Stroke
from harness.drive.program.system.snapshot import Modes
from harness.model.improvising import View
from harness.model.steps import Click, Drag, Key, Line, Paste, Pause, Scroll, Secret, Step, Text, seconds_paused
from harness.model.text import is_printable


class StepWriter:
    def __init__(self, secrets: bool) -> None:
        """`secrets`: echo being off means that the program turned it off."""
        self._secrets = secrets
        self._steps: list[Step] = []
        self._line = ""
        self._hidden = False
        self._line_has_steps = False
        self._last_raw = ""
        self._moments: list[AtKey] = []
        self._characters: list[Character] = []
        """Those of the line in hand that the program read one by one."""
        self._field: list[fields.FieldKey] = []
        """The latest run of characters and pastes that the program read one by one."""
        self._field_from = 0
        """The index of its first step."""
        self._is_unanswered = False
        self._prompt = ""
        """That of the line in hand."""
        self._pause: int | None = None
        self._pressed: Mouse | None = None
        self.prompts: dict[str, str] = {}
        """For the text of each secret, the prompt at which it was first typed."""

    def steps(self, shown: bytes, view: View) -> list[Step]:
        """All the steps. Each character of text is a `type` step, to be joined to its neighbours."""
        self._saw(shown, view)
        self._leave_field("")
        self._flush()
        self._write_pause()
        return told_apart(self._steps, self._moments)

    def paused(self, milliseconds: int, modes: Modes) -> None:
        """Before a keystroke. In line mode the program sees nothing before Enter, so a line has one pause."""
        if not modes.lines:
            self._flush()
        self._pause = (self._pause or 0) + milliseconds
        if not modes.lines:
            self._write_pause()

    def _write_pause(self) -> None:
        if self._pause is not None:
            self._steps.append(Pause.lasting(self._pause / 1000))
            self._pause = None

    def _add(self, step: Step) -> None:
        self._write_pause()
        self._steps.append(step)

    def typed(self, stroke: Stroke, modes: Modes, shown: bytes, view: View) -> None:
        """`shown` is what was printed since the last keystroke, and `view` is what the person now sees."""
        self._saw(shown, view)
        # Out of line mode, characters form a line only while the program does nothing but echo them.
        if self._last_raw and shown != self._last_raw.encode():
            self._flush()
        self._last_raw = ""
        if isinstance(stroke, Mouse) or modes.lines or modes.echo:
            self._leave_field("")
        elif self._follow(stroke.text, modes, view):
            return
        if not self._line:
            self._prompt = prompt_of(view, view)
        if isinstance(stroke, Mouse):
            self._use_mouse(stroke)
        elif isinstance(stroke, Pasted) and not self._hides_lines(modes):
            self._add_alone(Paste(stroke.text))
        else:
            self._press(stroke if isinstance(stroke, Press) else Press(stroke.text, None), modes)

    def _hides_lines(self, modes: Modes) -> bool:
        return modes.lines and not modes.echo and (self._secrets or bool(secret_asked(self._prompt)))

    def _secret(self, text: str, prompt: str, enter: bool) -> Secret:
        self.prompts.setdefault(text, prompt)
        return Secret(text, enter=enter)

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
            self._hidden = self._hides_lines(modes)
            self._last_raw = "" if modes.lines else text
            if not modes.lines:
                self._characters.append(Character(text, moment=len(self._moments) - 1))
        elif self._hidden and self._line and text.startswith("\x1b"):
            self._line += text
        else:
            # The end-of-file character hands over a line that has no end.
            if self._hidden and self._line and text.encode() == modes.characters[termios.VEOF]:
                self._add(self._secret(self._line, self._prompt, enter=False))
            self._add_alone(Key(press.name) if press.name else Text(text))

    def _saw(self, shown: bytes, view: View) -> None:
        self._moments.append(AtKey(view, shown))
        if self._is_unanswered:
            self._field[-1] = self._field[-1]._replace(shown=shown, after=view)
        self._is_unanswered = False

    def _follow(self, key: str, modes: Modes, view: View) -> bool:
        """Note a key that the program reads by itself. True if it is an Enter that a secret step now sends."""
        if key and is_printable(key):
            if not self._field:
                self._field_from = len(self._steps)
            pauses = [step for step in self._steps[self._field_from :][-1:] if isinstance(step, Pause)]
            self._field.append(fields.FieldKey(key, pauses, view, view, moment=len(self._moments) - 1))
            self._is_unanswered = True
        elif key.encode() == modes.characters[termios.VERASE] and self._field:
            self._field.pop()
        else:
            return self._leave_field(key)
        return False

    def _leave_field(self, ending: str) -> bool:
        """If the field holds secrets, write its steps anew. True if the last takes in `ending` as its Enter."""
        keys, self._field = self._field, []
        found = fields.asked_for(keys, ending)
        if not found and self._secrets:
            found = fields.masked(keys, ending)
        if not found:
            return False
        takes_enter = ending in ("\r", "\n") and found[-1].end == len(keys)
        last_pause = [step for step in self._steps[-1:] if isinstance(step, Pause) and not takes_enter]
        steps: list[list[Step]] = [[*key.pauses, _step_for(key)] for key in keys]
        for start, end, prompt in found:
            text = "".join(key.text for key in keys[start:end])
            secret = self._secret(text, prompt, enter=takes_enter and end == len(keys))
            steps[start:end] = [[*keys[start].pauses, secret], *([] for _ in range(start + 1, end))]
        # A secret is replayed at once, so the time that it took to type passes before it.
        kept = seconds_paused([*itertools.chain.from_iterable(steps), *last_pause])
        if lost := round(seconds_paused(self._steps[self._field_from :]) - kept, 3):
            *pauses, last_secret = steps[found[-1].start]
            steps[found[-1].start] = [Pause.lasting(seconds_paused(pauses) + lost), last_secret]
        self._steps[self._field_from :] = [*itertools.chain.from_iterable(steps), *last_pause]
        self._line, self._characters, self._line_has_steps = "", [], not takes_enter
        return takes_enter

    def _enter(self, modes: Modes) -> None:
        if self._hidden and self._line:
            self._add(self._secret(self._line, self._prompt, enter=True))
        elif self._line or modes.lines:
            self._add(Line(self._line))
        else:
            self._add(Key("enter"))
        self._line, self._characters, self._line_has_steps = "", [], False

    def _edit(self, keystroke: bytes, modes: Modes) -> bool:
        if not self._line and (self._line_has_steps or not modes.lines):
            return False
        if keystroke == modes.characters[termios.VERASE]:
            self._line, self._characters = self._line[:-1], self._characters[:-1]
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
            is_key_by_key = self._line == "".join(one.value for one in self._characters)
            for step in self._characters if is_key_by_key else [Text(self._line)]:
                self._add(step)
            self._line_has_steps = True
        self._line, self._characters = "", []


def _step_for(key: fields.FieldKey) -> Step:
    return Character(key.text, moment=key.moment) if len(key.text) == 1 else Paste(key.text)
