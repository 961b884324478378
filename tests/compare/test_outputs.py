"""Saved files are held to goldens: JSON and YAML as data, and others as bytes."""

import itertools
import json
import random
import re

import pytest
from support import sh

from harness.compare.data import BadData, parsed
from harness.compare.values import differing_values, sentence, shortened
from harness.compare.verdict import same


@pytest.mark.parametrize(
    ("name", "one", "other", "equal"),
    [
        ("s.json", '{"a": 1, "b": "\\u00e9"}', '{"b":"é","a":1}\n', True),
        ("s.json", "[1]", "[1.0]", False),
        ("s.json", "[1.0]", "[1.00]", False),
        ("s.json", "[1]", "[true]", False),
        ("s.json", "[1]", '["1"]', False),
        ("s.json", "[1, 2]", "[2, 1]", False),
        ("s.json", "[]", "{}", False),
        ("s.yaml", "a: [x, 'y']  # c", "a:\n- x\n- y\n", True),
        ("s.yaml", "a: no", "a: false", False),
        ("s.yaml", "a: 007", "a: 7", False),
        ("s.yaml", "a: 1", "a: '1'", False),
        ("s.yaml", "a: !one x", "a: !two x", False),
        ("s.yaml", "a: 1", "a: 1\n---\nb: 2", False),
        *[
            ("s.yaml", f"a: {n}", f"a: '{n}'", False)
            for n in ("08901", "-09", "0o17", "1e3", "1.5E3", "-.5", "no", "~", "")
        ],
        *[("s.yaml", f"a: {text}", f"a: '{text}'", True) for text in ("1.2.3", "0o8", "1e", "12 b", "e3", ".")],
        ("s.yaml", "08901: a", "'08901': a", False),
        ("s.yaml", "a: !!str 08901", "a: '08901'", True),
        ("s.yaml", "a: !!int '08901'", "a: 08901", True),
        ("s.yaml", "a: ! 12", "a: 12", False),
        *[("s.yaml", "", text, False) for text in ("{}", "[]", "---", "''", "null", "no document")],
        ("s.yaml", "", "# nothing", True),
        ("s.yaml", "a\n---\nb", "[a, b]", False),
        ("s.yaml", "a\n---\nb", "{document 1: a, document 2: b}", False),
        ("s.txt", '{"a": 1}', '{"a":1}', False),
    ],
)
def test_what_counts_as_the_same(name, one, other, equal):
    assert same(name, one.encode(), other.encode()) is equal


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.json", '{"a": 1, "a": 1}'),
        ("s.yaml", "a: 1\na: 1"),
        ("s.json", "{"),
        ("s.yaml", "[" * 5000),
        ("s.yaml", "&a [*a]"),
    ],
    ids=["json-twice", "yaml-twice", "syntax", "deep", "cycle"],
)
def test_bad_data(name, text):
    with pytest.raises(BadData):
        parsed(name, text.encode())


def paths(old, new):
    return tuple(sentence(shortened(one)) for one in differing_values(parsed("s.json", old), parsed("s.json", new)))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (list(range(60)), list(range(1, 60)), ["[0]: removed, was 0"]),
        ([{"a": 1, "b": 2}], [{"c": [3]}, {"b": 2, "a": 1}], ['[0]: added, {"c": [3]}']),
        ([0] * 11, [1] * 11, [f"[{index}]: expected 0, got 1" for index in range(11)]),
        ([1, 2, 3], [3, 1, 2], ["[0]: expected 1, got 3", "[1]: expected 2, got 1", "[2]: expected 3, got 2"]),
        ([0, 1, 2, {"a": 3}], [1, 2, {"a": 4}], ["[0]: removed, was 0", '[3, now 2]["a"]: expected 3, got 4']),
        ({"z": 1, "a": 1}, {"z": 2, "a": 2}, ['["z"]: expected 1, got 2', '["a"]: expected 1, got 2']),
        ("x" * 500 + "a", "x" * 500 + "b", [f'the whole: expected ...{"x" * 60}a", got ...{"x" * 60}b"']),
    ],
)
def test_values_are_shown_in_order_and_where_they_differ(old, new, expected):
    assert list(paths(json.dumps(old).encode(), json.dumps(new).encode())) == expected


def test_every_index_is_one_at_which_its_file_holds_the_value():
    lists = [list(items) for size in range(5) for items in itertools.permutations("0123", size)]
    for old, new in random.Random(1).sample(list(itertools.product(lists, lists)), 300):
        for path, expected, actual in differing_values(old, new):
            indexes = [int(index) for index in re.findall(r"\d+", path)]
            assert expected is None or old[indexes[0]] == expected
            assert actual is None or new[indexes[-1]] == actual
            assert sorted(old) != sorted(new) or None not in (expected, actual)


def test_differences_are_named_by_path_with_no_key_ignored():
    old, new = b'{"__p": {"l": [1, 2]}, "gone": [], "t": 1}', b'{"__p": {"l": [1, 3, "x"]}, "t": [1]}'
    assert paths(old, new) == (
        '["__p"]["l"][1]: expected 2, got 3',
        '["__p"]["l"][2]: added, "x"',
        '["gone"]: removed, was []',
        '["t"]: expected 1, got [1]',
    )


def test_outputs_through_a_run(suite):
    def saving(script):
        return suite.case(command=sh(f"mkdir d; {script}"), outputs=["d/log.txt", "s.json"])

    saving("echo a > d/log.txt; echo [1] > s.json").run("--update").passes()
    assert (suite.text("cases/t.d--log.txt.golden"), suite.text("cases/t.s.json.golden")) == ("a\n", "[1]\n")
    saving("echo b > d/log.txt; echo [2] > s.json").run().fails("mismatch").says(
        "in d/log.txt at line 1", "[0]: expected 1"
    )
    for script in ("echo [1] > s.json", "mkfifo d/log.txt; echo [1] > s.json", "echo a > d/log.txt; echo [ > s.json"):
        saving(script).run("--update").fails("mismatch", "bad-output")
    assert suite.text("cases/t.s.json.golden") == "[1]\n"
