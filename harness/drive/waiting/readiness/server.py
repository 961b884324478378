"""Whether a run's server is at work, judged by what its threads are doing."""

from collections.abc import Sequence

from harness.drive.program.system.snapshot import Thread
from harness.model.timing import Timing

_Wait = tuple[int, bool]
"""A thread's id, and whether it waits on sockets. So an event loop's tick differs from a sleep in its handler."""


def _wait_of(thread: Thread) -> _Wait:
    return thread.tid, bool(thread.sockets)


class ServerHabits:
    """Tells a timer that comes before an answer from one that ticks for ever."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._ticks: set[_Wait] = set()
        self._since: dict[_Wait, float] = {}
        """When each other short timer was first seen, since the last input."""
        self._last_input = 0.0

    def take_as_idle(self, threads: Sequence[Thread]) -> None:
        """Note the timers of the event loops of a server that has had no client yet."""
        self._ticks |= {_wait_of(thread) for thread in threads if thread.sockets and thread.wakes_soon(self._timing)}

    def works(self, threads: Sequence[Thread], now: float, last_input: float = 0.0) -> bool:
        """Whether a thread runs, or has a short timer that is no tick. It also learns from what it sees."""
        if any(thread.state == "busy" for thread in threads):
            return True
        if last_input != self._last_input:
            self._last_input, self._since = last_input, {}
        self._ticks -= {_wait_of(one) for one in threads if one.sockets and not one.wakes_soon(self._timing)}
        # A timed wait on one socket is a limit on the patience for a client.
        timed = {_wait_of(one) for one in threads if one.wakes_soon(self._timing) and len(one.sockets) != 1}
        self._since = {wait: self._since.get(wait, now) for wait in timed - self._ticks}
        self._ticks |= {wait for wait, since in self._since.items() if now - since >= self._timing.heartbeat}
        return not timed <= self._ticks
