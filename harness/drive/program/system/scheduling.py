"""Keeps a worker out of its programs' way on Linux. The programs inherit none of it.

A worker that does not take the CPU on waking lets its program get to the prompt first. One that stays on its own core
does not drag its program onto another worker's. Without either, a warm session takes about a tenth longer.
"""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import NamedTuple


class _Scheduling(NamedTuple):
    policy: int
    cores: list[int]

    def apply(self) -> None:
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, self.policy, os.sched_getparam(0))
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, self.cores)


_programs: _Scheduling | None = None
_worker: _Scheduling | None = None


def schedule_as_worker(core: int) -> None:
    """Become a batch process, and stay on the `core`th core unless that is negative."""
    global _programs, _worker
    if sys.platform != "linux":
        return
    with contextlib.suppress(OSError):
        policy, cores = os.sched_getscheduler(0), sorted(os.sched_getaffinity(0))
        _programs = _Scheduling(policy, cores)
        if policy == os.SCHED_OTHER:
            policy = os.SCHED_BATCH
        if core >= 0:
            cores = [cores[core % len(cores)]]
        _worker = _Scheduling(policy, cores)
        _worker.apply()


@contextlib.contextmanager
def scheduled_as_program() -> Iterator[None]:
    """Have the usual scheduler and every core meanwhile, for a new process to inherit."""
    if _programs:
        _programs.apply()
    try:
        yield
    finally:
        if _worker:
            _worker.apply()
