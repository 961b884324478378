"""Readers for the plain kinds of value: each takes a node, and gives a value or raises the fault."""

import os
import re
import signal
import warnings
from collections.abc import Callable, Iterable
from typing import TypeVar

from harness.load.nodes import Mapping, Node, Refused, Scalar, Sequence
from harness.model.errors import Fault, InvalidFiles, invalid, suggestion
from harness.model.screens import MAX_SIDE
from harness.model.text import is_printable, quoted

T = TypeVar("T")
S = TypeVar("S")
Read = Callable[[Node], T]

MAX_SECONDS = 86_400
MAX_NAME_BYTES = 120

DECIMAL = r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_UNITS = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}


def wrong(node: Node, wanted: str, if_nested: str = "") -> InvalidFiles:
    """The fault of a node that is not what is wanted. `if_nested` ends its message for a list or a mapping."""
    if isinstance(node, Refused):
        return InvalidFiles([])
    if isinstance(node, Scalar) and is_blank(node):
        advice = 'text that starts with "#" or "&" needs quotes, and empty text is written ""'
        return invalid(node.place, f"expected {wanted}, found nothing; {advice}")
    if isinstance(node, Scalar):
        return invalid(node.place, f"expected {wanted}, found {quoted(node.text)}")
    found = "a list" if isinstance(node, Sequence) else "a mapping"
    return invalid(node.place, f"expected {wanted}, found {found}{if_nested}")


def is_blank(node: Node) -> bool:
    return isinstance(node, Scalar) and node.plain and not node.text


def each(read: Callable[[S], T], items: Iterable[S]) -> list[T]:
    """Read every item, so that all their faults are reported at once."""
    values: list[T] = []
    failures: list[InvalidFiles] = []
    for item in items:
        try:
            values.append(read(item))
        except InvalidFiles as error:
            failures.append(error)
    if failures:
        raise InvalidFiles(fault for failure in failures for fault in failure.faults)
    return values


def one_or_list(read: Read[T]) -> Read[tuple[T, ...]]:
    return lambda node: tuple(each(read, node.items if isinstance(node, Sequence) else [node]))


def mapping(node: Node, wanted: str) -> dict[str, tuple[Scalar, Node]]:
    if not isinstance(node, Mapping):
        raise wrong(node, wanted)
    return node.entries


def fields(node: Node, wanted: str, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> dict[str, Node]:
    entries = mapping(node, wanted)
    known = required + optional
    faults = [unknown_key(key, known) for name, (key, _) in entries.items() if name not in known]
    missing = [Fault(node.place, f'"{name}" is missing; write {wanted}') for name in required if name not in entries]
    if faults or missing:
        raise InvalidFiles(faults or missing)
    return {name: value for name, (_, value) in entries.items()}


def unknown_key(key: Scalar, known: Iterable[str]) -> Fault:
    return Fault(key.place, f"unknown key {quoted(key.text)}; {suggestion(key.text, known)}")


def scalar(node: Node, wanted: str, if_nested: str = "") -> str:
    """One value as it is written, such as a number or a name."""
    if not isinstance(node, Scalar) or is_blank(node):
        raise wrong(node, wanted, if_nested)
    return node.text


def text(node: Node, wanted: str = "text") -> str:
    """Free text, which YAML may have taken for a list or a mapping."""
    return scalar(node, wanted, "; if it is meant as text, put it in quotes")


def argument(node: Node, wanted: str = "text") -> str:
    """Text that goes to the operating system, which ends it at a NUL."""
    value = text(node, wanted)
    if "\0" in value:
        raise invalid(node.place, "a command, variable or path cannot hold a NUL character; remove it")
    return value


def matching(node: Node, pattern: str, wanted: str) -> re.Match[str]:
    if found := re.fullmatch(pattern, scalar(node, wanted), re.ASCII):
        return found
    raise wrong(node, wanted)


def choice(what: str, *words: str) -> Read[str]:
    def read(node: Node) -> str:
        word = scalar(node, "one of " + ", ".join(words))
        if word not in words:
            raise invalid(node.place, f"unknown {what} {quoted(word)}; {suggestion(word, words)}")
        return word

    return read


def boolean(node: Node) -> bool:
    truth = TRUTH.get(scalar(node, "true or false").lower())
    if truth is None:
        raise wrong(node, "true or false")
    return truth


def integer(word: str) -> int | None:
    return int(word) if re.fullmatch(r"[-+]?[0-9](?:_?[0-9]){0,99}", word) else None


def count(node: Node, most: int) -> int:
    wanted = f"a whole number from 1 to {most:,}"
    number = integer(scalar(node, wanted))
    if number is None or not 1 <= number <= most:
        raise wrong(node, wanted)
    return number


def seconds(node: Node, may_be_zero: bool = False) -> float:
    wanted = f"a number of seconds, {'from' if may_be_zero else 'above'} 0 and at most {MAX_SECONDS:,}"
    value = float(matching(node, DECIMAL, wanted)[0])
    if value > MAX_SECONDS or not (value or may_be_zero):
        raise wrong(node, wanted)
    return value


def byte_count(node: Node) -> int:
    wanted = "a number of bytes above 0, such as 1000000 or 10 MiB"
    found = matching(node, r"(\d(?:_?\d){0,17}) ?([A-Za-z]*)", wanted)
    count = int(found[1]) * _UNITS.get(found[2].lower(), 0)
    if not count:
        raise wrong(node, wanted)
    return count


def size(node: Node) -> tuple[int, int]:
    wanted = f"columns by rows, such as 80x24, each from 1 to {MAX_SIDE}"
    columns, rows = map(int, matching(node, r"(\d{1,5}) ?[xX×] ?(\d{1,5})", wanted).groups())
    if not (0 < columns <= MAX_SIDE and 0 < rows <= MAX_SIDE):
        raise wrong(node, wanted)
    return columns, rows


def signal_name(node: Node) -> str:
    word = scalar(node, "a signal's name")
    names = signal.Signals.__members__
    name = "SIG" + word.upper().removeprefix("SIG")
    if name not in names:
        raise invalid(node.place, f"unknown signal {quoted(word)}; {suggestion(name, names, 'write it as SIGTERM')}")
    return names[name].name


def regex(node: Node) -> str:
    pattern = text(node, "the text of a regex")
    if problem := regex_problem(pattern):
        raise invalid(node.place, problem)
    return pattern


def regex_problem(pattern: str) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        return f"bad regex {quoted(pattern)}: {error}; put a backslash before a character that is meant as it is"
    return None if pattern else "an empty regex matches anything; write what to look for"


def name(node: Node) -> str:
    value = scalar(node, "a name")
    if problem := name_problem(value):
        raise invalid(node.place, problem)
    return value


def name_problem(value: str) -> str | None:
    """Why `value` cannot be one part of a path and of an id."""
    if "/" in value or "\\" in value or value.startswith("."):
        return f'the name {quoted(value)} could reach outside its folder; use no slash, and no "." at the start'
    if not value.strip() or not is_printable(value) or "::" in value:
        return f'{quoted(value)} cannot be a name; use printable text without "::"'
    if len(value.encode()) > MAX_NAME_BYTES:
        return f"the name is longer than the limit of {MAX_NAME_BYTES} bytes; shorten it"
    return None


def inner_path(node: Node) -> str:
    """The path of something inside the run's fresh folder."""
    if (value := output_path(node)) == ".":
        raise invalid(node.place, f"{quoted(text(node))} is the run's folder itself; name a file in it")
    return value


def output_path(node: Node) -> str:
    """The path of the run's fresh folder, which is ".", or of something inside it."""
    written = argument(node, "a file's name")
    if not written:
        raise wrong(node, "a file's name")
    value = os.path.normpath(written)
    if os.path.isabs(value) or ".." in written.split("/"):
        raise invalid(node.place, f'{quoted(written)} reaches outside the run\'s folder; use a name with no ".."')
    return value


def path(node: Node) -> str:
    """An absolute path, from one that is relative to the file that says it."""
    written = argument(node, "a path")
    if not written:
        raise wrong(node, "a path")
    return os.path.abspath(os.path.join(os.path.dirname(node.place.file), written))


def existing(what: str, exists: Callable[[str], bool]) -> Read[str]:
    def read(node: Node) -> str:
        value = path(node)
        if not exists(value):
            advice = "give a path that is relative to this file"
            raise invalid(node.place, f"there is no {what} {quoted(text(node), 200)}; {advice}")
        return value

    return read
