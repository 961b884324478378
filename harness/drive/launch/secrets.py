"""Which texts a run must keep secret: those of its secret steps, and the values of variables that are named as such."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from harness.model.case import Case
from harness.model.command import LaunchError
from harness.model.secrets import names_a_secret
from harness.model.steps import Secret, Step
from harness.model.text import quoted

MIN_LENGTH = 6
"""A variable with a shorter value holds a switch or a count, which a program may well print by chance."""


def is_secret_variable(name: str, value: str) -> bool:
    """Whether its name says so, and its value is neither a switch nor the path of a file."""
    if not names_a_secret(name):
        return False
    if len(value.strip()) < MIN_LENGTH or value.lower() in ("enabled", "disabled", "default"):
        return False
    return not (os.sep in value and os.path.exists(os.path.expanduser(value)))


def require_variables(case: Case, words: Sequence[str], environment: Mapping[str, str]) -> None:
    """Raise LaunchError if a command, as `record` writes it, lacks a secret. The shell's error must get no golden."""
    if len(words) == 3 and words[2].startswith("exec "):
        for name in re.findall(r'"\$\{(\w+):\?\}"', words[2]):
            if name in case.pass_env and not environment.get(name):
                raise LaunchError(f"the command needs the variable {quoted(name)}, which is unset or empty; set it")


def _in_variables(names: Iterable[str], environment: Mapping[str, str]) -> list[str]:
    return [environment[name].strip() for name in names if is_secret_variable(name, environment.get(name, ""))]


def of_run(case: Case, steps: Iterable[Step], environment: Mapping[str, str]) -> tuple[str, ...]:
    """The secrets that the program is given. `environment` is the caller's."""
    secret_steps = (step for step in steps if isinstance(step, Secret))
    typed = [environment.get(step.variable, "") if step.variable else step.value for step in secret_steps]
    return tuple(dict.fromkeys(filter(None, [*typed, *_in_variables(case.pass_env, environment)])))


def of_build(case: Case, environment: Mapping[str, str]) -> tuple[str, ...]:
    """The secrets that a build may print. It has the caller's whole environment, and serves other cases too."""
    known = of_run(case, (*case.steps, *case.suite_secrets), environment)
    return tuple(dict.fromkeys([*known, *_in_variables(environment, environment)]))
