"""Waits for `setup` or `after` to end, by the run's own clock."""

from harness.drive.capture.stream import Stream
from harness.drive.launch import batch
from harness.drive.program.connection import Connection
from harness.drive.program.process import inspector_of
from harness.drive.session.parts import pinned_time
from harness.drive.waiting.observer import Observer
from harness.model.case import Case
from harness.model.timing import Timing


def await_exit(case: Case, connection: Connection, lingers: bool = False) -> None:
    """Wait for a command that `launching.Starter.beside` has started. A pinned clock moves whenever all is at rest.

    `lingers`: it also moves for a moment after the exit, so that what the command left can finish.
    """
    if not case.owns_clock:
        batch.await_exit(connection)
        return
    connection.inspector = inspector_of(connection.process.pid)
    observer = Observer(connection, Stream(on_terminal=False), Timing(case.settle), None)
    time = pinned_time(case, connection.channel, observer)
    time.await_exit()
    if lingers:
        time.collect_last_output(None)
