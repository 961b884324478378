"""Writing YAML, and changing a user's file without disturbing it."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness.load import writing
from harness.load.editing import root_of, with_settings


@given(st.lists(st.text() | st.text("ab -:#1.$~=", max_size=5)))
def test_any_text_is_read_back_as_written(lines):
    text = writing.document({"input": lines})
    assert writing.value_of(root_of(text, "t.yaml")) == yaml.safe_load(text) == {"input": lines}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# only\n", "# only\ncases:\n  - name: n\n    input: [x]\n"),
        ("cases:\n- name: a  # c\n# end", "cases:\n- name: a  # c\n# end\n- name: n\n  input: [x]\n"),
        (
            "cases:\n    -\n      name: a\n      input: |\n        - y\n      # its own\n# next\nseed: 1\n",
            "cases:\n    -\n      name: a\n      input: |\n        - y\n      # its own\n"
            "    - name: n\n      input: [x]\n# next\nseed: 1\n",
        ),
        ('{"cases": [{"name": "a"}]}', '{"cases": [{"name": "a"}, {name: n, input: [x]}]}'),
        ("cases: []\n", "cases:\n  - name: n\n    input: [x]\n"),
        ("cases:\nseed: 1\n", "cases:\n  - name: n\n    input: [x]\nseed: 1\n"),
        (
            "cases:\n  - name: n  # c\n    input:\n      - old\n    tags: [t]\n  - name: b\n",
            "cases:\n  - name: n  # c\n    input: [x]\n    tags: [t]\n  - name: b\n",
        ),
        ("cases:\n  - {name: n, input_file: é}\n", "cases:\n  - {name: n, input: [x]}\n"),
        ("cases:\n  - name: n\n  - name: b\n", "cases:\n  - name: n\n    input: [x]\n  - name: b\n"),
    ],
)
def test_setting_a_case_leaves_the_rest_alone(before, after):
    assert with_settings(before, "t.yaml", "n", {"input": ["x"]}) == after
