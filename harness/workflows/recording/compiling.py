"""Parts `go run` and `cargo run` into a `build` and a command.

Both need the user's caches, which a run lacks, and would compile all of the program again in each run.
"""

import itertools
import json
import os
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from harness.model.paths import is_within

_CARGO_FLAGS = ("-q", "--quiet", "-r", "--release", "--locked", "--offline", "--all-features")
"""Those that take no value, and mean the same to `cargo build`."""


class Compiled(NamedTuple):
    build: list[str]
    """It runs in the case file's folder."""
    command: list[str]
    """It runs in the current folder."""


def parted(command: Sequence[str], folder: str, root: str) -> Compiled | None:
    """For a case file in that folder of the project at `root`. None for any other command, or for unknown flags."""
    match command:
        case ["go", "run", first, *rest] if not first.startswith("-") and "@" not in first:
            return _go([first, *rest], os.path.relpath(os.getcwd(), folder))
        case ["cargo", "run", *rest]:
            return _cargo(rest, folder, root)
    return None


def _go(words: Sequence[str], cwd: str) -> Compiled:
    sources = list(itertools.takewhile(lambda word: word.endswith(".go"), words)) or [words[0]]
    program = "$HARNESS_BUILD/" + os.path.basename(os.path.abspath(sources[0])).removesuffix(".go")
    # Unlike `go run`, it would put the commit's id into the program.
    build = ["go", "build", "-C", cwd, "-buildvcs=false", "-o", program, *sources]
    return Compiled(build, [program, *words[len(sources) :]])


def _cargo(words: Sequence[str], folder: str, root: str) -> Compiled | None:
    arguments, flags, name = list(words), [], None
    while arguments and arguments[0].startswith("-"):
        flag = arguments.pop(0)
        if flag == "--":
            break
        if flag == "--bin" and arguments:
            name = arguments.pop(0)
        elif flag in _CARGO_FLAGS:
            flags.append(flag)
        else:
            return None
    manifest = os.path.realpath("Cargo.toml")
    if not (crate := _crate(manifest)) or not is_within(crate.target, root):
        return None
    if not (name := name or crate.program):
        return None
    profile = "release" if {"-r", "--release"} & set(flags) else "debug"
    build = ["cargo", "build", *flags, "--bin", name, "--manifest-path", os.path.relpath(manifest, folder)]
    # Otherwise a later CARGO_TARGET_DIR would leave an old program where the case looks.
    build += ["--target-dir", os.path.relpath(crate.target, folder)]
    return Compiled(build, [os.path.relpath(os.path.join(crate.target, profile, name)), *arguments])


class _Crate(NamedTuple):
    target: str
    """The folder of its products."""
    program: str | None
    """The one that `cargo run` would choose."""


def _crate(manifest: str) -> _Crate | None:
    """None if cargo cannot tell. The command is then played as it is, and shows why."""
    asking = ["cargo", "metadata", "--no-deps", "--offline", "--format-version", "1", "--manifest-path", manifest]
    try:
        facts = json.loads(subprocess.run(asking, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout)
    except (OSError, subprocess.CalledProcessError, ValueError):
        return None
    # The manifest of a workspace may have no package of its own.
    packages = [one for one in facts["packages"] if one["manifest_path"] == manifest] or facts["packages"]
    programs = [one["default_run"] for one in packages if one["default_run"]] or [
        target["name"] for one in packages for target in one["targets"] if "bin" in target["kind"]
    ]
    return _Crate(facts["target_directory"], programs[0] if len(programs) == 1 else None)
