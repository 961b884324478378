"""From the parsed JSON of a results file to its records. cattrs walks the types; the hooks stop it from coercing."""

import binascii
import json
from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

import cattrs
from cattrs.cols import is_namedtuple, list_structure_factory, namedtuple_dict_structure_factory

from harness.model.results import Results
from harness.model.status import Status
from harness.model.transcript import Reason

Hook = Callable[[Any, Any], Any]


def decoded(document: dict[str, Any]) -> Results:
    """Raises ValueError, which names the first field that is wrong."""
    try:
        return _CONVERTER.structure(document, Results)
    except cattrs.BaseValidationError as error:
        raise ValueError(_first_fault(error)) from None


def _first_fault(error: BaseException) -> str:
    if not isinstance(error, cattrs.BaseValidationError):
        return str(error)
    inner = error.exceptions[0]
    if not isinstance(error, cattrs.ClassValidationError):
        return _first_fault(inner)
    field = next(note.name for note in inner.__notes__ if isinstance(note, cattrs.AttributeValidationNote))
    return f'"{field}" is missing' if isinstance(inner, KeyError) else f"{field}: {_first_fault(inner)}"


def _misplaced(value: Any) -> ValueError:
    return ValueError(f"{json.dumps(value)[:40]} does not belong here")


def _only(*kinds: type, then: Hook = lambda value, _: value) -> Hook:
    """A hook that takes values of these JSON types alone."""

    def hook(value: Any, wanted: Any) -> Any:
        if type(value) not in kinds:
            raise _misplaced(value)
        return then(value, wanted)

    return hook


def _bytes(value: Any, _: Any) -> bytes:
    match value:
        case str():
            return value.encode()
        case {"base64": str(text)}:
            return binascii.a2b_base64(text)
    raise _misplaced(value)


def _choice(value: Any, wanted: Any) -> Any:
    if value not in get_args(wanted):
        raise _misplaced(value)
    return value


def _made_from(origin: object) -> Callable[[object], bool]:
    return lambda wanted: get_origin(wanted) is origin


def _tuple_hook(wanted: Any) -> Hook:
    items = list_structure_factory(wanted, _CONVERTER)
    return _only(list, then=lambda value, _: tuple(items(value, wanted)))


def _record_hook(wanted: Any) -> Hook:
    return _only(dict, then=namedtuple_dict_structure_factory(wanted, _CONVERTER))


_CONVERTER = cattrs.Converter()
for _kind in (str, int, bool):
    _CONVERTER.register_structure_hook(_kind, _only(_kind))
_CONVERTER.register_structure_hook(float, _only(int, float))
_CONVERTER.register_structure_hook(bytes, _bytes)
_CONVERTER.register_structure_hook(Status | None, _only(int, str, type(None)))
_CONVERTER.register_structure_hook_func(_made_from(Literal), _choice)
# A later version may add reasons.
_CONVERTER.register_structure_hook_func(lambda wanted: wanted == Reason, _only(str))
_CONVERTER.register_structure_hook_factory(_made_from(tuple), _tuple_hook)
_CONVERTER.register_structure_hook_factory(is_namedtuple, _record_hook)
