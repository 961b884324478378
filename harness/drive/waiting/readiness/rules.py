"""One function for each thing that the harness may be waiting to do. None of them changes anything."""

import math

from harness.drive.program.system.snapshot import Snapshot
from harness.drive.waiting.readiness.history import History, Settling
from harness.drive.waiting.readiness.state import State, is_shut_in, only_input_can_wake, state_of
from harness.drive.waiting.readiness.types import GiveUp, Go, NotYet, Turn
from harness.model.timing import Timing


def _is_busy(snapshot: Snapshot) -> bool:
    return any(thread.state == "busy" for thread in snapshot.threads or ())


def _is_reading(snapshot: Snapshot) -> bool:
    return any(thread.reading for thread in snapshot.threads or ())


def for_step(
    snapshot: Snapshot, history: History, turn: Turn, settling: Settling | None = None, has_prompt: bool = False
) -> Go | NotYet:
    """Send a step, take a frame, or apply `end`. `settling` is given while a prompt or a wait step matches."""
    timing, silence = history.timing, history.silence(snapshot)
    if snapshot.drawing and silence < timing.patience and not only_input_can_wake(snapshot):
        return NotYet("drawing")
    if settling:
        if not _has_settled(snapshot, settling, timing, patient=turn.need == "line" or turn.follows != "wait"):
            return NotYet("settling")
        return Go("wait-step" if turn.follows == "wait" else "prompt")
    state = state_of(snapshot, history)
    if state is State.STUCK:
        return Go("read")
    if turn.is_lenient and _has_had_time(snapshot, history):
        return Go("patience")
    if state is State.DORMANT and turn.need == "rest":
        return Go("rest") if silence >= timing.settle else NotYet("settling")
    if snapshot.server_works:
        return NotYet("working")
    if has_prompt and turn.follows == "line":
        return Go("patience") if state is State.WAITING and silence >= timing.patience else NotYet("no-prompt")
    if state is State.WAITING:
        return Go("read" if history.polling_since == math.inf else "polling")
    # A case with a prompt may be one whose program never blocks on the terminal, and a single key brings no prompt.
    if state is not State.UNKNOWN and (not has_prompt or snapshot.unread):
        return NotYet("working")
    enough = timing.settle * timing.start_up_settles if snapshot.untouched else timing.settle
    return Go("silence") if silence >= enough else NotYet("unseen")


def _has_had_time(snapshot: Snapshot, history: History) -> bool:
    may_take_input = _is_reading(snapshot) or bool(history.heartbeats)
    return may_take_input and not snapshot.unread and snapshot.now - snapshot.last_input >= history.timing.patience


def _has_settled(snapshot: Snapshot, settling: Settling, timing: Timing, patient: bool) -> bool:
    """`patient`: also sit out a short sleep, unless it turns out to be one of a silent polling loop."""
    if snapshot.now - settling.since >= timing.rest:
        return True
    if snapshot.server_works:
        return False
    if _is_busy(snapshot):
        return snapshot.now - settling.busy_since >= timing.settle
    sleeps = any(thread.wakes_soon(timing) for thread in snapshot.threads or ())
    return not patient or not sleeps or _is_reading(snapshot) or settling.sleeps_again


def for_exit(snapshot: Snapshot, history: History) -> NotYet | GiveUp:
    """The steps are used up, and the program should end by itself."""
    state, silence, timing = state_of(snapshot, history), history.silence(snapshot), history.timing
    if state is State.STUCK and not snapshot.alarm:
        return GiveUp("blocked")
    if state in (State.STUCK, State.WAITING):
        patience = history.patience if state is State.WAITING else timing.patience
        return GiveUp("out-of-patience") if silence >= patience else NotYet("timers")
    if silence >= timing.patience and snapshot.at_prompt and not _is_busy(snapshot):
        return GiveUp("out-of-patience")
    return NotYet("unseen" if state is State.UNKNOWN and silence >= timing.settle else "working")


def for_old_text(snapshot: Snapshot, history: History, printed_again: bool) -> Go | NotYet:
    """Meet a wait step with text that was there before the last step, or may be its echo. The answer may yet come."""
    if only_input_can_wake(snapshot):
        return Go("read")
    waits = printed_again or state_of(snapshot, history) in (State.STUCK, State.WAITING, State.UNKNOWN)
    return (
        Go("patience") if waits and snapshot.now - snapshot.last_input >= history.timing.patience else NotYet("timers")
    )


def for_missing_text(snapshot: Snapshot, timing: Timing) -> GiveUp | NotYet:
    """A wait step has no match yet. An alarm with no handler is unseen, and may end one process and wake another."""
    if not is_shut_in(snapshot):
        return NotYet("working")
    is_alone = len({thread.pid for thread in snapshot.threads or ()}) == 1
    silence = snapshot.now - max(snapshot.last_input, snapshot.last_output)
    return GiveUp("blocked") if is_alone or silence >= timing.patience else NotYet("timers")


def for_late_answer(snapshot: Snapshot, timing: Timing, since: float) -> Go | NotYet:
    """Stop a program whose golden is being confirmed. It has seemed ready since that moment."""
    if snapshot.now - since >= timing.confirmation:
        return Go("patience")
    timers = (thread.timeout for thread in snapshot.threads or ())
    is_due = snapshot.alarm or any(timeout is not None and timeout < timing.short_timer for timeout in timers)
    return NotYet("timers") if is_due or snapshot.server_works or _is_busy(snapshot) else Go("read")


def for_query(snapshot: Snapshot, timing: Timing, since: float) -> Go | NotYet:
    """Answer what the program asked its terminal at that moment.

    vim draws another screen if an answer overtakes its start-up, so an answer waits until the program rests.
    """
    if not _is_busy(snapshot) or _is_reading(snapshot):
        return Go("rest")
    return Go("patience") if snapshot.now - since >= 2 * timing.settle else NotYet("working")


def for_keystroke(snapshot: Snapshot, interrupts: bool) -> Go | NotYet:
    """Pass on a key that a person typed ahead. It waits, to be judged by the modes in which it is read."""
    if snapshot.threads is None:
        return Go("silence")
    if snapshot.unread or _is_busy(snapshot):
        return NotYet("working")
    return Go("read") if interrupts or not snapshot.modes.lines or _is_reading(snapshot) else NotYet("working")


def is_idle(snapshot: Snapshot, timing: Timing) -> bool:
    """Nothing is running or about to wake. Where that cannot be seen, all has been silent for a while."""
    if snapshot.threads is None:
        return snapshot.now - max(snapshot.last_input, snapshot.last_output) >= timing.settle
    return not any(thread.is_active(timing) for thread in snapshot.threads)
