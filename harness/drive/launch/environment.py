"""The clean environment of a run, and the variables that a case may use."""

import os
import re
import sys
from collections.abc import Sequence

from harness.drive.launch import package_managers
from harness.drive.launch.scratch import Scratch
from harness.drive.launch.secrets import require_variables
from harness.model import common_random
from harness.model.case import Case, Implementation
from harness.model.command import Command, LaunchError
from harness.model.steps import Secret, Step
from harness.model.text import quoted
from harness.model.variables import VARIABLE, expand

USER = "player"
# macOS before 15.4 has no C.UTF-8.
_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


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
