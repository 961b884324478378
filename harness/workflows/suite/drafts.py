"""Finds the drafts in which `record` kept sessions that it could not save as cases."""

import glob
import os
import re
from collections.abc import Sequence

from harness.load.suite import DEFAULT_TARGET, split_target, walk
from harness.model.case import relative_path
from harness.model.text import visible

_DRAFT = re.compile(r"(?is)(.*\.ya?ml)\.draft\d*")


def notes(targets: Sequence[str]) -> list[str]:
    """A sentence on each draft under the folders, or beside the case files, that the targets name."""
    files: dict[str, None] = {}
    for path in dict.fromkeys(split_target(target)[0] for target in targets or [DEFAULT_TARGET]):
        found = walk(path, strict=False) if os.path.isdir(path) else sorted(glob.glob(glob.escape(path) + ".draft*"))
        files |= dict.fromkeys(file for file in found if ".draft" in file)
    drafts = filter(None, (_DRAFT.fullmatch(relative_path(file)) for file in files))
    return [
        visible(f"note: {draft[0]} is a draft, and does not run; edit it and move it to {draft[1]}, or delete it")
        for draft in drafts
    ]
