"""Starts a program under the tracer. It runs nothing of its own before the tracer and the filter are in place."""

import os

from harness.drive.program import process
from harness.drive.program.system.types import Stdio
from harness.drive.tracing import ptrace
from harness.drive.tracing.schedule import Place
from harness.drive.tracing.seccomp import SeccompFilter
from harness.drive.tracing.tracer import Traced, Tracer, handlers
from harness.model.command import CannotTrace, Command
from harness.model.errors import cause


def launch(command: Command, stdio: Stdio, tracer: Tracer, place: Place) -> Traced:
    """Start a command. None of its own calls is answered before the tracer's first `poll`."""
    attachment = _TracerAttachment(tracer, place)
    try:
        process.launch(command, stdio, attachment=attachment)
    except BaseException:
        if attachment.traced:
            attachment.traced.end(lambda: None)
        raise
    finally:
        attachment.close()
    assert attachment.traced
    return attachment.traced


class _TracerAttachment:
    def __init__(self, tracer: Tracer, place: Place) -> None:
        self._tracer, self._place, self._filter = tracer, place, SeccompFilter(handlers(tracer.world.pins))
        self._await_tracer, self._announce_tracer = os.pipe()
        self.traced: Traced | None = None

    def in_child(self) -> None:
        """Install the filter once there is a tracer. Without one, every call that it stops would fail."""
        os.read(self._await_tracer, 1)
        try:
            self._filter.install()
        except OSError:
            raise CannotTrace("this system does not allow a seccomp filter") from None

    def in_parent(self, pid: int) -> None:
        self.traced = Traced(pid, self._tracer, self._place)
        try:
            ptrace.request(ptrace.SEIZE, pid, ptrace.OPTIONS)
        except OSError as error:
            # A child that could not confine itself has ended already, and has said why.
            if not os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                why = f"tracing is forbidden here ({cause(error)}), or the harness is itself being traced"
                raise CannotTrace(why) from None
        os.write(self._announce_tracer, b".")
        self._tracer.serve_until_exec(self.traced)

    def close(self) -> None:
        os.close(self._await_tracer)
        os.close(self._announce_tracer)
