"""The waiting rules, row by row, with made-up threads and a made-up clock."""

import pytest

from harness.drive.program.system.snapshot import Modes, Snapshot, Thread, WaitKind
from harness.drive.waiting.readiness import rules
from harness.drive.waiting.readiness.history import History, Settling
from harness.drive.waiting.readiness.types import GiveUp, Go, NotYet, Turn
from harness.model.timing import Timing

NEVER = None
RAW = Modes(lines=False, echo=False)
READER = Thread(1, 1, "blocked", waits_for=WaitKind.READ, reading=True)
LOOP = READER._replace(waits_for=WaitKind.OTHER)
BUSY = Thread(1, 1, "busy")
SLEEPER = Thread(1, 1, "blocked", waits_for=WaitKind.OTHER, timeout=0.1)
HELPER = SLEEPER._replace(tid=2)
PARKED = HELPER._replace(waits_for=WaitKind.LOCK, timeout=0.5, parked=True)


def child(role, thread=BUSY):
    return thread._replace(pid=2, tid=2, role=role)


def renewing(thread):
    """It wakes each time that its timeout ends, and waits again."""
    return lambda now: thread._replace(stamp=b"%d" % (now / thread.timeout + 1e-6))


def looks(threads, **facts):
    """A snapshot every 10 ms for 20 s, in silence."""
    for tick in range(2000):
        now = tick / 100
        seen = threads and [thread(now) if callable(thread) else thread for thread in threads]
        yield Snapshot(now, seen, time_left=30 - now, **facts)


def first(decide, threads, confirming=False, **facts):
    """The time and the basis of the first decision that is not to wait."""
    history = History(Timing(), confirming)
    for snapshot in looks(threads, **facts):
        history.observe(snapshot)
        if not isinstance(decision := decide(snapshot, history), NotYet):
            assert decide(snapshot, history) == decision, "a question must change nothing"
            return pytest.approx(snapshot.now, abs=0.02), decision.basis
    return NEVER


def step(has_prompt=False, **turn):
    return lambda snapshot, history: rules.for_step(snapshot, history, Turn(**turn), has_prompt=has_prompt)


STEPS = {
    "a blocked read": ([READER], {}, (0, "read")),
    "unread input": ([READER], {"unread": True}, NEVER),
    "the program has gone": ([READER], {"exiting": True}, NEVER),
    "running": ([BUSY], {}, NEVER),
    "another thread runs": ([READER, BUSY._replace(tid=2)], {}, NEVER),
    "a short timed read": ([LOOP._replace(timeout=3.4)], {}, NEVER),
    "a long timed read": ([LOOP._replace(timeout=3.6)], {}, (0, "read")),
    "a quick polling loop": ([renewing(LOOP._replace(timeout=0.05))], {}, (0.3, "polling")),
    "a slow polling loop": ([renewing(LOOP._replace(timeout=1))], {}, (1.75, "polling")),
    "a parked thread": ([READER, PARKED], {}, (0, "read")),
    "a thread's one sleep": ([READER, HELPER], {}, NEVER),
    "a heartbeat": ([READER, renewing(HELPER)], {}, (3.5, "read")),
    "a background job": ([READER, child("background")], {}, (0.25, "read")),
    "a child on a pipe": ([READER, child("involved")], {}, NEVER),
    "a loose child of a plain reader": ([READER, child("loose")], {}, (0.25, "read")),
    "a loose child of an event loop": ([LOOP, child("loose")], {}, (3.5, "read")),
    "a game loop that peeks": ([renewing(SLEEPER)], {"modes": RAW}, (3.5, "read")),
    "an animation in line mode": ([renewing(SLEEPER)], {}, NEVER),
    "a system that does not tell": (None, {}, (0.25, "silence")),
    "the same before any output": (None, {"untouched": True}, (2, "silence")),
    "a program that may not be inspected": ([Thread(1, 1, "opaque")], {}, (0.25, "silence")),
    "an open update that a timer may end": ([READER, PARKED], {"drawing": True}, (3.5, "read")),
    "an open update that nothing will end": ([READER], {"drawing": True}, (0, "read")),
}


@pytest.mark.parametrize("row", STEPS)
def test_when_a_step_is_sent(row):
    threads, facts, expected = STEPS[row]
    assert first(step(), threads, **facts) == expected


def test_a_program_at_rest_gets_only_signals():
    resting = [SLEEPER._replace(timeout=99)]
    assert (first(step(need="rest"), resting), first(step(), resting)) == ((0.25, "rest"), NEVER)


def test_a_confirming_run_is_slower_to_trust_a_polling_loop():
    assert first(step(), [renewing(LOOP._replace(timeout=0.05))], confirming=True) == (3.8, "polling")


def test_a_prompt_that_is_due_is_waited_for_unless_the_program_is_stuck():
    assert first(step(has_prompt=True), [LOOP._replace(timeout=9)]) == (3.5, "patience")
    assert first(step(has_prompt=True), [READER]) == (0, "read")
    assert first(step(has_prompt=True, follows="key"), [BUSY]) == (0.25, "silence")


@pytest.mark.parametrize(
    ("threads", "need", "seconds"),
    [
        ([LOOP._replace(timeout=1)], "line", 0),
        ([BUSY], "reader", 0.25),
        ([SLEEPER], "reader", 0),
        ([SLEEPER], "line", 3.5),
        ([renewing(SLEEPER)], "line", 0.1),
    ],
)
def test_after_a_wait_step_only_a_line_sits_out_a_sleep(threads, need, seconds):
    settling = Settling(Timing(), 0)

    def decide(snapshot, history):
        settling.observe(snapshot)
        return rules.for_step(snapshot, history, Turn(need, "wait"), settling)

    assert first(decide, threads) == (seconds, "wait-step")


@pytest.mark.parametrize(
    ("threads", "facts", "expected"),
    [
        ([READER], {}, (0, "blocked")),
        ([READER], {"alarm": True}, (3.5, "out-of-patience")),
        ([lambda now: LOOP._replace(timeout=max(4, 9 - now))], {}, (10, "out-of-patience")),
        ([LOOP._replace(timeout=99)], {}, (3.5, "out-of-patience")),
        ([SLEEPER], {}, NEVER),
        (None, {}, NEVER),
        (None, {"at_prompt": True}, (3.5, "out-of-patience")),
    ],
)
def test_when_a_program_is_taken_to_want_more_input(threads, facts, expected):
    assert first(rules.for_exit, threads, **facts) == expected
    assert isinstance(rules.for_exit(Snapshot(0, [READER]), History(Timing())), GiveUp)


@pytest.mark.parametrize(
    ("threads", "printed_again", "expected"),
    [
        ([READER], False, (0, "read")),
        ([READER, PARKED], False, (3.5, "patience")),
        ([READER, HELPER._replace(waits_for=WaitKind.OTHER, timeout=None)], False, (3.5, "patience")),
        ([BUSY], False, NEVER),
        ([BUSY], True, (3.5, "patience")),
    ],
)
def test_when_old_text_meets_a_wait_step(threads, printed_again, expected):
    assert first(lambda snapshot, history: rules.for_old_text(snapshot, history, printed_again), threads) == expected


@pytest.mark.parametrize(
    ("threads", "alarm", "seconds"),
    [
        ([READER], False, 0),
        ([READER], True, 3.5),
        ([READER, PARKED], False, 3.5),
        ([READER, PARKED._replace(timeout=60)], False, 0),
        ([READER, child("background", SLEEPER)], False, 3.5),
    ],
)
def test_how_long_a_confirming_run_waits_for_a_late_answer(threads, alarm, seconds):
    assert first(lambda snapshot, _: rules.for_late_answer(snapshot, Timing(), 0), threads, alarm=alarm)[0] == seconds


@pytest.mark.parametrize(("threads", "seconds"), [([SLEEPER], 0), ([READER, BUSY], 0), (None, 0), ([BUSY], 0.5)])
def test_when_a_query_is_answered(threads, seconds):
    assert first(lambda snapshot, _: rules.for_query(snapshot, Timing(), 0), threads)[0] == seconds


@pytest.mark.parametrize(
    ("threads", "modes", "interrupts", "goes"),
    [
        ([READER], Modes(), False, True),
        ([SLEEPER], Modes(), False, False),
        ([SLEEPER], Modes(), True, True),
        ([SLEEPER], RAW, False, True),
        ([BUSY], RAW, True, False),
    ],
)
def test_when_a_persons_key_is_passed_on(threads, modes, interrupts, goes):
    assert isinstance(rules.for_keystroke(Snapshot(0, threads, modes), interrupts), Go) == goes
