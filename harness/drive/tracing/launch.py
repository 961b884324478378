"""Starts a program under the tracer. It runs nothing of its own before the tracer and the filter are in place."""

import contextlib
import os
import select
from collections.abc import Callable
from typing import NoReturn

from harness.drive.program import confined, process
from harness.drive.program.system import confinement, linux
from harness.drive.program.system.types import Stdio
from harness.drive.tracing import ptrace
from harness.drive.tracing.seccomp import Filter
from harness.drive.tracing.tracer import Tracer, cannot_pin, handlers
from harness.drive.tracing.world import Pins
from harness.model.command import Command, executable
from harness.model.errors import cause


def launch(command: Command, stdio: Stdio, pins: Pins) -> Tracer:
    command = confined.kept_out_of_tmp(command)
    path, stops = executable(command), Filter(handlers(pins))
    with process.launching(command, path), contextlib.ExitStack() as stack:
        confine = stack.enter_context(confinement.prepared(command.writable))
        (go, say_go), (news, tell_news) = os.pipe(), os.pipe()
        for descriptor in (go, say_go, news):
            stack.callback(os.close, descriptor)
        try:
            pid = linux.fork_program(stdio)
            if not pid:
                _become(path, command, confine, stops, go, tell_news)
        finally:
            os.close(tell_news)
        tracer = Tracer(pid, pins)
        try:
            _attach(tracer, say_go, news)
        except BaseException:
            tracer.end(lambda: None)
            raise
    return tracer


def _become(
    path: str, command: Command, confine: Callable[[], None], stops: Filter, go: int, tell_news: int
) -> NoReturn:
    """In the child. With no tracer, every call that the filter stops would fail, so it waits for one first."""
    stage = b"confine"
    try:
        os.read(go, 1)
        confine()
        stage = b"filter"
        stops.install()
        stage = b"exec"
        os.execve(path, command.argv, command.env)
    except OSError as error:
        os.write(tell_news, b"%s %d" % (stage, error.errno or 0))
    finally:
        os._exit(127)


def _attach(tracer: Tracer, say_go: int, news: int) -> None:
    try:
        ptrace.request(ptrace.SEIZE, tracer.pid, ptrace.OPTIONS)
    except OSError as error:
        raise cannot_pin(f"tracing is forbidden here ({cause(error)}), or the harness is itself being traced") from None
    os.write(say_go, b".")
    while not tracer.has_started and tracer.status is None:
        select.select([tracer.wakeup], [], [])
        tracer.poll()
    if not tracer.has_started:
        confined.raise_failure(os.read(news, 99))
        raise cannot_pin("this system does not allow a seccomp filter")
