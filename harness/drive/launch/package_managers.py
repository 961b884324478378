"""Keeps a package manager that only starts the program, as in `uv run`, from doing more than that."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple


class _Syncing(NamedTuple):
    """A manager that brings the installed packages up to date before it runs a command.

    It takes the copy for a project that has moved, and would make the real, linked packages lead into the copy.
    """

    command: str
    packages: str
    """Where it installs, from the folder of its project file and its lock file."""
    project_file: str
    lock_file: str
    variable: str
    to_stop_it: str

    def manages(self, folder: str, script: str) -> bool:
        """The lock file tells even if the manager is started by another program, such as make."""
        if not (found := re.fullmatch(f"(.*)/{self.packages}", folder)):
            return False
        sign = self.project_file if _names(self.command, script) else self.lock_file
        return os.path.exists(os.path.join(found[1], sign))


_SYNCING = (
    _Syncing("uv", r"\.venv", "pyproject.toml", "uv.lock", "UV_NO_SYNC", "1"),
    _Syncing("pnpm", "node_modules", "package.json", "pnpm-lock.yaml", "pnpm_config_verify_deps_before_run", "false"),
    _Syncing("pixi", r"\.pixi/envs/[^/]+", "pixi.lock", "pixi.lock", "PIXI_NO_INSTALL", "true"),
)


def _names(command: str, script: str) -> bool:
    return re.search(rf"(?<![^\s/]){command}(?!\S)", script) is not None


def variables(words: Sequence[str], linked: Sequence[str]) -> dict[str, str]:
    """For the command with these words, in a copy that links to those real folders."""
    script = " ".join(words)
    found = {one.variable: one.to_stop_it for one in _SYNCING if any(one.manages(path, script) for path in linked)}
    if _names("np[mx]", script):
        # With an empty HOME, it would look for a newer release of itself in every run, and print what it found.
        found["NPM_CONFIG_UPDATE_NOTIFIER"] = "false"
    return found
