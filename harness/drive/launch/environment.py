"""The clean environment of a run, and the variables that a case may use."""

import contextlib
import os
import re
import sys
from collections.abc import Collection, Sequence

from harness.drive.launch import package_managers
from harness.drive.launch.scratch import Scratch
from harness.drive.launch.secrets import require_variables
from harness.drive.program.executable import executable
from harness.model import common_random
from harness.model.case import Case, Implementation
from harness.model.command import Command, LaunchError
from harness.model.steps import Secret, Step
from harness.model.text import quoted
from harness.model.variables import VARIABLE, expand

USER = "player"
# macOS before 15.4 has no C.UTF-8.
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_VERSION_MANAGER = rb"(?im)^(?:\w+: )?(?:rustup|(?:py|rb|nod|go|j|pl)env|asdf|mise|volta|nvm|sdkman)\b|\.tool-versions"
_NO_FILE = rb"(?i)no such file|not ?found|not exist|can(?:no|')t (?:find|open|read)"


def _from_the_caller(step: Secret) -> Secret:
    if not (text := os.environ.get(variable := step.variable)):
        raise LaunchError(f"a secret step needs the variable {quoted(variable)}, which is unset or empty; set it")
    return Secret(text, enter=step.enter)


class Environment:
    def __init__(self, case: Case, implementation: Implementation, scratch: Scratch) -> None:
        self._case, self._implementation = case, implementation
        self._scratch = scratch
        self._variables = {
            "HARNESS_SEED": str(case.seed),
            "HARNESS_RANDOM": str(common_random.first_state(case.seed)),
            "HARNESS_LANG": case.lang,
            "HARNESS_PYTHON": sys.executable,
            "HARNESS_DIR": scratch.path_of(case.folder),
            "HARNESS_ROOT": scratch.path_of(case.root),
            "HARNESS_WORK": scratch.work,
        }
        if scratch.build:
            self._variables["HARNESS_BUILD"] = scratch.build
        if scratch.port:
            self._variables["HARNESS_PORT"] = str(scratch.port)

    def expand(self, text: str) -> str:
        return expand(text, self._variables)

    def step(self, step: Step) -> Step:
        """As it is sent. A regex matches the variables' values as they are, whatever they hold."""
        if isinstance(step, Secret) and step.variable:
            return _from_the_caller(step)
        if "$" not in step.text:
            return step
        if not step.checks:
            return step.with_value(self.expand(step.value))
        return step.with_value(re.sub(VARIABLE, lambda found: re.escape(self.expand(found[0])), step.value))

    def command(self, words: Sequence[str]) -> Command:
        """For the implementation's command, or for its setup."""
        case, implementation = self._case, self._implementation
        env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": self._scratch.home,
            "TMPDIR": self._scratch.temporary,
            "USER": USER,
            "LOGNAME": USER,
            # LANG, not LC_ALL, so that a case can set any locale variable and have it count.
            "LANG": _LOCALE,
            "TZ": "UTC",
            "PYTHONHASHSEED": "0",
            "TERM": "xterm-256color" if case.mode == "screen" else "dumb",
            **package_managers.variables(words, self._scratch.linked),
            **self._variables,
            **{name: os.environ[name] for name in ("TERMINFO_DIRS", *case.pass_env) if name in os.environ},
            **{name: self.expand(value) for name, value in implementation.env},
        }
        require_variables(case, words, env)
        fresh = case.files is not None or case.outputs or implementation.setup
        cwd = self._scratch.work if fresh else self._scratch.path_of(case.cwd)
        return Command(list(map(self.expand, words)), env, cwd, self._scratch.writable if case.confined else None)


def not_inherited(output: bytes | bytearray, given: Collection[str]) -> list[str]:
    """The caller's variables that a program names at the end of its output, and that are not among those given."""
    names = dict.fromkeys(map(bytes.decode, re.findall(rb"\b[A-Z]+_[A-Z0-9_]+\b", bytes(output[-4096:]))))
    return [name for name in names if name in os.environ and name not in given and not name.startswith("HARNESS_")]


def names_a_version_manager(output: bytes | bytearray) -> bool:
    return re.search(_VERSION_MANAGER, output) is not None


def _misses_a_file_in(folder: str, output: bytes | bytearray) -> bool:
    return any(os.fsencode(folder) in line and re.search(_NO_FILE, line) for line in output[-4096:].splitlines())


def environment_hints(command: Command, fresh_home: str, output: bytes | bytearray) -> tuple[str, ...]:
    """What a program that ended wrongly may have lacked. A version manager looks for its programs in HOME."""
    start = output[:4096]
    is_shim = False
    # The program may have removed its own file.
    with contextlib.suppress(LaunchError):
        is_shim = os.path.basename(os.path.dirname(executable(command))) == "shims" and b"Traceback" not in start
    lacks_files = names_a_version_manager(start) or b"Permission denied" in start
    if lacks_files and (advice := package_managers.advice(command.argv)):
        return (advice,)
    if command.env.get("HOME") == fresh_home and (is_shim or names_a_version_manager(start)):
        return ("HOME is an empty folder; if a version manager such as pyenv needs yours, add pass_env: [HOME]",)
    if command.env.get("HOME") == fresh_home and _misses_a_file_in(fresh_home, output):
        return ("HOME is an empty folder; to give the program files there, set env: {HOME: $HARNESS_DIR/FOLDER}",)
    names = not_inherited(output, command.env)
    return tuple(f"the program does not inherit your {name}; if it needs that, list it in pass_env" for name in names)
