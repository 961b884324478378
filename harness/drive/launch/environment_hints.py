"""Says what a program that ended wrongly may have lacked, of all that it has outside the harness."""

import contextlib
import glob
import os
import re
from collections.abc import Collection

from harness.drive.program.executable import executable
from harness.model.command import Command, LaunchError

_VERSION_MANAGER = rb"(?im)^(?:\w+: )?(?:rustup|(?:py|rb|nod|go|j|pl)env|asdf|mise|volta|nvm|sdkman)\b|\.tool-versions"
_NO_FILE = rb"(?i)no such file|not ?found|not exist|can(?:no|')t (?:find|open|read)"


def not_inherited(output: bytes | bytearray, given: Collection[str]) -> list[str]:
    """The caller's variables that a program names at the end of its output, and that are not among those given."""
    names = dict.fromkeys(map(bytes.decode, re.findall(rb"\b[A-Z]+_[A-Z0-9_]+\b", bytes(output[-4096:]))))
    return [name for name in names if name in os.environ and name not in given and not name.startswith("HARNESS_")]


def names_a_version_manager(output: bytes | bytearray) -> bool:
    return re.search(_VERSION_MANAGER, output) is not None


def environment_hints(command: Command, fresh_home: str, output: bytes | bytearray) -> tuple[str, ...]:
    start, end = bytes(output[:4096]), bytes(output[-4096:])
    if "cargo run" in " ".join(command.argv) and (names_a_version_manager(start) or b"Permission denied" in start):
        return (
            "cargo run writes to your HOME and your target folder; use build for `cargo build`, and run its program",
        )
    if command.env.get("HOME") == fresh_home and (cure := _cure_for_home(command, os.fsencode(fresh_home), start, end)):
        return (f"HOME is an empty folder; {cure}",)
    names = not_inherited(output, command.env)
    return tuple(f"the program does not inherit your {name}; if it needs that, list it in pass_env" for name in names)


def _cure_for_home(command: Command, home: bytes, start: bytes, end: bytes) -> str | None:
    """`start` and `end` are those of the output."""
    if home in start and "poetry run" in " ".join(command.argv):
        return "poetry keeps the packages in yours, so put `poetry run --` before `harness`, and not in the case"
    if (missing := re.search(rb"No module named '?(\w+)", end)) and _is_in_user_site(name := missing[1].decode()):
        return f"{name} is installed in yours, so install it in a virtual environment, or add pass_env: [HOME]"
    if names_a_version_manager(start) or (_is_a_shim(command) and b"Traceback" not in start):
        return "if a version manager such as pyenv needs yours, add pass_env: [HOME]"
    if any(home in line and re.search(_NO_FILE, line) for line in end.splitlines()):
        return "to give the program files there, set env: {HOME: $HARNESS_DIR/FOLDER}"
    return None


def _is_in_user_site(module: str) -> bool:
    """Whether `pip install --user` has installed it."""
    files = glob.glob(".local/lib/python*/site-packages/*", root_dir=os.path.expanduser("~"))
    return any(os.path.basename(file).partition(".")[0] == module for file in files)


def _is_a_shim(command: Command) -> bool:
    # The program may have removed its own file.
    with contextlib.suppress(LaunchError):
        return os.path.basename(os.path.dirname(executable(command))) == "shims"
    return False
