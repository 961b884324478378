"""Sorting a port's failure: only in layout, in words, or in numbers."""

import pytest

from harness.compare.contrast import contrast
from harness.model.results import Contrast

GOLDEN = b"You have 3 lives.\nGo on?\n"


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (GOLDEN.upper(), Contrast("layout", ("lowercase",))),
        (b"You  have 3 lives.\n\nGo on?\n", Contrast("layout", ("spaces", "blank-lines"))),
        (b"\x1b[1mYou have 3 lives. \x1b[m\r\nGo on?\n", Contrast("layout", ("ansi", "crlf", "trailing-space"))),
        (b"You have 3 lives! Go on", Contrast("layout", ("words",))),
        (b"YOU HAVE -3 LIVES GO ON", Contrast("numbers", (), "you have 3 lives go", "you have -3 lives go")),
        (b"You have 4 lives.\nStop?\n", Contrast("words", (), "have 3 lives go on", "have 4 lives stop")),
        (b"", Contrast("words", (), "you have 3", "")),
    ],
)
def test_kinds(actual, expected):
    assert contrast({None: (GOLDEN, actual)}, False) == expected


def test_no_filter_is_offered_for_a_saved_file():
    assert contrast({"save.txt": (GOLDEN, GOLDEN.upper())}, False) == Contrast("layout")


def test_many_ports_get_a_sentence_each_and_the_filters_cure(suite):
    said = {"a": "Won 3", "b": "WON 3", "c": "won, 3!", "d": "Won 4", "e": "Lost 3"}
    ports = {name: ["echo", text] for name, text in said.items()}
    outcome = suite.case("Won 3\n", implementations=ports).run()
    outcome.says("equal with filters: [lowercase]", '"won 4", where the golden has "won 3"', "1 fail (1 in numbers)")
    assert "first difference" not in outcome.text
    kinds = [run["contrast"] and run["contrast"]["kind"] for run in outcome.cases[0]["runs"]]
    assert kinds == [None, "layout", "layout", "numbers", "words"]
    suite.case(implementations={name: ports[name] for name in "ab"}, filters="lowercase").run("--update").passes()


def test_a_port_with_another_fault_is_not_only_off_in_layout(suite):
    outcome = suite.case("hi\n", implementations={"a": "echo hi", "b": ["sh", "-c", "echo HI; exit 3"]}).run()
    assert [run["contrast"] for run in outcome.cases[0]["runs"]] == [None, None]


def test_screens_are_sorted_by_their_rows(suite):
    said = {"a": "Won 3", "b": "\x1b[1m  Won 3", "c": "Won 4"}
    ports = {name: ["echo", text] for name, text in said.items()}
    runs = suite.case(implementations=ports, mode="screen").run().cases[0]["runs"]
    assert [(run["contrast"]["kind"], run["contrast"]["filters"]) for run in runs[1:]] == [
        ("layout", []),
        ("numbers", []),
    ]
