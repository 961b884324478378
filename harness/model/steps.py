"""Each kind of step, described once: how it is written and named, what it waits for, and what it sends."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

from harness.model.keys import SIGNAL_KEYS
from harness.model.text import encode, quoted

Need = Literal["line", "reader", "rest", "nothing"]
"""What a step needs of the program: to be asking for a line, to be reading, only to be at rest, or nothing at all."""
Reader = Literal["text", "key", "secret", "regex", "size", "signal", "seconds"]
"""What a case file must hold after the step's name. The loader has a reader and a schema for each."""
Written = str | Mapping[str, Any]
KeyEncoder = Callable[[str], bytes]
"""The bytes of a key, by its name, in the form that the program has asked for."""


class Typing(NamedTuple):
    data: bytes
    enter: bool = False
    hidden: bool = False
    """The terminal must not echo it."""
    is_key: bool = False


class Resizing(NamedTuple):
    columns: int
    rows: int


class Signalling(NamedTuple):
    name: str


class Awaiting(NamedTuple):
    pattern: str


class Pausing(NamedTuple):
    seconds: float


Action = Typing | Resizing | Signalling | Awaiting | Pausing


@dataclass(frozen=True)
class Step:
    value: str

    kind: ClassVar[str]
    reader: ClassVar[Reader] = "text"
    modes: ClassVar[tuple[str, ...]] = ("pty", "pipe", "screen")
    types_text: ClassVar[bool] = False
    """Whether `value` is text that goes to the program."""

    @property
    def label(self) -> str:
        """How reports name the step. It never holds a secret's text."""
        return f"{self.kind} {quoted(self.value) if self.reader in ('text', 'regex') else self.value}"

    @property
    def need(self) -> Need:
        return "reader"

    @property
    def written(self) -> Written:
        """As a case file has it."""
        return {self.kind: self.value}

    def action(self, keys: KeyEncoder) -> Action:
        raise NotImplementedError

    def with_value(self, value: str) -> Self:
        return replace(self, value=value)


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
        return self.value

    def action(self, keys: KeyEncoder) -> Action:
        return Typing(encode(self.value), enter=True)


class Secret(Step):
    kind = reader = "secret"
    types_text = True

    @property
    def label(self) -> str:
        return "secret"

    @property
    def need(self) -> Need:
        return "line"

    def action(self, keys: KeyEncoder) -> Action:
        return Typing(encode(self.value), enter=True, hidden=True)


class Text(Step):
    kind = "text"
    types_text = True

    def action(self, keys: KeyEncoder) -> Action:
        return Typing(encode(self.value))


class Key(Step):
    kind = reader = "key"

    @property
    def need(self) -> Need:
        return "rest" if self.value in SIGNAL_KEYS else "reader"

    def action(self, keys: KeyEncoder) -> Action:
        return Typing(keys(self.value), is_key=True)


class Wait(Step):
    kind = "wait"
    reader = "regex"

    @property
    def need(self) -> Need:
        return "nothing"

    def action(self, keys: KeyEncoder) -> Action:
        return Awaiting(self.value)


class Pause(Step):
    kind = "pause"
    reader = "seconds"

    @property
    def need(self) -> Need:
        return "nothing"

    @property
    def written(self) -> Written:
        return {self.kind: float(self.value)}

    def action(self, keys: KeyEncoder) -> Action:
        return Pausing(float(self.value))


class Resize(Step):
    kind = "resize"
    reader = "size"
    modes = ("pty", "screen")

    def action(self, keys: KeyEncoder) -> Action:
        return Resizing(*map(int, self.value.split("x")))


class Signal(Step):
    kind = reader = "signal"

    @property
    def need(self) -> Need:
        return "rest"

    def action(self, keys: KeyEncoder) -> Action:
        return Signalling(self.value)


STEPS: dict[str, type[Step]] = {step.kind: step for step in (Text, Key, Secret, Wait, Pause, Resize, Signal)}
"""The steps that are written as `{name: value}`. Any other item is a line."""
