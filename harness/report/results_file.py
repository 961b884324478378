"""results.json: the records of `model.results`, field for field. docs/reports.md describes it."""

import binascii
import functools
import json
import types
import typing
from collections.abc import Callable
from typing import Any

from harness.model.errors import HarnessError, Place, invalid
from harness.model.results import Results
from harness.model.text import visible

VERSION = 1


def dumps(results: Results) -> bytes:
    """One case to a line, so that a large file can be searched and is never held twice as objects."""
    head = {"version": VERSION, "summary": results.summary} | _plain(results._replace(cases=()))
    del head["cases"]
    cases = ",\n".join(json.dumps(_plain(case)) for case in results.cases)
    return f'{json.dumps(head)[:-1]}, "cases": [\n{cases}\n]}}\n'.encode()


def _plain(value: Any) -> Any:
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
    try:
        document = json.loads(content)
        if not isinstance(document, dict) or "version" not in document or "cases" not in document:
            raise ValueError('it has no "version" and "cases"')
        if document["version"] != VERSION:
            raise ValueError(f"it has version {document['version']!r}, and this harness reads version {VERSION}")
        results: Results = _reader(Results)(document)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg.lower()}; write it again with `harness run`"
        raise invalid(Place(name, error.lineno, error.colno), message) from None
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise HarnessError(visible(f"cannot use {name} as results: {error}")) from None
    return results


@functools.cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if hasattr(kind, "_fields"):
        return _record_reader(kind)
    if origin is tuple:
        item = _reader(parts[0])
        return lambda value: tuple(map(item, _checked(value, list)))
    if origin is typing.Literal:
        # A later version may add reasons.
        return lambda value: _checked(value, str) if "mismatch" in parts or value in parts else _checked(value)
    if origin in (typing.Union, types.UnionType):
        others = [part for part in parts if part is not types.NoneType]
        read = _reader(others[0]) if len(others) == 1 else lambda value: _checked(value, *others)
        return lambda value: None if value is None else read(value)
    if kind is bytes:
        return lambda value: value.encode() if isinstance(value, str) else binascii.a2b_base64(value["base64"])
    return lambda value: _checked(value, *((int, float) if kind is float else (kind,)))


def _record_reader(kind: Any) -> Callable[[Any], Any]:
    readers = {name: _reader(hint) for name, hint in typing.get_type_hints(kind).items()}

    def read(value: Any) -> Any:
        fields = {}
        for name, item in _checked(value, dict).items():
            try:
                if name in readers:
                    fields[name] = readers[name](item)
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        if missing := readers.keys() - fields.keys() - kind._field_defaults.keys():
            raise ValueError(f'"{min(missing)}" is missing')
        return kind(**fields)

    return read


def _checked(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError(f"{json.dumps(value)[:40]} does not belong here")
    return value
