"""The fixture `harness_spawn`."""

import contextlib
import signal

import pexpect
import pytest
from support import GREETER, is_alive, linux_only, python, sh

from harness.pytest_plugin.fixture import spawn


def test_pexpects_methods_mix_with_waiting_for_input(harness_spawn):
    child = harness_spawn(python("import time; time.sleep(0.3)\n" + GREETER))
    assert isinstance(child, pexpect.spawn) and child.wait_for_input() == b"name? "
    child.sendline("ann")
    child.expect("hello")
    assert (child.before, child.wait_for_input(), child.wait_for_input()) == (b"ann\r\n", b" ann\r\nname? ", b"")
    child.sendline("bye")
    with pytest.raises(pexpect.EOF):
        child.wait_for_input()
    child.expect(pexpect.EOF)
    assert (child.before, child.wait(), child.isalive()) == (b"bye\r\n", 0, False)


def test_it_has_a_cases_clean_environment(harness_spawn, monkeypatch):
    monkeypatch.setenv("STRAY", "stray")
    child = harness_spawn(
        sh("echo $STRAY $HARNESS_SEED; stty size; cat a -; exit 3"), seed=5, size="40x9", files={"a": "b"}
    )
    assert child.wait_for_input() == b"5\r\n9 40\r\nb"
    child.sendeof()
    child.expect(pexpect.EOF)
    child.close()
    assert (child.exitstatus, child.signalstatus) == (3, None)


def test_signals_and_timeouts(harness_spawn):
    child = harness_spawn(sh("echo so far; exec sleep 100"))
    child.expect("so")
    with pytest.raises(pexpect.TIMEOUT, match="did not wait for input"):
        child.wait_for_input(0.2)
    child.expect("far")
    child.sendintr()
    assert (child.wait(), child.signalstatus) == (None, signal.SIGINT)


@linux_only
def test_no_process_is_left_behind():
    with contextlib.ExitStack() as cleanup:
        child = spawn(__file__, cleanup, sh("trap '' HUP; (setsid sleep 100 & echo $!); read a; sleep 100"))
        pids = [int(child.wait_for_input()), child.pid]
        assert all(map(is_alive, pids))
    assert not any(map(is_alive, pids))


def test_a_wrong_call_says_what_is_wrong(harness_spawn):
    with pytest.raises(ValueError, match="takes no input"):
        harness_spawn("cat", input=["a"])
    with pytest.raises(pexpect.ExceptionPexpect, match="there is no program"):
        harness_spawn("no-such-program")


def test_an_expect_that_timed_out_takes_no_output(harness_spawn):
    child = harness_spawn("sh -c 'echo the disk is full; read x'")
    child.expect_exact("the")
    assert child.expect_exact(["ok", pexpect.TIMEOUT], timeout=0.2) == 1
    assert child.wait_for_input() == b" disk is full\r\n"
