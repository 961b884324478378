"""What a program was doing when it ran out of time."""

import enum
from typing import NamedTuple

from harness.drive.program.connection import Connection
from harness.drive.program.pipes import Pipes
from harness.drive.program.system.snapshot import Thread, WaitKind
from harness.model.timing import Timing


class Doing(enum.Enum):
    """Each value is its wording."""

    ENDING = "ending"
    RUNNING = "running"
    STOPPED = "stopped by a signal"
    HIDDEN = "asleep, and the system does not say why"
    POLLING = "polling {source}"
    READING = "waiting on {source}"
    SLEEPING = "sleeping"
    PAUSED = "sleeping, or waiting for a signal"
    WRITING = "blocked in a write that nothing takes"
    BLOCKED = "blocked in {call}, on something other than {source}"


class Activity(NamedTuple):
    process: str
    doing: Doing
    call_name: str = ""
    source: str = "the terminal"

    def __str__(self) -> str:
        return (
            f"{self.process} was {self.doing.value.format(call=self.call_name or 'a system call', source=self.source)}"
        )


def activity_of(connection: Connection, timing: Timing) -> Activity:
    """The activity of the thread that is most likely to be the cause."""

    def interest(thread: Thread) -> tuple[bool, ...]:
        idle = thread.waits_for in (WaitKind.CHILD, WaitKind.SIGNAL, WaitKind.LOCK)
        return thread.state == "stopped", thread.state == "busy", thread.wakes_soon(timing), thread.reading, not idle

    seen = connection.inspector.look() if connection.inspector else []
    threads = [thread for thread in seen if thread.role != "server" or thread.state == "busy"]
    if not connection.inspector or not threads:
        return Activity("it", Doing.ENDING)
    thread = max(threads, key=interest)
    source = "its input" if isinstance(connection.channel, Pipes) else "the terminal"
    return Activity(connection.inspector.name(thread.pid), _doing(thread, timing), thread.call_name, source)


def _doing(thread: Thread, timing: Timing) -> Doing:
    if thread.state != "blocked":
        return {"busy": Doing.RUNNING, "stopped": Doing.STOPPED, "opaque": Doing.HIDDEN}[thread.state]
    if thread.reading:
        return Doing.POLLING if thread.wakes_soon(timing) else Doing.READING
    if thread.timeout is not None:
        return Doing.SLEEPING
    return {WaitKind.PAUSE: Doing.PAUSED, WaitKind.WRITE: Doing.WRITING}.get(thread.waits_for, Doing.BLOCKED)
