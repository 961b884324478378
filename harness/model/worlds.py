"""Other days and machines, which the tracer can show a program to learn whether its output would last."""

from typing import Literal, NamedTuple

Fact = Literal["clock", "entropy", "pid", "host", "user", "cores"]
"""What a program can ask of its world."""
Asked = Fact | Literal["shell-pid"]
"""dash asks for its id as it starts. It has no generator to seed, so two worlds show what a script does with `$$`."""


class OtherWorld(NamedTuple):
    """The fields have the names and the meanings of the tracer's `Pins`."""

    start: int
    nanoseconds: int
    uptime: int
    entropy_seed: int
    pid_seed: int
    host: str
    user: str
    cores: int

    def with_fact_of(self, other: "OtherWorld", fact: Fact) -> "OtherWorld":
        return self._replace(**{field: getattr(other, field) for field in _FIELDS[fact]})


_FIELDS: dict[Fact, tuple[str, ...]] = {
    "clock": ("start", "nanoseconds", "uptime"),
    "entropy": ("entropy_seed",),
    "pid": ("pid_seed",),
    "host": ("host",),
    "user": ("user",),
    "cores": ("cores",),
}
