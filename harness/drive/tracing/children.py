"""Keeps the time that a child takes to end from showing, to a parent that looks for it without waiting.

A child's pipes close before it is gone, and its parent can reap it only after the tracer has. So chance would decide
whether the parent finds it at once, or naps and looks again.
"""

import contextlib
import os

from harness.drive.tracing import ptrace
from harness.drive.tracing.call import Handler, TracedCall
from harness.drive.tracing.world import TracedThread, World

LONGEST_NAP = 10**6
"""Python naps this long after its first look."""
_OPTIONS_ARGUMENT = {"wait4": 2, "waitid": 3}


def _is_a_look(call: TracedCall) -> bool:
    return call.name in _OPTIONS_ARGUMENT and bool(call.integer(_OPTIONS_ARGUMENT[call.name]) & os.WNOHANG)


def is_too_early(call: TracedCall) -> bool:
    """Whether the call must be put off until the processes that are ending have gone."""
    return bool(call.world.ending) and _is_a_look(call)


def is_needless_nap(thread: TracedThread, world: World, deadline: int) -> bool:
    """Whether it naps for a child that has ended since its look, with no time passing. Such a nap takes no time."""
    if thread.missed_child is None:
        return False
    (child, then), now = thread.missed_child, world.schedule.now
    if then != now or deadline - now > LONGEST_NAP:
        return False
    return child not in world.threads and os.path.exists(f"/proc/{child}")


def note_end(world: World, pid: int) -> None:
    """Have each thread that naps for this process begin its nap again, which is then found needless."""
    world.ending.discard(pid)
    for thread in world.threads.values():
        if thread.timer and is_needless_nap(thread, world, thread.timer.deadline):
            with contextlib.suppress(ProcessLookupError):
                ptrace.request(ptrace.INTERRUPT, thread.tid)


def _noting_looks(index: int, then: Handler | None) -> Handler:
    def handle(call: TracedCall) -> None:
        world = call.world
        child = world.real_ids.get(call.integer(index), call.integer(index))
        is_missed = _is_a_look(call) and child in world.threads
        call.thread.missed_child = (child, world.schedule.now) if is_missed else None
        if then:
            then(call)

    return handle


def added_to(handlers: dict[str, Handler]) -> dict[str, Handler]:
    return handlers | {
        "wait4": _noting_looks(0, handlers.get("wait4")),
        "waitid": _noting_looks(1, handlers.get("waitid")),
        "exit_group": lambda call: call.world.ending.add(call.thread.process.pid),
    }
