"""What macOS and emulation do differently, with their part played by mocks."""

import fcntl
import os
import select
import sys
import termios

import pytest
from support import GREETED, GREETER, NAMES, linux_only, python, x86_only

from harness.drive.program import pipes, terminal
from harness.drive.program.process import Process
from harness.drive.program.system import portable

pytestmark = linux_only

PORTABLE = """
import sys, click
sys.platform = "darwin"
import harness.drive.program.system
sys.platform = "linux"
from harness.drive.program.system import posix_spawn
posix_spawn.STARTS_JOBS = False
"""
TERMINAL_IS_REFUSED = """
from harness.drive.program.system import spawning
spawning._take_terminal = lambda terminal: False
"""
EMULATED = """
from harness.drive.program.system import processors
processors.NAMES.clear()
processors.NAMES.update({number: name for name, number in processors.arm64.NUMBERS.items()})
"""
SHOW_SESSION = python("import os; print(os.getsid(0) == os.getpid(), os.tcgetpgrp(0) == os.getpid())")


def harness_after(source):
    return [sys.executable, "-c", source + "import harness.cli; harness.cli.main()"]


class NoProcess(Process):
    def __init__(self):
        self.pid = 0

    def end(self, close):
        close()


def test_the_worker_leads_the_session_since_a_leaders_exit_flushes_unread_input(suite):
    suite.case("False True\n", command=SHOW_SESSION).run(
        "--repeat", 3, "-j", 1, launcher=harness_after(PORTABLE)
    ).passes()


def test_a_program_takes_the_terminal_that_the_worker_is_refused(suite):
    suite.case("True True\n", command=SHOW_SESSION).run(launcher=harness_after(PORTABLE + TERMINAL_IS_REFUSED)).passes()


def test_the_echo_of_an_end_of_file_is_not_output(monkeypatch):
    monkeypatch.setattr(terminal, "system", portable)
    channel = terminal.Terminal(terminal.Settings((80, 24), echo=True, crlf=False), lambda path: NoProcess())

    def received(printed):
        os.write(channel.slave, printed)
        select.select([channel.source], [], [])
        return channel.receive()

    channel.sendeof()
    assert received(b"a^D\b\bb") == b"ab"
    assert received(b"the program's own ^D\b\b") == b"the program's own ^D\b\b"
    channel.close()


@pytest.fixture
def macos_pipes(monkeypatch):
    def ioctl(descriptor, request, argument, real=fcntl.ioctl):
        if request == termios.FIONREAD and fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_WRONLY:
            return bytes(4)
        return real(descriptor, request, argument)

    monkeypatch.setattr(pipes, "system", portable)
    monkeypatch.setattr(fcntl, "ioctl", ioctl)


def test_unread_input_is_counted_at_the_read_end(macos_pipes):
    kept = []
    channel = pipes.Pipes(b"line\n", False, lambda ends: kept.append(os.dup(ends[0])) or NoProcess())
    assert channel.has_unread_input()
    os.read(kept[0], 9)
    assert not channel.has_unread_input()
    os.close(kept[0])
    channel.close()


def test_a_closed_input_still_breaks_the_pipe(macos_pipes):
    channel = pipes.Pipes(bytes(1 << 21), False, lambda ends: NoProcess())
    with pytest.raises(BlockingIOError):
        channel.transmit(b"more")
    with pytest.raises(BrokenPipeError):
        channel.transmit(b"more")
    channel.close()


@x86_only
def test_under_emulation_the_fallback_is_used(suite):
    suite.case(GREETED, command=python(GREETER), input=NAMES, prompt=r"\? ", timeout=5)
    assert suite.run(launcher=harness_after(EMULATED)).passes().run["sync"] == "quiet"


@x86_only
def test_under_emulation_the_language_pins_stand_in(suite):
    suite.case("", command="true", pin="system").run(launcher=harness_after(EMULATED)).passes().says("instead")


def test_without_proc_the_language_pins_stand_in(suite):
    suite.case("", command="true", pin="system").run(launcher=harness_after(PORTABLE)).passes().says("instead")


def test_a_server_is_awaited_without_proc(suite):
    address = "import os, socket, time; address = '127.0.0.1', int(os.environ['HARNESS_PORT'])\n"
    server = python(address + "time.sleep(0.2); server = socket.create_server(address); input()")
    client = python(address + "socket.create_connection(address); print('in')")
    suite.case("in\n", server=server, command=client).run(launcher=harness_after(PORTABLE)).passes()
