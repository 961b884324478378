"""Sets up a run's environment so that Python, Node and bash load the pin shims, and says which pins took no effect."""

import os
import re

from harness.drive.command import Command
from harness.model.case import Case

START = 1_704_110_400
"""Where a pinned clock starts: noon UTC on 1 January 2024, which is that date in nearly every time zone."""

_SHIMS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "shims")

_REACH = "start Python without -I, -E or -S, and let wrappers add to PYTHONPATH and NODE_OPTIONS, not replace them"
_OTHERWISE = {
    "random": "give any other program $HARNESS_SEED",
    "clock": "for any other program, hide the times with filters",
}
_UNREACHED = {
    "random": "it reached no Python (3.8 or later), Node or bash script",
    "clock": "it reached no Python (3.8 or later) or Node program",
}
_ONLY_BASH = {
    "random": "it reached only bash, in scripts that do not themselves name $RANDOM",
    "clock": "it reached only bash, whose date, sleep and $SECONDS stay real",
}


def pinned(command: Command, case: Case, log_path: str) -> Command:
    own = command.env
    env = {name: value for name, value in own.items() if not name.startswith("HARNESS_PIN_")}
    env["HARNESS_PIN_LOG"] = log_path
    if "random" in case.pin:
        env["HARNESS_PIN_RANDOM"] = str(case.seed)
    if "clock" in case.pin:
        env["HARNESS_PIN_CLOCK"] = str(START)

    env["PYTHONPATH"] = _joined(os.pathsep, os.path.join(_SHIMS, "python"), own.get("PYTHONPATH"))
    # Node reads this variable with its own quoting, and bash expands BASH_ENV as if it stood in double quotes.
    preload = _escaped('"', os.path.join(_SHIMS, "node", "preload.cjs"))
    env["NODE_OPTIONS"] = _joined(" ", f'--require "{preload}"', own.get("NODE_OPTIONS"))
    env["BASH_ENV"] = _escaped('"$`', os.path.join(_SHIMS, "startup.bash"))
    if own.get("BASH_ENV"):
        env["HARNESS_PIN_BASH_ENV"] = own["BASH_ENV"]
    return command._replace(env=env)


def notes(case: Case, log_path: str) -> list[str]:
    """Each shim logs a line: the name of its runtime, and then the pins that it applied."""
    try:
        with open(log_path, encoding="ascii", errors="replace") as log:
            words = set(log.read().split())
    except OSError:
        words = set()
    causes = _ONLY_BASH if "bash" in words else _UNREACHED
    return [
        f"pin: {pin} took no effect: {causes[pin]}; {_REACH}; {_OTHERWISE[pin]}"
        for pin in dict.fromkeys(case.pin)
        if pin not in words
    ]


def _joined(separator: str, ours: str, theirs: str | None) -> str:
    return ours + separator + theirs if theirs else ours


def _escaped(characters: str, path: str) -> str:
    return re.sub(rf"[\\{characters}]", r"\\\g<0>", path)
