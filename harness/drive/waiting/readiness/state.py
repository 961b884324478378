"""Whether a program waits for input, judged by what its threads are doing."""

import enum
from collections.abc import Sequence

from harness.drive.program.system.snapshot import Snapshot, Thread, WaitKind
from harness.drive.waiting.readiness.history import History, is_under_way, multitasks

_WAITS_FOR_OTHERS = (WaitKind.CHILD, WaitKind.PAUSE, WaitKind.SIGNAL)


class State(enum.Enum):
    WORKING = enum.auto()
    WAITING = enum.auto()
    """It waits for input, though a timer may yet move it on."""
    STUCK = enum.auto()
    """It waits for input, and no timer will move it on."""
    DORMANT = enum.auto()
    """It does not read the terminal, and only a signal can move it on before the case times out."""
    UNKNOWN = enum.auto()


def state_of(snapshot: Snapshot, history: History) -> State:
    if is_under_way(snapshot) or snapshot.server_works:
        return State.WORKING
    if snapshot.threads is None:
        return State.UNKNOWN
    readers = {thread.pid for thread in snapshot.threads if thread.reading}
    if not readers:
        return _without_reader(snapshot.threads, snapshot, history)
    state = State.STUCK
    for thread in snapshot.threads:
        if thread.state == "opaque" or thread.is_active(history.timing):
            if _holds_back(thread, snapshot, history):
                return State.WORKING
            state = State.WAITING
        elif thread.timeout is not None and thread.pid in readers:
            state = State.WAITING
    return state


def only_input_can_wake(snapshot: Snapshot) -> bool:
    """Surer than STUCK: no thread has a timer of any kind, or waits for a lock, a pipe or a socket."""
    threads = snapshot.threads or ()
    if _may_hear_from_server(snapshot):
        return False
    inert = (thread.timeout is None and (thread.reading or thread.waits_for in _WAITS_FOR_OTHERS) for thread in threads)
    return any(thread.reading for thread in threads) and all(inert) and not snapshot.alarm and not snapshot.unread


def is_shut_in(snapshot: Snapshot) -> bool:
    """It waits for input, and no thread can be woken by a timeout or from outside the run. Alarms are left aside."""
    threads = snapshot.threads or ()
    if snapshot.unread or snapshot.exiting or not any(thread.reading for thread in threads):
        return False
    if _may_hear_from_server(snapshot):
        return False
    return all(thread.state == "blocked" and thread.is_enclosed and thread.timeout is None for thread in threads)


def _may_hear_from_server(snapshot: Snapshot) -> bool:
    return snapshot.server_works or (bool(snapshot.server) and any(one.sockets for one in snapshot.threads or ()))


def _holds_back(thread: Thread, snapshot: Snapshot, history: History) -> bool:
    """Whether an active thread keeps the harness from typing, though another is on the terminal."""
    role = "background" if thread.state == "opaque" else thread.role
    if role == "loose" and history.waits_for_children and multitasks(snapshot.threads or ()):
        return True
    if role != "involved":
        return snapshot.now - history.first_read < history.timing.settle
    if thread.state == "busy":
        return True
    if not thread.reading:
        return not _is_heartbeat(thread, snapshot, history)
    return history.doubts_polling or not history.polls(thread, snapshot.now)


def _is_heartbeat(thread: Thread, snapshot: Snapshot, history: History) -> bool:
    silence = snapshot.now - max(snapshot.last_input, snapshot.last_output)
    return thread.state != "busy" and thread.tid in history.heartbeats and silence >= history.timing.settle


def _is_dormant(thread: Thread, time_left: float) -> bool:
    if thread.timeout is not None:
        return thread.timeout > time_left and not thread.parked
    return thread.state == "stopped" or thread.waits_for in (*_WAITS_FOR_OTHERS, WaitKind.WRITE)


def _without_reader(threads: Sequence[Thread], snapshot: Snapshot, history: History) -> State:
    active = [thread for thread in threads if thread.is_active(history.timing)]
    if not active:
        if any(thread.state == "opaque" for thread in threads):
            return State.UNKNOWN
        return State.DORMANT if all(_is_dormant(thread, snapshot.time_left) for thread in threads) else State.WORKING
    # A game loop that peeks at the keyboard and sleeps is never seen on the terminal. With echo off, typing into it
    # adds nothing to the screen, so a wrong guess cannot reorder the output.
    if snapshot.modes.raw and all(_is_heartbeat(thread, snapshot, history) for thread in active):
        return State.WAITING
    return State.WORKING
