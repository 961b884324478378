"""Each setting, described once. Validation, the JSON Schema and the reference table all come from here."""

import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from harness.load import readers, values
from harness.model.keys import KEY_ALIASES, KEYS
from harness.model.steps import STEPS

Schema = dict[str, Any]


class Setting(NamedTuple):
    read: values.Read[Any]
    schema: Schema
    meaning: str
    default: str = ""


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _either(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def _one_or_list(item: Schema) -> Schema:
    return _either(item, _list(item))


def _named(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def _record(properties: Schema, *required: str) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def _choice(what: str, words: tuple[str, ...], meaning: str, default: str) -> Setting:
    return Setting(values.choice(what, *words), {"enum": list(words)}, meaning, default)


def _in_any_case(words: Iterable[str]) -> Schema:
    """The list serves completion. A schema's regex takes no flags, so each letter is given in both cases."""

    def spelt(word: str) -> str:
        return "".join(f"[{c}{c.upper()}]" if c.isalpha() else "[-+]" if c == "-" else re.escape(c) for c in word)

    listed = list(words)
    return _either({"enum": listed}, {"type": "string", "pattern": f"^(?:{'|'.join(map(spelt, listed))})$"})


# The loader takes every scalar as text. An editor reads `no`, `007` and `~` as other types, and `"30"` as a string.
TEXT: Schema = {"type": ["string", "number", "boolean", "null"]}
_STRING: Schema = {"type": "string"}
_BOOLEAN = _either({"type": "boolean"}, _in_any_case(values.TRUTH))
_SECONDS = _either(
    {"type": "number", "exclusiveMinimum": 0, "maximum": values.MAX_SECONDS},
    {"type": "string", "pattern": f"^{values.DECIMAL}$"},
)
_COMMAND = _one_or_list(TEXT)
_KEY = _in_any_case([*KEYS, *KEY_ALIASES])
_STEP = _either(TEXT, *(_record({name: _KEY if kind.reader == "key" else TEXT}, name) for name, kind in STEPS.items()))

SETTINGS: dict[str, Setting] = {
    "program": Setting(values.name, TEXT, "A folder in `programs/`, whose `program.yaml` gives defaults."),
    "command": Setting(
        readers.command, _COMMAND, "A list of words, or a string split as a shell splits words. No shell runs it."
    ),
    "implementations": Setting(
        readers.implementations,
        _named(_either(_COMMAND, _record({"command": _COMMAND, "env": _named(TEXT), "optional": _BOOLEAN}, "command"))),
        "In place of `command`: names, each with a command or `{command, env, optional}`. All must give the one "
        "golden. An `optional` one is skipped when its executable is absent; a case in which none ran fails.",
    ),
    "mode": _choice(
        "mode",
        ("pty", "pipe", "screen"),
        "`pty`: a real terminal, which echoes what is typed. `pipe`: stdin is a pipe, and stdout and stderr are one "
        "stream. `screen`: a terminal emulator; the golden holds the rendered screen after each step.",
        "`pty`",
    ),
    "input": Setting(readers.steps, _either(TEXT, _list(_STEP)), "A list of steps, or a block of lines."),
    "input_file": Setting(values.existing("file", os.path.isfile), TEXT, "In place of `input`: a text file of lines."),
    "seed": Setting(
        readers.axis,
        _one_or_list(TEXT),
        "An integer, or a name from `seeds/<program>.yaml`. A list makes one case for each.",
        "`0`",
    ),
    "lang": Setting(
        readers.axis,
        _one_or_list(TEXT),
        "A language code. A list makes one case for each. The locale changes only if `env` maps it.",
        "`en`",
    ),
    "env": Setting(readers.env, _named(TEXT), "Variables to set. They merge with those of the file and the program."),
    "pass_env": Setting(
        values.one_or_list(readers.variable), _one_or_list(TEXT), "Variables to let through from the caller."
    ),
    "exit": Setting(
        readers.status,
        _either({"type": "integer", "minimum": 0, "maximum": 255}, _STRING),
        "The expected exit status, or a signal's name such as `SIGINT`. Even with `end: stop`, any but 0 must come.",
        "`0`",
    ),
    "end": _choice(
        "ending",
        ("exit", "eof", "stop", "wait"),
        "When the steps are used up and the program waits again: `exit` fails the case, `eof` ends the input, and "
        "`stop` kills the program and judges the screen so far. `wait` is `stop`, but fails if the program has exited. "
        "In `pipe` mode the input always ends.",
        "`exit`",
    ),
    "echo": Setting(values.boolean, _BOOLEAN, "`false` starts the terminal with echo off.", "`true`"),
    "size": Setting(values.size, _STRING, "The terminal's columns by rows.", "`80x24`"),
    "timeout": Setting(values.seconds, _SECONDS, "Seconds for one run.", "`30`"),
    "max_output": Setting(
        values.byte_count,
        {"type": ["integer", "string"]},
        "Bytes that one run may print, or leave in one of its `outputs`.",
        "`64 MiB`",
    ),
    "prompt": Setting(values.regex, TEXT, "For when waiting cannot be seen: a regex that ends the output."),
    "settle": Setting(values.seconds, _SECONDS, "For when waiting cannot be seen: seconds of silence.", "`0.25`"),
    "cwd": Setting(
        values.existing("folder", os.path.isdir),
        TEXT,
        "The working folder, unless `files` or `outputs` ask for a fresh one.",
        "`$HARNESS_DIR`",
    ),
    "files": Setting(
        readers.files,
        _either(_one_or_list(TEXT), _named(TEXT)),
        "Run in a fresh folder that holds these: a list of files and folders to copy, or names with their text.",
    ),
    "outputs": Setting(
        values.one_or_list(values.inner_path),
        _one_or_list(TEXT),
        "Files that the program must leave in its folder, which is then a fresh one. Each is held to a golden.",
    ),
    "filters": Setting(
        values.one_or_list(readers.filter_),
        _one_or_list(
            _either({"enum": list(readers.FILTERS)}, _record({"replace": TEXT, "with": TEXT}, "replace", "with"))
        ),
        "Applied in order before the output is judged or stored: `ansi`, `crlf`, `trailing-space`, "
        "`{replace: REGEX, with: TEXT}`.",
    ),
    "pin": Setting(
        readers.pins,
        _one_or_list({"enum": list(readers.PINS)}),
        "Makes an unmodified program repeatable. `system` owns its clock, timers and entropy in any language, and "
        "`pid` its process ids. `random` and `clock` reach some runtimes with no tracing.",
    ),
    "pace": Setting(
        lambda node: values.seconds(node, may_be_zero=True),
        _either(_SECONDS, {"const": 0}),
        "With `pin: system`: the seconds of program time that pass before each step, and before `end` acts.",
        "`1`",
    ),
    "warm": Setting(
        values.boolean, _BOOLEAN, "`true` forks a Python program from an interpreter that has started.", "`false`"
    ),
    "transcript": Setting(readers.transcript, TEXT, "The golden's path. Cases may share one by naming it."),
    "tags": Setting(values.one_or_list(values.text), _one_or_list(TEXT), "Labels to select by."),
    "skip": Setting(readers.skip, TEXT, "A reason not to run the case."),
}

# Giving one of a pair replaces the other, where that was inherited.
ALTERNATIVES = (("command", "implementations"), ("input", "input_file"))


def json_schema() -> Schema:
    """The schema of case files and of program.yaml, for editors."""
    properties = {name: setting.schema | {"description": setting.meaning} for name, setting in SETTINGS.items()}
    anchors: Schema = {"patternProperties": {"^(x-.*|<<)$": {}}}
    case = _record({"name": TEXT} | properties, "name") | anchors
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A harness case file",
        **_record(properties | {"cases": _list(case) | {"minItems": 1}}),
        **anchors,
    }


def reference_table() -> str:
    """The table of settings in docs/cases.md."""
    rows = [f"| `{name}` | {setting.meaning} | {setting.default} |" for name, setting in SETTINGS.items()]
    return "\n".join(["| Key | Meaning | Default |", "|---|---|---|", *rows]) + "\n"
