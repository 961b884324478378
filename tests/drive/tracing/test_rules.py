"""When the clock moves and which timer fires, as tables."""

import pytest

from harness.drive.program.system.snapshot import Snapshot, Thread
from harness.drive.tracing.schedule import OVERSHOOT, Schedule
from harness.drive.waiting.readiness import pinned
from harness.drive.waiting.readiness.pinned import INPUT_PATIENCE, Rest
from harness.drive.waiting.readiness.types import Advance, GiveUp, Go, NotYet
from harness.model.timing import Timing

RULES = [
    (pinned.until, Rest(0), [10], Advance(10)),
    (pinned.until, Rest(0, 4), [10], Advance(4)),
    (pinned.until, Rest(0, 11), [10], Advance(10)),
    (pinned.until, Rest(10, 10), [10], Advance(10)),
    (pinned.until, Rest(12, 10), [10], Advance(10)),
    (pinned.until, Rest(10, 11), [10], Go("pace")),
    (pinned.until, Rest(0, online=True, lasted=9), [10], NotYet("network")),
    (pinned.until, Rest(0, online=True, lasted=10), [10], Advance(10)),
    (pinned.onward, Rest(0), [], NotYet("working")),
    (pinned.onward, Rest(0, 10**18), [], Advance(10**18)),
    (pinned.onward, Rest(5, 9, online=True, lasted=3), [], NotYet("network")),
    (pinned.onward, Rest(5, 9, online=True, lasted=4), [], Advance(9)),
    (pinned.for_step, Rest(0), [None, 10], NotYet("working")),
    (pinned.for_step, Rest(0, 99), [None, 10], Advance(99)),
    (pinned.for_step, Rest(5, 99), [3, 10], Advance(13)),
    (pinned.for_step, Rest(13, 99), [3, 10], Go("pace")),
    (pinned.for_step, Rest(3), [3, 0], Go("pace")),
    (pinned.for_exit, Rest(0), [None, 7], NotYet("working")),
    (pinned.for_exit, Rest(0, 2 * INPUT_PATIENCE), [None, 7], Advance(2 * INPUT_PATIENCE)),
    (pinned.for_exit, Rest(0), [0, 7], GiveUp("blocked")),
    (pinned.for_exit, Rest(0, online=True, lasted=6), [0, 7], NotYet("timers")),
    (pinned.for_exit, Rest(0, online=True, lasted=7), [0, 7], GiveUp("blocked")),
    (pinned.for_exit, Rest(9, INPUT_PATIENCE + 5), [5, 7], Advance(INPUT_PATIENCE + 5)),
    (pinned.for_exit, Rest(9, INPUT_PATIENCE + 6), [5, 7], GiveUp("out-of-patience")),
    (pinned.for_a_while, Rest(0), [10], Go("patience")),
    (pinned.for_a_while, Rest(0, 10), [10], Advance(10)),
    (pinned.for_a_while, Rest(0, 11), [10], Go("patience")),
    (pinned.is_dormant, Rest(0, lasted=1), [30, 2], False),
    (pinned.is_dormant, Rest(0, lasted=2), [30, 2], True),
    (pinned.is_dormant, Rest(5, 35, lasted=99), [30, 2], False),
    (pinned.is_dormant, Rest(5, 36), [30, 2], True),
]


@pytest.mark.parametrize(("rule", "rest", "arguments", "expected"), RULES)
def test_rule(rule, rest, arguments, expected):
    decision = rule(rest, *arguments)
    assert (type(decision), decision) == (type(expected), expected)


@pytest.mark.parametrize(
    ("timers", "order"),
    [
        ([(9, (), 1), (5, (1,), 2)], [1, 0]),
        ([(5, (2,), 1), (5, (1, 1), 2), (5, (1,), 3), (5, (), 4)], [3, 2, 1, 0]),
        ([(5, (1,), 9), (5, (1,), 2)], [0, 1]),
    ],
    ids=["by deadline", "then by place", "then as they were set"],
)
def test_timers_fire_one_at_a_time_and_never_by_id(timers, order):
    schedule, fired = Schedule(), []
    for index, timer in enumerate(timers):
        schedule.add(*timer, lambda index=index: fired.append(index))
    for count in range(1, len(timers) + 1):
        assert schedule.advance(99)
        assert (fired, schedule.fired) == (order[:count], count)
    assert schedule.next_deadline is None


@pytest.mark.parametrize(
    ("now", "deadline", "to", "fires", "then"),
    [(0, 5, 4, False, 4), (0, 5, 5, True, 5 + OVERSHOOT), (10**6, 5, 5, True, 10**6), (9, 99, 4, False, 9)],
)
def test_the_clock_stops_at_a_timer_and_never_goes_back(now, deadline, to, fires, then):
    schedule = Schedule()
    schedule.advance(now)
    timer = schedule.add(deadline, (), 1, lambda: None)
    assert (schedule.advance(to), schedule.now) == (fires, then)
    assert schedule.cancel(timer) is not fires
    assert not schedule.advance(10**9)


@pytest.mark.parametrize(
    ("reading", "unread", "since_input", "is_woken"),
    [(True, True, 0.01, True), (True, False, 0.01, False), (False, True, 0.01, False), (True, True, 1, False)],
)
def test_a_reader_that_has_yet_to_wake_for_its_input_is_not_at_rest(reading, unread, since_input, is_woken):
    snapshot = Snapshot(since_input, [Thread(1, 1, "blocked", reading=reading)], unread=unread)
    assert pinned.is_being_woken(snapshot, Timing()) == is_woken
