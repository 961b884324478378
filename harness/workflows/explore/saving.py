"""Writes a finding as a case file beside the one that it grew from. It gets no golden."""

import os
import re
import zlib

from harness.files import write
from harness.load import editing, writing
from harness.load.nodes import Mapping
from harness.load.suite import loaded
from harness.load.textfile import read_text
from harness.model.case import Case
from harness.workflows.explore.search import Finding

_NOT_COPIED = (
    "name",
    "cases",
    "input",
    "input_file",
    "stdin_file",
    "golden",
    "locked",
    "seed",
    "lang",
    "end",
    "exit",
    "transcript",
    "tags",
    "skip",
    "confined",
    "after",
)
_COMMENT = "Found by `harness explore`. Once the fault is mended, write the golden with `harness run --update`."


def copied_settings(case: Case) -> tuple[dict[str, writing.Value], dict[str, writing.Value]]:
    """Those of the case's file and its own, which a case that grew from it needs too."""
    root = editing.root_of(read_text(case.sources[0]).text, case.place.file)
    own = editing.case_node(root, case.name) if case.name else None
    return settings_of(root), settings_of(own) | _without_after(case)


def _without_after(case: Case) -> dict[str, writing.Value]:
    """`after` says what holds once a case's own steps are done, so a generated session must not inherit it."""
    program = editing.root_of(read_text(case.sources[1]).text, case.sources[1]) if case.program else None
    return {"after": []} if program and "after" in program.entries else {}


def settings_of(node: Mapping | None) -> dict[str, writing.Value]:
    entries = node.entries if node else {}
    return {key: writing.value_of(value) for key, (_, value) in entries.items() if _is_copied(key)}


def on_a_terminal(case: Case) -> dict[str, writing.Value]:
    """What makes a piped case wait where its input ends."""
    return {"mode": "pty", "echo": False, **({"stderr": "merged"} if case.stderr == "separate" else {})}


def without_outputs(case: Case) -> dict[str, writing.Value]:
    """A program that is stopped has not saved its files, though it still needs its fresh folder."""
    if not case.outputs:
        return {}
    return {"outputs": [], "files": []} if case.files is None else {"outputs": []}


def confined_as_played(case: Case) -> dict[str, writing.Value]:
    """What keeps a later run as confined as the session was. It stands in the case, so no default can undo it."""
    if not case.confined:
        return {"confined": False} if case.program else {}
    return {"confined": True, "warm": False} if case.warm else {"confined": True}


def stem_of(case: Case) -> str:
    return re.sub(r"(-found-[0-9a-f]{8}|-explored)+\Z", "", os.path.splitext(case.sources[0])[0])


def save(finding: Finding) -> str:
    """Gives the file's path. The name follows from the content, so a second search does not write it twice."""
    case = finding.case
    shared, particular = copied_settings(case)
    found: dict[str, writing.Value] = {"name": finding.kind, **particular, "seed": case.seed, "lang": case.lang}
    if case.mode != "pipe":
        found |= {"end": "stop"} | ({} if case.echo else {"mode": case.mode, "echo": False})
        found |= {"stderr": "merged"} if "stderr" in particular else {}
    if not (finding.result.conflict and finding.result.conflict.output):
        found |= without_outputs(case)
    found |= {"exit": 0} if case.program else {}
    found |= confined_as_played(case)
    found["input"] = writing.steps(case.steps)
    text = writing.document({**shared, "cases": [found]}, _COMMENT)
    path = f"{stem_of(case)}-found-{zlib.crc32(text.encode()):08x}.yaml"
    if not os.path.lexists(path):
        loaded(path, text)
        write({path: text.encode()})
    return path


def _is_copied(key: str) -> bool:
    return key not in _NOT_COPIED and not key.startswith("x-")
