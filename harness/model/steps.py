"""Each kind of step, described once: how it is written and named, what it waits for, and what it sends."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

from harness.model.keys import SIGNAL_KEYS
from harness.model.text import encode, quoted

Need = Literal["line", "reader", "rest", "nothing"]
"""What a step needs of the program: to be asking for a line, to be reading, only to be at rest, or nothing at all."""
Reader = Literal["text", "key", "secret", "regex", "size", "signal", "seconds", "target", "direction", "path", "title"]
"""What a case file must hold after the step's name. The loader has a reader and a schema for each."""
Written = str | Mapping[str, Any]
MouseEvent = Literal["press", "release", "motion", "wheel"]
Point = tuple[int, int]
"""A row and a column, from 1."""


class Unsendable(Exception):
    """The program, as it now stands, cannot be given the step. The text says why."""


class Encoder(Protocol):
    """Gives input in the form that the program has asked for, or raises Unsendable."""

    def key(self, name: str) -> bytes: ...

    def paste(self, text: str) -> bytes: ...

    def mouse(self, event: MouseEvent, button: str, at: Point | None) -> bytes:
        """The wheel has a direction for its button. With no place, it is the middle of the screen."""

    def locate(self, text: str) -> Point: ...


class Typing(NamedTuple):
    data: bytes
    enter: bool = False
    hidden: bool = False
    """The terminal must not echo it."""
    is_key: bool = False
    at_once: bool = False
    """It goes in one write, unless the terminal is in line mode."""
    then: tuple[bytes, ...] = ()
    """More to send, each in a turn of its own."""
    continues: bool = False
    """It is a further character of a line, so a wait step still sees the answers to those before it."""


class Keystrokes(NamedTuple):
    """Each is typed in a turn of its own."""

    strokes: tuple[Typing, ...]


class Resizing(NamedTuple):
    columns: int
    rows: int


class Signalling(NamedTuple):
    name: str


class Awaiting(NamedTuple):
    pattern: str


class Forbidding(NamedTuple):
    pattern: str


class Pausing(NamedTuple):
    seconds: float


class Framing(NamedTuple):
    name: str


Action = Typing | Keystrokes | Resizing | Signalling | Awaiting | Forbidding | Pausing | Framing


@dataclass(frozen=True)
class Step:
    value: Any
    """What stands after the step's name. Any further field may stand beside it, under its own name."""
    times: int = 1

    kind: ClassVar[str]
    reader: ClassVar[Reader] = "text"
    options: ClassVar[tuple[str, ...]] = ()
    modes: ClassVar[tuple[str, ...]] = ("pty", "pipe", "screen")
    types_text: ClassVar[bool] = False
    """Whether `value` is text that goes to the program."""
    sends: ClassVar[bool] = True
    """Whether the program gets anything."""
    checks: ClassVar[bool] = False
    """Whether it judges the output, by the regex in `value`."""

    @property
    def label(self) -> str:
        """How reports name the step. It never holds a secret's text."""
        is_text = isinstance(self.value, str) and self.reader in ("text", "regex", "target", "title")
        words = [f"{self.kind} {quoted(self.value) if is_text else _in_words(self.value)}"]
        words += [f"{value} times" if name == "times" else f"{name} {_in_words(value)}" for name, value in self._given]
        return ", ".join(words)

    @property
    def need(self) -> Need:
        return "reader"

    @property
    def written(self) -> Written:
        """As a case file has it."""
        return {self.kind: self.value, **dict(self._given)}

    @property
    def _given(self) -> list[tuple[str, Any]]:
        values = ((one, getattr(self, one.name)) for one in fields(self) if one.name in self.options)
        return [(one.name, value) for one, value in values if value != one.default]

    def action(self, encoder: Encoder) -> Action:
        raise NotImplementedError

    def with_value(self, value: str) -> Self:
        """A place on the screen is no text, and stays as it is."""
        return replace(self, value=value) if isinstance(self.value, str) else self

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""


def _in_words(value: Any) -> str:
    if not isinstance(value, tuple):
        return str(value)
    return " to ".join(map(_in_words, value)) if isinstance(value[0], tuple) else "{},{}".format(*value)


class Line(Step):
    kind = "line"
    types_text = True

    @property
    def label(self) -> str:
        return quoted(self.value)

    @property
    def need(self) -> Need:
        return "line"

    @property
    def written(self) -> str:
        return self.text

    def action(self, encoder: Encoder) -> Action:
        return Typing(encode(self.value), enter=True)


@dataclass(frozen=True)
class Secret(Step):
    variable: str = ""
    """The caller's variable that holds its text, which is then read only as a run starts."""
    enter: bool = True

    kind = reader = "secret"
    options = ("enter",)
    types_text = True

    @property
    def label(self) -> str:
        return "secret"

    @property
    def written(self) -> Written:
        return {self.kind: {"env": self.variable} if self.variable else self.value, **dict(self._given)}

    @property
    def need(self) -> Need:
        return "line" if self.enter else "reader"

    def action(self, encoder: Encoder) -> Action:
        return Typing(encode(self.value), enter=self.enter, hidden=True)


class Text(Step):
    kind = "text"
    options = ("times",)
    types_text = True

    def action(self, encoder: Encoder) -> Action:
        return Typing(encode(self.value))


class Type(Step):
    kind = "type"
    options = ("times",)
    types_text = True

    def action(self, encoder: Encoder) -> Action:
        # Its tables are slow to load.
        from wcwidth import iter_graphemes

        strokes: list[Typing] = []
        for character in iter_graphemes(self.value):
            if character in ("\n", "\r", "\r\n"):
                strokes.append(Typing(encoder.key("enter"), is_key=True))
            else:
                strokes.append(Typing(encode(character), continues=bool(strokes)))
        return Keystrokes(tuple(strokes)) if strokes else Typing(b"")


class Paste(Step):
    kind = "paste"
    types_text = True

    def action(self, encoder: Encoder) -> Action:
        return Typing(encoder.paste(self.value), at_once=True)


class Key(Step):
    kind = reader = "key"
    options = ("times",)

    @property
    def need(self) -> Need:
        return "rest" if self.value in SIGNAL_KEYS else "reader"

    def action(self, encoder: Encoder) -> Action:
        return Typing(encoder.key(self.value), is_key=True)


@dataclass(frozen=True)
class Click(Step):
    button: str = "left"

    kind = "click"
    reader = "target"
    options = ("button",)
    modes = ("screen",)

    def action(self, encoder: Encoder) -> Action:
        at = encoder.locate(self.value) if isinstance(self.value, str) else self.value
        return Typing(encoder.mouse("press", self.button, at) + encoder.mouse("release", self.button, at), at_once=True)


@dataclass(frozen=True)
class Scroll(Step):
    at: Point | None = None

    kind = "scroll"
    reader = "direction"
    options = ("at", "times")
    modes = ("screen",)

    def action(self, encoder: Encoder) -> Action:
        return Typing(encoder.mouse("wheel", self.value, self.at), at_once=True)


@dataclass(frozen=True)
class Drag(Step):
    button: str = "left"

    kind = "drag"
    reader = "path"
    options = ("button",)
    modes = ("screen",)

    def action(self, encoder: Encoder) -> Action:
        start, end = self.value
        press = encoder.mouse("press", self.button, start)
        rest = encoder.mouse("motion", self.button, end), encoder.mouse("release", self.button, end)
        return Typing(press, at_once=True, then=tuple(filter(None, rest)))


class Wait(Step):
    kind = "wait"
    reader = "regex"
    sends = False
    checks = True

    @property
    def need(self) -> Need:
        return "nothing"

    def action(self, encoder: Encoder) -> Action:
        return Awaiting(self.value)


class Absent(Step):
    """Fails the case if the program, once it is ready or has ended, has shown a match since the last input.

    In `pipe` mode the input ends before the `absent` steps that close a case, so they see the last output too.
    """

    kind = "absent"
    reader = "regex"
    sends = False
    checks = True

    @property
    def need(self) -> Need:
        return "rest"

    def action(self, encoder: Encoder) -> Action:
        return Forbidding(self.value)


class Pause(Step):
    kind = "pause"
    reader = "seconds"
    sends = False

    @property
    def need(self) -> Need:
        return "nothing"

    @property
    def written(self) -> Written:
        return {self.kind: float(self.value)}

    def action(self, encoder: Encoder) -> Action:
        return Pausing(float(self.value))

    @classmethod
    def lasting(cls, seconds: float) -> "Pause":
        """To the nearest millisecond."""
        return cls(f"{seconds:.3f}".rstrip("0").removesuffix("."))


def ends_a_line(step: Step) -> bool:
    return step.need == "line" or step == Key("enter")


def seconds_paused(steps: Iterable[Step]) -> float:
    return sum(float(step.value) for step in steps if isinstance(step, Pause))


class NamedFrame(Step):
    kind = "frame"
    reader = "title"
    sends = False
    modes = ("screen",)

    def action(self, encoder: Encoder) -> Action:
        return Framing(self.value)


class Resize(Step):
    kind = "resize"
    reader = "size"
    modes = ("pty", "screen")

    def action(self, encoder: Encoder) -> Action:
        return Resizing(*map(int, self.value.split("x")))


class Signal(Step):
    kind = reader = "signal"

    @property
    def need(self) -> Need:
        return "rest"

    def action(self, encoder: Encoder) -> Action:
        return Signalling(self.value)


STEPS: dict[str, type[Step]] = {
    step.kind: step
    for step in (Text, Type, Key, Secret, Paste, Click, Scroll, Drag, Wait, Absent, Pause, NamedFrame, Resize, Signal)
}
"""The steps that are written as `{name: value}`. Any other item is a line."""
