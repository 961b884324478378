"""A run's port is its own, and is found in output only as a whole number."""

import re

import pytest

from harness.drive.launch import port
from harness.model.variables import whole_number


def test_a_reserved_port_is_not_given_again(monkeypatch):
    first, held = port.reserve()
    monkeypatch.setattr("random.SystemRandom.sample", lambda *_: [first, *port.PORTS])
    with held:
        second, also_held = port.reserve()
        also_held.close()
    assert second != first


@pytest.mark.parametrize(
    ("text", "is_port"),
    [
        (":23456.", True),
        ("db23456.sock", True),
        ("123456", False),
        ("234567", False),
        ("0.23456", False),
        ("23456.5", False),
    ],
)
def test_a_longer_number_is_not_the_port(text, is_port):
    assert bool(re.search(whole_number("23456"), text)) is is_port
