"""Joining the pauses that part the keys of a line."""

import pytest

from harness.model.steps import Key, Line, Pause, Secret, Text, Type
from harness.workflows.recording.whole_lines import with_lines_whole

ENTER = Key("enter")
PARTED = [Pause("1"), Text("a"), Pause("0.2"), Text("b"), Pause("0.5"), ENTER]


@pytest.mark.parametrize(
    ("untimed", "expected"),
    [
        ([Line("ab")], [Pause("1.7"), Line("ab")]),
        ([Type("ab"), ENTER], [Pause("1.15"), Type("ab"), Pause("0.5"), ENTER]),
        ([Text("a"), Text("b"), ENTER], PARTED),
        ([Line("a"), Line("b")], PARTED),
    ],
)
def test_text_is_joined_and_commands_are_not(untimed, expected):
    assert with_lines_whole(PARTED, untimed) == expected


def test_secrets_and_the_last_keys_stay_as_they_are():
    secret, rest = [Pause("2"), Secret("pw")], [Pause("3"), Text("q")]
    joined = with_lines_whole([*secret, *PARTED, *rest], [Secret("pw"), Line("ab"), Text("q")])
    assert joined == [*secret, Pause("1.7"), Line("ab"), *rest]
