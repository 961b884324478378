"""results.json: the records of `model.results`, field for field. docs/results.md describes it."""

import binascii
import json
import time
from typing import Any

from harness.model.errors import HarnessError, Place, invalid
from harness.model.grouping import with_signatures
from harness.model.results import Results, SentStep
from harness.model.text import visible

VERSION = 1


def timestamp() -> str:
    """The present, as `Results.started` gives it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def dumps(results: Results) -> bytes:
    """One case to a line, so that a large file can be searched and is never held twice as objects."""
    head = {"version": VERSION, "summary": results.summary} | _plain(results._replace(cases=()))
    del head["cases"]
    cases = ",\n".join(json.dumps(_plain(case)) for case in with_signatures(results.cases))
    return f'{json.dumps(head)[:-1]}, "cases": [\n{cases}\n]}}\n'.encode()


def _plain(value: Any) -> Any:
    if isinstance(value, SentStep):
        # There are many, and each is flat.
        return value._asdict()
    if isinstance(value, tuple):
        if hasattr(value, "_fields"):
            return dict(zip(value._fields, map(_plain, value), strict=True))
        return list(map(_plain, value))
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return {"base64": binascii.b2a_base64(value, newline=False).decode()}
    return value


def loads(content: bytes, name: str) -> Results:
    """Fields that it does not know are ignored, and those that are absent take their defaults."""
    # Late: cattrs is slow to import, and a run only writes results.
    from harness.report.decoding import decoded

    try:
        document = json.loads(content)
        if not isinstance(document, dict) or "version" not in document or "cases" not in document:
            raise ValueError('it has no "version" and "cases"')
        if document["version"] != VERSION:
            raise ValueError(f"it has version {document['version']!r}, and this harness reads version {VERSION}")
        return decoded(document)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg.lower()}; write it again with `harness run`"
        raise invalid(Place(name, error.lineno, error.colno), message) from None
    except (ValueError, RecursionError) as error:
        raise HarnessError(visible(f"cannot use {name} as results: {error}")) from None
