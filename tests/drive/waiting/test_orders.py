"""The orders of events that keep the driver from flaking. The last two are tested on real processes."""

import os
from types import SimpleNamespace

import pytest
from support import python, sh

from harness.drive.capture.stream import Stream
from harness.drive.program.connection import Connection
from harness.drive.program.system.snapshot import Modes, Thread, WaitKind
from harness.drive.waiting.observer import Observer
from harness.drive.waiting.readiness.history import History
from harness.drive.waiting.readiness.types import Turn
from harness.drive.waiting.real_time import RealTime
from harness.model.timing import Timing


class Program:
    """Stands for a channel and its inspector. It always seems to wait, and prints the next of `late` at each look."""

    error_source = -1
    process = SimpleNamespace(births_and_ends=None, pid=1, status=None, descriptor=None, wakeup=None, poll=lambda: None)

    def __init__(self):
        self.source, self.sink = os.pipe()
        self.events, self.late = [], []
        self.capture = Stream()
        connection = Connection(self, self, self.capture.feed, 30, 1000)
        self.turns = RealTime(Observer(connection, self.capture, Timing(), None), History(Timing()))

    def receive(self):
        self.events.append("read")
        return os.read(self.source, 3)

    def modes(self):
        return Modes()

    def has_unread_input(self):
        self.events.append("poll")
        return False

    def look(self):
        self.events.append("look")
        os.write(self.sink, self.late.pop(0) if self.late else b"")
        return [Thread(1, 1, "blocked", waits_for=WaitKind.READ, reading=True)]


@pytest.fixture
def program():
    program = Program()
    yield program
    os.close(program.source)
    os.close(program.sink)


def test_unread_input_is_polled_before_the_threads_are_looked_at(program):
    program.turns.await_turn(Turn())
    assert program.events == ["poll", "look"]


def test_output_after_a_go_voids_it(program):
    program.late = [b"a> ", b"b> "]
    program.turns.await_turn(Turn())
    assert (program.events.count("look"), program.capture.printed) == (3, b"a> b> ")


def test_a_look_is_put_off_while_more_output_is_likely(program):
    os.write(program.sink, b"ab\ncd\n> ")
    program.turns.await_turn(Turn())
    assert program.events == ["read"] * 3 + ["poll", "look"]


def test_ctrl_c_is_echoed_before_the_signal(suite):
    command = sh("trap 'echo bye; exit 0' INT; read x")
    suite.case("^Cbye\n", command=command, input=[{"key": "ctrl-c"}]).run("--repeat", 100).passes()


def test_a_pipes_first_input_is_there_before_the_launch(suite):
    command = python("import os; os.set_blocking(0, False); print(os.read(0, 9), os.read(0, 9))")
    suite.case("b'a\\n' b''\n", command=command, mode="pipe", input=["a"]).run("--repeat", 10).passes()
