"""After a program's exit, takes the rest of its output, and what the processes that it left still print."""

import time
from collections.abc import Callable

from harness.drive.program.connection import Connection
from harness.drive.program.system.snapshot import Snapshot
from harness.drive.waiting.readiness import rules
from harness.model.timing import Timing


def collect(connection: Connection, timing: Timing, hang_up: Callable[[], None] | None = None) -> None:
    """On a terminal, a filter such as tee first passes on all that it holds. Then the rest of the job is hung up."""
    connection.discard_unsent()
    connection.note_input()
    until = connection.last_input + timing.linger
    connection.deadline.leave_at_least(timing.linger + 1)

    def wait_for(is_done: Callable[[Snapshot], bool]) -> None:
        while not connection.output_ended and connection.process.left_others() and time.monotonic() < until:
            if is_done(connection.snapshot()) and not connection.drain():
                break
            connection.exchange()

    def filters_are_done(snapshot: Snapshot) -> bool:
        if snapshot.threads is None or (inspector := connection.inspector) is None:
            return rules.is_idle(snapshot, timing)
        return not any(
            t.state == "busy" or (t.wakes_soon(timing) and inspector.is_fed(t.pid)) for t in snapshot.threads
        )

    if hang_up:
        wait_for(filters_are_done)
        hang_up()
    while connection.drain() and not connection.process.left_others():
        pass
    wait_for(lambda snapshot: rules.is_idle(snapshot, timing))
    connection.drain()
