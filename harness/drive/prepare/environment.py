"""The clean environment of a run, and the five variables that a case may use."""

import contextlib
import os
import re
import sys

from harness.drive.command import Command, LaunchError, executable
from harness.drive.prepare.scratch import Scratch
from harness.model.case import Case, Implementation
from harness.model.steps import Step, Wait
from harness.model.variables import VARIABLE

# macOS before 15.4 has no C.UTF-8.
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_VERSION_MANAGER = rb"(?im)^(?:\w+: )?(?:rustup|(?:py|rb|nod|go|j|pl)env|asdf|mise|volta|nvm|sdkman)\b|\.tool-versions"


class Environment:
    def __init__(self, case: Case, scratch: Scratch) -> None:
        self._case = case
        self._scratch = scratch
        self._variables = {
            "HARNESS_SEED": str(case.seed),
            "HARNESS_LANG": case.lang,
            "HARNESS_PYTHON": sys.executable,
            "HARNESS_DIR": case.folder,
            "HARNESS_WORK": scratch.work,
        }

    def expand(self, text: str) -> str:
        if "$" not in text:
            return text
        return re.sub(VARIABLE, lambda found: found[0][1:] if found[1] else self._variables[found[2] or found[3]], text)

    def steps(self) -> list[Step]:
        """A wait step's regex matches the variables' values as they are, whatever characters they hold."""

        def expanded(step: Step) -> Step:
            if step.kind != "wait":
                return step.with_value(self.expand(step.value))
            return Wait(re.sub(VARIABLE, lambda found: re.escape(self.expand(found[0])), step.value))

        return [expanded(step) if "$" in step.text else step for step in self._case.steps]

    def command(self, implementation: Implementation) -> Command:
        case = self._case
        env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": self._scratch.home,
            "TMPDIR": self._scratch.temporary,
            # LANG, not LC_ALL, so that a case can set any locale variable and have it count.
            "LANG": _LOCALE,
            "TZ": "UTC",
            "PYTHONHASHSEED": "0",
            "TERM": "xterm-256color" if case.mode == "screen" else "dumb",
            **self._variables,
            **{name: os.environ[name] for name in case.pass_env if name in os.environ},
            **{name: self.expand(value) for name, value in implementation.env},
        }
        fresh = case.files is not None or case.outputs
        return Command(list(map(self.expand, implementation.command)), env, self._scratch.work if fresh else case.cwd)


def home_hints(command: Command, fresh_home: str, output: bytes | bytearray) -> tuple[str, ...]:
    """For a program that ended wrongly. A version manager's shim looks for its programs in the user's HOME."""
    start = output[:4096]
    is_shim = False
    # The program may have removed its own file.
    with contextlib.suppress(LaunchError):
        is_shim = os.path.basename(os.path.dirname(executable(command))) == "shims" and b"Traceback" not in start
    if command.env.get("HOME") == fresh_home and (is_shim or re.search(_VERSION_MANAGER, start)):
        return ("HOME is an empty folder; if a version manager such as pyenv needs yours, add pass_env: [HOME]",)
    return ()
