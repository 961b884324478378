"""Each setting, described once. Validation, the JSON Schema and the reference table all come from here."""

import os
from typing import Any, NamedTuple

from harness.load import readers, steps, values
from harness.load.schemas import (
    BOOLEAN,
    SECONDS,
    SECONDS_OR_ZERO,
    STRING,
    TEXT,
    Schema,
    either,
    list_of,
    named,
    one_or_list,
    record,
)


class Setting(NamedTuple):
    read: values.Read[Any]
    schema: Schema
    meaning: str
    default: str = ""


def _choice(what: str, words: tuple[str, ...], meaning: str, default: str) -> Setting:
    return Setting(values.choice(what, *words), {"enum": list(words)}, meaning, default)


_COMMAND = one_or_list(TEXT)
_FILTERS = one_or_list(
    either({"enum": list(readers.FILTERS)}, record({"replace": TEXT, "with": TEXT}, "replace", "with"))
)
_IMPLEMENTATION = dict.fromkeys(("command", "build", "setup"), _COMMAND)
_IMPLEMENTATION |= {"env": named(TEXT), "optional": BOOLEAN, "filters": _FILTERS}

SETTINGS: dict[str, Setting] = {
    "program": Setting(values.name, TEXT, "A folder in `programs/`, whose `program.yaml` gives defaults."),
    "command": Setting(
        readers.command, _COMMAND, "A list of words, or a string split as a shell splits words. No shell runs it."
    ),
    "implementations": Setting(
        readers.implementations,
        named(either(_COMMAND, record(_IMPLEMENTATION, "command"))),
        "In place of `command`: names, each with a command or `{command, env, optional, build, setup, filters}`. All "
        "must give the one golden. An `optional` one is skipped when its executable is absent; a case in which none "
        "ran fails.",
    ),
    "differs": Setting(
        readers.differs, named(TEXT), "Implementations that are held to goldens of their own, each with the reason."
    ),
    "build": Setting(
        readers.build,
        _COMMAND,
        "A command that runs once, in `$HARNESS_DIR`, and may fill the folder `$HARNESS_BUILD`.",
    ),
    "setup": Setting(
        readers.command, _COMMAND, "A command that runs before each run, in its folder, which is then a fresh one."
    ),
    "mode": _choice(
        "mode",
        ("pty", "pipe", "screen"),
        "`pty`: a real terminal, which echoes what is typed. `pipe`: stdin is a pipe, and stdout and stderr are one "
        "stream. `screen`: a terminal emulator; the golden holds the rendered screen after each step.",
        "`pty`",
    ),
    "input": Setting(steps.steps, either(TEXT, list_of(steps.SCHEMA)), "A list of steps, or a block of lines."),
    "input_file": Setting(values.existing("file", os.path.isfile), TEXT, "In place of `input`: a text file of lines."),
    "stdin_file": Setting(
        values.existing("file", os.path.isfile),
        TEXT,
        "In `pipe` mode, in place of `input`: a file whose bytes are given exactly as they are.",
    ),
    "seed": Setting(
        readers.axis,
        one_or_list(TEXT),
        "An integer, or a name from `seeds/<program>.yaml`. A list makes one case for each.",
        "`0`",
    ),
    "lang": Setting(
        readers.axis,
        one_or_list(TEXT),
        "A language code. A list makes one case for each. The locale changes only if `env` maps it.",
        "`en`",
    ),
    "env": Setting(readers.env, named(TEXT), "Variables to set. They merge with those of the file and the program."),
    "pass_env": Setting(
        values.one_or_list(readers.variable), one_or_list(TEXT), "Variables to let through from the caller."
    ),
    "exit": Setting(
        readers.status,
        either({"type": "integer", "minimum": 0, "maximum": 255}, STRING),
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
    "echo": Setting(values.boolean, BOOLEAN, "`false` starts the terminal with echo off.", "`true`"),
    "size": Setting(values.size, STRING, "The terminal's columns by rows.", "`80x24`"),
    "timeout": Setting(values.seconds, SECONDS, "Seconds for one run.", "`30`"),
    "max_output": Setting(
        values.byte_count,
        {"type": ["integer", "string"]},
        "Bytes that one run may print, or leave in one of its `outputs`.",
        "`64 MiB`",
    ),
    "prompt": Setting(values.regex, TEXT, "For when waiting cannot be seen: a regex that ends the output."),
    "settle": Setting(values.seconds, SECONDS, "For when waiting cannot be seen: seconds of silence.", "`0.25`"),
    "cwd": Setting(
        values.existing("folder", os.path.isdir),
        TEXT,
        "The working folder, unless `files`, `outputs` or `setup` ask for a fresh one.",
        "`$HARNESS_DIR`",
    ),
    "files": Setting(
        readers.files,
        either(one_or_list(TEXT), named(TEXT)),
        "Run in a fresh folder that holds these: a list of files and folders to copy, or names with their text.",
    ),
    "outputs": Setting(
        values.one_or_list(values.inner_path),
        one_or_list(TEXT),
        "Files or folders that the program must leave in its folder, which is then a fresh one. Each has a golden.",
    ),
    "stderr": _choice(
        "way to treat stderr",
        ("merged", "separate"),
        "`separate`, in `pipe` mode, holds stderr to a golden of its own.",
        "`merged`",
    ),
    "filters": Setting(
        readers.filters,
        _FILTERS,
        "Applied in order before the output is judged or stored: `ansi`, `crlf`, `trailing-space`, `lowercase`, "
        "`spaces`, `blank-lines`, `sort`, `{replace: REGEX, with: TEXT}`.",
    ),
    "mask": Setting(
        values.one_or_list(readers.mask),
        one_or_list(either(record({"rows": TEXT, "columns": TEXT}), record({"text": TEXT}, "text"))),
        "In `screen` mode, parts that are not judged: `{rows: 1, columns: 70-80}`, where either may be left out, "
        "and `{text: REGEX}`.",
    ),
    "styles": Setting(
        values.boolean, BOOLEAN, "`false`, in `screen` mode, judges only the text and the cursor.", "`true`"
    ),
    "pin": Setting(
        readers.pins,
        one_or_list({"enum": list(readers.PINS)}),
        "Makes an unmodified program repeatable. `system` owns its clock, timers and entropy in any language, and "
        "`pid` its process ids. `random` and `clock` reach some runtimes with no tracing.",
    ),
    "pace": Setting(
        lambda node: values.seconds(node, may_be_zero=True),
        SECONDS_OR_ZERO,
        "With `pin: system`: the seconds of program time that pass before each step, and before `end` acts.",
        "`1`",
    ),
    "warm": Setting(
        values.boolean, BOOLEAN, "`true` forks a Python program from an interpreter that has started.", "`false`"
    ),
    "transcript": Setting(readers.transcript, TEXT, "The golden's path. Cases may share one by naming it."),
    "golden": Setting(
        values.boolean,
        BOOLEAN,
        "`false` stores nothing. The case is judged by its `wait` steps, its exit and the agreement of its "
        "implementations.",
        "`true`",
    ),
    "locked": Setting(
        values.boolean, BOOLEAN, "`true` keeps every command from changing or deleting its goldens.", "`false`"
    ),
    "tags": Setting(values.one_or_list(values.text), one_or_list(TEXT), "Labels to select by."),
    "skip": Setting(readers.skip, TEXT, "A reason not to run the case."),
}

ONLY_IN_MODE = {"mask": "screen", "styles": "screen", "stderr": "pipe", "stdin_file": "pipe"}

# Giving one of these replaces the others, where they were inherited.
ALTERNATIVES = (("command", "implementations"), ("input", "input_file", "stdin_file"))


def json_schema() -> Schema:
    """The schema of case files and of program.yaml, for editors."""
    properties = {name: setting.schema | {"description": setting.meaning} for name, setting in SETTINGS.items()}
    anchors: Schema = {"patternProperties": {"^(x-.*|<<)$": {}}}
    case = record({"name": TEXT} | properties, "name") | anchors
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A harness case file",
        **record(properties | {"cases": list_of(case) | {"minItems": 1}}),
        **anchors,
    }


def reference_table() -> str:
    """The table of settings in docs/cases.md."""
    rows = [f"| `{name}` | {setting.meaning} | {setting.default} |" for name, setting in SETTINGS.items()]
    return "\n".join(["| Key | Meaning | Default |", "|---|---|---|", *rows]) + "\n"
