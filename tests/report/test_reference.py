"""The reference of results.json keeps up with the records."""

import re
import typing

from support import PROJECT

from harness.model import results
from harness.model.transcript import Reason


def test_every_field_and_reason_is_documented():
    reference = (PROJECT / "docs/results.md").read_text(encoding="utf-8")
    records = [kind for kind in vars(results).values() if hasattr(kind, "_fields")]
    names = {name for record in records for name in record._fields} | set(typing.get_args(Reason))
    assert results.Results in records
    assert names <= set(re.findall(r"`([\w-]+)`", reference))
