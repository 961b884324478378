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
_IMPLEMENTATION = dict.fromkeys(("command", "build", "setup", "server"), _COMMAND)
_IMPLEMENTATION |= {"env": named(TEXT), "optional": BOOLEAN, "filters": _FILTERS}

SETTINGS: dict[str, Setting] = {
    "program": Setting(values.name, TEXT, "The name of a folder in `programs/`. Its `program.yaml` gives defaults."),
    "command": Setting(
        readers.command,
        _COMMAND,
        "The program to run: a list of words, or a string that is split as a shell would split it. No shell runs it.",
    ),
    "implementations": Setting(
        readers.implementations,
        named(either(_COMMAND, record(_IMPLEMENTATION, "command"))),
        "Several programs that must all match the golden, in place of `command`. Each name has a command, or "
        "`{command, env, optional, build, setup, server, filters}`. An `optional` one is skipped if its executable is "
        "absent. If all are skipped, the case fails.",
    ),
    "differs": Setting(
        readers.differs,
        named(TEXT),
        "Implementations that are known to differ, each with the reason. They get goldens of their own.",
    ),
    "build": Setting(
        readers.build,
        _COMMAND,
        "A command that builds the program. It runs once, in `$HARNESS_DIR`, and may write to `$HARNESS_BUILD`.",
    ),
    "setup": Setting(readers.command, _COMMAND, "A command that prepares a fresh working folder before each run."),
    "server": Setting(
        readers.command_or_none,
        _COMMAND,
        "A command that runs beside the program, which starts once it listens. `$HARNESS_PORT` is a free port for it.",
    ),
    "mode": _choice(
        "mode",
        ("pty", "pipe", "screen"),
        "`pty`: a real terminal, which echoes what is typed. `pipe`: stdin is a pipe, and stdout and stderr are one "
        "stream. `screen`: a terminal emulator; the golden holds the rendered screen after each step.",
        "`pty`",
    ),
    "input": Setting(
        steps.steps, either(TEXT, list_of(steps.SCHEMA)), "What to type: a list of steps, or a block of lines."
    ),
    "input_file": Setting(
        values.existing("file", os.path.isfile), TEXT, "A text file of lines to type, in place of `input`."
    ),
    "stdin_file": Setting(
        values.existing("file", os.path.isfile),
        TEXT,
        "A file whose exact bytes go to stdin, in place of `input`. Only in `pipe` mode.",
    ),
    "seed": Setting(
        readers.axis,
        one_or_list(TEXT),
        "An integer, or a name from `seeds/<program>.yaml`. Pins use it, and the program gets it as `$HARNESS_SEED`. "
        "A list makes one case for each.",
        "`0`",
    ),
    "lang": Setting(
        readers.axis,
        one_or_list(TEXT),
        "A language code, given to the program as `$HARNESS_LANG`. It does not change the locale. A list makes one "
        "case for each.",
        "`en`",
    ),
    "env": Setting(readers.env, named(TEXT), "Variables to set. They merge with those of the file and the program."),
    "pass_env": Setting(
        values.one_or_list(readers.variable), one_or_list(TEXT), "Variables to copy from the caller's environment."
    ),
    "exit": Setting(
        readers.status,
        either({"type": "integer", "minimum": 0, "maximum": 255}, STRING),
        "The expected exit status, or a signal's name such as `SIGINT`. If it is not 0, the program must end by "
        "itself with that status, even with `end: stop`.",
        "`0`",
    ),
    "end": _choice(
        "ending",
        ("exit", "eof", "stop", "wait"),
        "What happens after the last step. `exit`: the program must exit, and the case fails if it wants more input. "
        "`eof`: it gets an end of file. `stop`: once it waits for input, it is killed, and its output so far is "
        "compared. `wait`: like `stop`, but the case fails if the program exits. In `pipe` mode it always gets an end "
        "of file.",
        "`exit`",
    ),
    "echo": Setting(values.boolean, BOOLEAN, "`false` starts the terminal with echo off.", "`true`"),
    "size": Setting(values.size, STRING, "The terminal's columns by rows.", "`80x24`"),
    "timeout": Setting(values.seconds, SECONDS, "The seconds that one run may take.", "`30`"),
    "max_output": Setting(
        values.byte_count,
        {"type": ["integer", "string"]},
        "The most that one run may print, or save in one of its `outputs`.",
        "`64 MiB`",
    ),
    "prompt": Setting(
        values.regex,
        TEXT,
        "A regex for the prompt. The harness types when the output ends with a match. Few programs need it.",
    ),
    "settle": Setting(
        values.seconds,
        SECONDS,
        "The seconds of silence after which the harness types, when it cannot see whether the program is waiting.",
        "`0.25`",
    ),
    "cwd": Setting(
        values.existing("folder", os.path.isdir),
        TEXT,
        "The working folder. A case with `files`, `outputs` or `setup` runs in a fresh folder instead.",
        "`$HARNESS_DIR`",
    ),
    "files": Setting(
        readers.files,
        either(one_or_list(TEXT), named(TEXT)),
        "What to put in a fresh working folder: a list of files and folders to copy, or file names with their text.",
    ),
    "outputs": Setting(
        values.one_or_list(values.output_path),
        one_or_list(TEXT),
        "Files or folders that the program must leave in its fresh working folder. Each has a golden. "
        "`.` is the whole folder.",
    ),
    "after": Setting(
        readers.command_or_none,
        _COMMAND,
        "A command that runs when the program has ended, in its folder and environment. It must exit with 0, and its "
        "output has a golden.",
    ),
    "shared": Setting(
        values.one_or_list(readers.shared),
        one_or_list(TEXT),
        "Files and folders that are not copied for a run, so that the program reads and writes the real ones. "
        "Naming the project's root runs it in place.",
    ),
    "confined": Setting(
        values.boolean,
        BOOLEAN,
        "`true` lets the program write only to its run's own folders and to those in `shared`, and signal only its "
        "own processes.",
        "`false`",
    ),
    "stderr": _choice(
        "way to treat stderr",
        ("merged", "separate"),
        "`separate` gives stderr a golden of its own. Only in `pipe` mode.",
        "`merged`",
    ),
    "filters": Setting(
        readers.filters,
        _FILTERS,
        "Changes to make, in order, before the output is compared or stored: `ansi`, `crlf`, `trailing-space`, "
        "`lowercase`, `spaces`, `blank-lines`, `sort`, `words`, `{replace: REGEX, with: TEXT}`.",
    ),
    "mask": Setting(
        values.one_or_list(readers.mask),
        one_or_list(either(record({"rows": TEXT, "columns": TEXT}), record({"text": TEXT}, "text"))),
        "Parts of the screen to ignore, by place, as in `{rows: 1, columns: 70-80}`, or by `{text: REGEX}`. Only in "
        "`screen` mode.",
    ),
    "styles": Setting(
        values.boolean, BOOLEAN, "`false` ignores colours and attributes such as bold. Only in `screen` mode.", "`true`"
    ),
    "pin": Setting(
        readers.pins,
        one_or_list({"enum": list(readers.PINS)}),
        "Makes an unmodified program repeatable. `random` seeds the common scripting languages, and "
        "`common-random` gives them all the same numbers. `clock` adds the time in Python and Node. "
        "`system` controls the clock, timers and entropy in any language, and `pid` adds "
        "process ids. `none` turns all pins off.",
        "`random`",
    ),
    "now": Setting(
        readers.moment,
        TEXT,
        "With `pin: system` or `clock`: the moment at which the clock starts, in ISO 8601. With no zone it is in UTC. "
        "`system` adds the seed, in seconds.",
        "`2024-01-01T12:00:00Z`",
    ),
    "pace": Setting(
        lambda node: values.seconds(node, may_be_zero=True),
        SECONDS_OR_ZERO,
        "With `pin: system`: the seconds of program time that pass before each step, and before `end` acts.",
        "`1`",
    ),
    "warm": Setting(
        values.boolean,
        BOOLEAN,
        "`true` speeds up a Python program, by forking each run from an interpreter that has already started.",
        "`false`",
    ),
    "transcript": Setting(
        readers.transcript, TEXT, "Another path for the golden. Cases that give the same path share it."
    ),
    "golden": Setting(
        values.boolean,
        BOOLEAN,
        "`false` stores no golden. The case is judged by its `wait` and `absent` steps, `after`, its exit and the "
        "agreement of its implementations.",
        "`true`",
    ),
    "locked": Setting(
        values.boolean, BOOLEAN, "`true` keeps every command from changing or deleting its goldens.", "`false`"
    ),
    "tags": Setting(values.one_or_list(values.text), one_or_list(TEXT), "Labels by which `--tag` selects cases."),
    "skip": Setting(readers.skip, TEXT, "Skips the case. The value is the reason."),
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
