"""Decides from what a program's threads are doing whether it waits for input. docs/waiting.md gives the rules."""

import enum
import math
import time
from typing import NamedTuple

from harness.drive.system.types import Inspector, Thread

LONG = 3.5
"""A wait with a shorter timeout is left to expire: the program may be about to answer."""


class State(enum.Enum):
    WORKING = enum.auto()
    WAITING = enum.auto()
    """It waits for input, though a timer may yet move it on."""
    STUCK = enum.auto()
    """It waits for input, and nothing else will move it on."""
    DORMANT = enum.auto()
    """It does not read the terminal, and only a signal can move it on before the case times out."""
    UNKNOWN = enum.auto()


class _Timer(NamedTuple):
    stamp: bytes
    earliest_end: float


def ends_soon(thread: Thread) -> bool:
    return thread.timeout is not None and thread.timeout < LONG


def is_active(thread: Thread) -> bool:
    return thread.state == "busy" or ends_soon(thread)


def _is_dormant(thread: Thread, time_left: float) -> bool:
    if thread.timeout is not None:
        return time_left < thread.timeout < math.inf
    return thread.state == "stopped" or thread.call in ("wait4", "waitid", "pause", "rt_sigsuspend", "write")


class Watch:
    """Follows a program through each stretch of silence."""

    def __init__(self, inspector: Inspector, settle: float, doubting: bool) -> None:
        self._inspector = inspector
        self._settle = settle
        self._doubting = doubting
        self.polling_since = math.inf
        """When the program first looked like a polling loop, since the last input."""
        self._heartbeats: set[int] = set()
        """Threads known to sleep in an endless, silent loop."""
        self._children_run_on = False
        """A child has outlasted the wait for it, so others are not waited for."""
        self._first_read = math.inf
        self._begin_silence(-math.inf)

    def catch_up(self, last_input: float, last_output: float) -> None:
        """Take in when the program was last sent something, and when it last printed."""
        if last_input > self._first_read:
            self._first_read = self.polling_since = math.inf
        if (latest := max(last_input, last_output)) > self._silent_since:
            self._begin_silence(latest)

    def _begin_silence(self, now: float) -> None:
        self._silent_since = self._last_look = now
        self._timers: dict[int, _Timer] = {}
        self._expiries: dict[int, list[float]] = {}
        self.patience = LONG
        """How long a silence must last before a WAITING program is taken to want more input."""

    def state(self, threads: list[Thread], now: float, *, raw: bool, time_left: float) -> State:
        """`raw`: the terminal is out of line mode, with echo off."""
        self._follow_timers(threads, now)
        readers = {thread.pid for thread in threads if thread.reading}
        if not readers:
            return self._without_reader(threads, now, raw, time_left)
        self._first_read = min(self._first_read, now)
        state = State.STUCK
        for thread in threads:
            if thread.state == "opaque" or is_active(thread):
                if self._holds_back(thread, threads, readers, now):
                    return State.WORKING
                state = State.WAITING
            elif thread.timeout is not None and thread.pid in readers:
                state = State.WAITING
                if thread.timeout < time_left and now - self._silent_since < LONG:
                    self.patience = max(self.patience, now - self._silent_since + thread.timeout + 1)
        return state

    def _follow_timers(self, threads: list[Thread], now: float) -> None:
        stamps = {thread.tid: thread.stamp for thread in threads if thread.state != "busy"}
        busy = any(thread.state == "busy" for thread in threads[:1])
        for tid, timer in list(self._timers.items()):
            if stamps.get(tid) != timer.stamp and not (busy and tid not in stamps):
                del self._timers[tid]
                if now >= timer.earliest_end:
                    self._expiries.setdefault(tid, []).append(now)
        for thread in threads:
            if thread.timeout is not None and ends_soon(thread) and thread.tid not in self._timers:
                self._timers[thread.tid] = _Timer(thread.stamp, self._last_look + thread.timeout * 0.9)
        self._last_look = now

    def _holds_back(self, thread: Thread, threads: list[Thread], readers: set[int], now: float) -> bool:
        role = "background" if thread.state == "opaque" else self._inspector.role(thread.pid, readers)
        if role != "involved":
            # A program with an event loop or threads may be waiting for its child. One in a plain read cannot be.
            multitasks = any(not (t.reading and t.call == "read") for t in threads if t.pid in readers)
            if role == "loose" and multitasks and not self._children_run_on:
                self._children_run_on = now - self._first_read >= LONG
                return True
            return now - self._first_read < self._settle
        if thread.state == "busy":
            return True
        if not thread.reading:
            return not self._is_heartbeat(thread, now)
        # An event loop may wake a moment early and wait again, so one renewal does not yet make a polling loop.
        expiries = self._expiries.get(thread.tid)
        if not expiries or now - expiries[0] < self._settle * (1 if len(expiries) > 2 else 3):
            return True
        # A chain of silent timers looks the same, and comes to an end. One loop that goes on ends the doubt.
        self.polling_since = min(self.polling_since, now)
        self._doubting &= now - self.polling_since < LONG
        return self._doubting

    def _is_heartbeat(self, thread: Thread, now: float) -> bool:
        silence = now - self._silent_since
        if silence >= LONG and sum(map(len, self._expiries.values())) >= 2:
            self._heartbeats.add(thread.tid)
        return thread.tid in self._heartbeats and silence >= self._settle

    def _without_reader(self, threads: list[Thread], now: float, raw: bool, time_left: float) -> State:
        active = [thread for thread in threads if is_active(thread)]
        if not active:
            if any(thread.state == "opaque" for thread in threads):
                return State.UNKNOWN
            return State.DORMANT if all(_is_dormant(thread, time_left) for thread in threads) else State.WORKING
        # A game loop that peeks at the keyboard and sleeps is never seen on the terminal. With echo off, typing into
        # it adds nothing to the screen, so a wrong guess cannot reorder the output.
        if raw and all(thread.state != "busy" and self._is_heartbeat(thread, now) for thread in active):
            return State.WAITING
        return State.WORKING


class Cue:
    """A prompt or a wait step has matched. That comes a moment before the program is ready, so let it come to rest."""

    def __init__(self, settle: float, patient: bool) -> None:
        """`patient`: also sit out a short sleep, unless it turns out to be one of a silent polling loop."""
        self._since = time.monotonic()
        self._settle = settle
        self._patient = patient
        self._busy_since = 0.0
        self._first_sleep: tuple[int, list[bytes]] | None = None

    def has_rested(self, threads: list[Thread], printed: int) -> bool:
        waited = time.monotonic() - self._since
        if any(thread.state == "busy" for thread in threads):
            self._busy_since = self._busy_since or time.monotonic()
            return time.monotonic() - self._busy_since >= self._settle or waited >= LONG
        self._busy_since = 0.0
        sleepers = [thread.stamp for thread in threads if ends_soon(thread)]
        if not self._patient or not sleepers or any(thread.reading for thread in threads) or waited >= LONG:
            return True
        if self._first_sleep is None or self._first_sleep[0] != printed:
            self._first_sleep = printed, sleepers
        return sleepers != self._first_sleep[1]


def activity(inspector: Inspector, threads: list[Thread]) -> str:
    """What the program is doing, to end the sentence "it timed out while ..."."""

    def rank(thread: Thread) -> tuple[bool, ...]:
        idle = thread.call in ("wait4", "waitid", "rt_sigsuspend", "futex")
        return thread.state == "stopped", thread.state == "busy", ends_soon(thread), thread.reading, not idle

    if not threads:
        return "it was ending"
    thread = max(threads, key=rank)
    if thread.state != "blocked":
        doing = {
            "busy": "running",
            "stopped": "stopped by a signal",
            "opaque": "asleep, and the system does not say why",
        }
        return f"{inspector.name(thread.pid)} was {doing[thread.state]}"
    if thread.reading:
        doing_it = "polling the terminal" if ends_soon(thread) else "waiting on the terminal"
    elif thread.timeout is not None:
        doing_it = "sleeping"
    elif thread.call == "write":
        doing_it = "blocked in a write that nothing takes"
    else:
        doing_it = f"blocked in {thread.call or 'a system call'}, on something other than the terminal"
    return f"{inspector.name(thread.pid)} was {doing_it}"
