"""When a server counts as working."""

import pytest

from harness.drive.program.system.snapshot import Thread
from harness.drive.waiting.readiness.server import ServerHabits
from harness.model.timing import Timing

SLEEP = Thread(1, 1, "blocked", timeout=0.1)
LOOP = SLEEP._replace(sockets=(7, 8))


@pytest.mark.parametrize(
    ("thread", "works"),
    [
        (Thread(1, 1, "busy"), True),
        (SLEEP, True),
        (LOOP, True),
        (LOOP._replace(timeout=None), False),
        (LOOP._replace(timeout=30), False),
        (SLEEP._replace(sockets=(7,)), False),
    ],
)
def test_a_server_with_no_habits(thread, works):
    assert ServerHabits(Timing()).works([thread], 0) is works


def test_the_tick_of_an_idle_loop_is_no_work_but_a_sleep_in_its_handler_is():
    habits = ServerHabits(Timing())
    habits.take_as_idle([LOOP])
    assert (habits.works([LOOP], 0), habits.works([SLEEP], 0)) == (False, True)


def test_a_sleep_that_goes_on_for_ever_is_learnt():
    habits = ServerHabits(Timing())
    assert [habits.works([SLEEP], now, last_input) for now, last_input in [(0, 0), (3, 0), (4, 0), (5, 5)]] == [
        True,
        True,
        False,
        False,
    ]
