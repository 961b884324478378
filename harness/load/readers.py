"""Readers for the settings that have a shape of their own: commands, steps, filters, files."""

import os
import re
import shlex
from datetime import UTC, datetime

from harness.load import values
from harness.load.nodes import Mapping, Node, Scalar, Sequence
from harness.model.case import Build, Filter, Fixture, Implementation
from harness.model.errors import invalid
from harness.model.paths import YAML_SUFFIXES
from harness.model.screens import MAX_SIDE, Mask
from harness.model.status import Status
from harness.model.text import quoted
from harness.model.variables import VARIABLE

FILTERS = ("ansi", "crlf", "trailing-space", "lowercase", "spaces", "blank-lines", "sort", "words")
PINS = ("system", "pid", "random", "common-random", "clock", "none")
_VARIABLES_OF_A_RUN = ("HARNESS_SEED", "HARNESS_RANDOM", "HARNESS_LANG", "HARNESS_WORK", "HARNESS_PORT")


def command(node: Node) -> tuple[str, ...]:
    if isinstance(node, Sequence):
        words = values.each(values.argument, node.items)
    else:
        try:
            words = shlex.split(values.argument(node, "a command, as text or a list"))
        except ValueError as error:
            message = f"cannot split the command into words: {str(error).lower()}; correct it, or write it as a list"
            raise invalid(node.place, message) from None
    if not words or not words[0]:
        raise invalid(node.place, "the command is empty; name the program to run")
    return tuple(words)


def command_or_none(node: Node) -> tuple[str, ...]:
    """An empty list takes away one that the case would inherit."""
    return () if isinstance(node, Sequence) and not node.items else command(node)


def implementations(node: Node) -> tuple[Implementation, ...]:
    """A build's folder is filled in later, when the case is resolved."""

    def one(entry: tuple[Scalar, Node]) -> Implementation:
        name, value = values.name(entry[0]), entry[1]
        if not isinstance(value, Mapping):
            return Implementation(name, command(value))
        given = values.fields(
            value, "{command: ...}", ("command",), ("env", "optional", "build", "setup", "server", "filters")
        )
        return Implementation(
            name,
            command(given["command"]),
            tuple(env(given["env"]).items()) if "env" in given else (),
            "optional" in given and values.boolean(given["optional"]),
            Build(build(given["build"]), "") if "build" in given else None,
            (command(given["setup"]),) if "setup" in given else (),
            filters(given["filters"]) if "filters" in given else (),
            server=command(given["server"]) if "server" in given else (),
        )

    entries = values.mapping(node, "a mapping from names to commands")
    if not entries:
        raise invalid(node.place, "there are no implementations; add one, as NAME: COMMAND")
    return tuple(values.each(one, entries.values()))


def build(node: Node) -> tuple[str, ...]:
    words = command(node)
    for found in re.finditer(VARIABLE, " ".join(words)):
        if not found[1] and (name := found[2] or found[3]) in _VARIABLES_OF_A_RUN:
            raise invalid(node.place, f"one build serves every run, so it has no ${name}; use setup for that")
    return words


def shared(node: Node) -> str:
    return os.path.realpath(values.existing("file or folder", os.path.exists)(node))


def differs(node: Node) -> dict[str, str]:
    def one(entry: tuple[Scalar, Node]) -> tuple[str, str]:
        if not (reason := values.text(entry[1], "the reason why it differs")).strip():
            raise values.wrong(entry[1], "the reason why it differs")
        return values.name(entry[0]), reason

    return dict(values.each(one, values.mapping(node, "implementations' names, each with a reason").values()))


def variable(node: Node) -> str:
    return values.matching(node, r"[^=\0]+", 'a variable\'s name, with no "="')[0]


def env(node: Node) -> dict[str, str]:
    entries = values.mapping(node, "a mapping from variables to values").values()
    return dict(values.each(lambda entry: (variable(entry[0]), values.argument(entry[1])), entries))


def mask(node: Node) -> Mask:
    given = values.fields(node, "{rows: 1, columns: 70-80} or {text: REGEX}", (), ("rows", "columns", "text"))
    if not given or ("text" in given and len(given) > 1):
        raise invalid(node.place, "a mask has rows and columns, or else text; give each its own list item")
    if "text" in given:
        return Mask(text=values.regex(given["text"]))
    rows, columns = (_span(given[name]) if name in given else None for name in ("rows", "columns"))
    return Mask(rows, columns)


def _span(node: Node) -> tuple[int, int]:
    wanted = f"a number from 1 to {MAX_SIDE}, or a range such as 70-80"
    found = values.matching(node, r"(\d{1,4})(?: ?- ?(\d{1,4}))?", wanted)
    first, last = int(found[1]), int(found[2] or found[1])
    if not 1 <= first <= last <= MAX_SIDE:
        raise values.wrong(node, wanted)
    return first, last


def pins(node: Node) -> tuple[str, ...]:
    listed = values.one_or_list(values.choice("pin", *PINS))(node)
    if "pid" in listed and "system" not in listed:
        raise invalid(node.place, "pid works only beside system; write pin: [system, pid]")
    if "none" not in listed:
        return listed
    if others := [pin for pin in listed if pin != "none"]:
        raise invalid(node.place, f"none turns every pin off, so it cannot stand beside {others[0]}; remove one")
    return ()


def moment(node: Node) -> int:
    """In Unix time. A moment with no zone is in UTC."""
    wanted = "a moment in ISO 8601, such as 2031-05-06T07:08:00Z"
    try:
        given = datetime.fromisoformat(values.scalar(node, wanted))
    except ValueError:
        raise values.wrong(node, wanted) from None
    seconds = given.replace(tzinfo=given.tzinfo or UTC).timestamp()
    # The kernel's clocks end in 2262, and the seed and the run need room before that.
    if seconds < 0 or given.year >= 2200:
        raise values.wrong(node, "a moment in the years 1970 to 2199")
    if given.microsecond:
        raise values.wrong(node, "a moment in whole seconds")
    return int(seconds)


def status(node: Node) -> Status:
    wanted = "a status from 0 to 255, or a signal's name"
    number = values.integer(values.scalar(node, wanted))
    if number is None:
        return values.signal_name(node)
    if not 0 <= number <= 255:
        raise values.wrong(node, wanted)
    return number


def filter_(node: Node) -> Filter:
    if not isinstance(node, Mapping):
        return Filter(values.choice("filter", *FILTERS)(node))
    given = values.fields(node, "{replace: REGEX, with: TEXT}", ("replace", "with"))
    return Filter("replace", values.regex(given["replace"]), values.text(given["with"]))


filters = values.one_or_list(filter_)


def files(node: Node) -> tuple[Fixture, ...]:
    def written(entry: tuple[Scalar, Node]) -> Fixture:
        return Fixture(values.inner_path(entry[0]), text=values.text(entry[1]))

    def copied(item: Node) -> Fixture:
        source = values.existing("file or folder", os.path.exists)(item)
        return Fixture(os.path.basename(source), source)

    if isinstance(node, Mapping):
        fixtures = tuple(values.each(written, node.entries.values()))
    else:
        fixtures = values.one_or_list(copied)(node)
    names: set[str] = set()
    for fixture in fixtures:
        if fixture.name in names:
            raise invalid(node.place, f"two files would both be named {quoted(fixture.name)}; rename one")
        names.add(fixture.name)
    return fixtures


def transcript(node: Node) -> str:
    path = values.path(node)
    if os.path.isdir(path) or path.lower().endswith(YAML_SUFFIXES):
        raise invalid(node.place, "a golden cannot be a folder or a YAML file; name a .screen file")
    return path


def skip(node: Node) -> str | None:
    reason = values.text(node, "a reason")
    return None if reason.lower() in ("false", "no", "") else reason


def axis(node: Node) -> Scalar | list[Scalar]:
    """A seed or a language, or a list of them. They stay nodes, since a seed's name is looked up later."""

    def one(item: Node) -> Scalar:
        values.name(item)
        assert isinstance(item, Scalar)
        return item

    if not isinstance(node, Sequence):
        return one(node)
    if not node.items:
        raise invalid(node.place, "an empty list would make no case; add a value, or remove the key")
    return values.each(one, node.items)
