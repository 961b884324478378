"""What is remembered from one look to the next must not outlive its truth."""

import contextlib
import os
import select
import subprocess
import sys
import time

import pytest

from harness.drive.program.system import proc
from harness.drive.program.system.proc_inspector import ProcInspector
from harness.drive.program.system.types import Inspected

pytestmark = pytest.mark.skipif(sys.platform != "linux" or not proc.tells(), reason="needs Linux's /proc")


def at_rest(inspector):
    deadline = time.monotonic() + 30
    while (thread := inspector.look()[0]).state != "blocked" or not thread.call_name.startswith("epoll"):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return thread


def test_a_sleeping_event_loop_is_judged_by_what_it_watches_now():
    master, slave = os.openpty()
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, master)
        stack.callback(os.close, slave)
        epoll = stack.enter_context(select.epoll())
        code = f"import select; select.epoll.fromfd({epoll.fileno()}).poll()"
        child = stack.enter_context(subprocess.Popen([sys.executable, "-Sc", code], pass_fds=(epoll.fileno(), slave)))
        stack.callback(child.kill)
        inspector = ProcInspector(
            Inspected(child.pid, os.getpid(), proc.own_children(), device=os.fstat(slave).st_rdev)
        )
        stack.callback(inspector.close)

        assert [at_rest(inspector).reading for _ in range(3)] == [False] * 3
        epoll.register(slave, select.EPOLLIN)
        assert [at_rest(inspector).reading for _ in range(3)] == [True] * 3
        epoll.unregister(slave)
        assert not at_rest(inspector).reading
