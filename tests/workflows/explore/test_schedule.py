"""How `explore --time` is shared out."""

import math

import pytest

from harness.workers.pool import Pool
from harness.workflows.explore import schedule
from harness.workflows.explore.schedule import Schedule, Stage


@pytest.mark.parametrize(("seconds", "end"), [(5, 4.5), (30, 28.5), (1000, 980), (None, math.inf)])
def test_the_last_stage_leaves_time_to_start_and_to_clear_up(monkeypatch, seconds, end):
    monkeypatch.setattr(schedule.time, "monotonic", lambda: 0)
    pool = Pool(1)
    with Schedule(seconds, keep=True).during(Stage.KEEPING, pool):
        assert pool.deadline == end
