"""Has Node load its shim. Under Node's permission model, a shim that it may not read would stop the program."""

import os
import re

from harness.model.command import Command

_PERMISSION = re.compile(r"(?<![\w-])--(?:experimental-)?permission(?![\w-])")
_NODE = re.compile(r"node(?:js)?[\d.-]*")
_RUNS_A_PACKAGE = {"npm", "pnpm", "yarn", "--run"}
_MOST_READ = 1 << 16


def with_preload(command: Command, folder: str) -> Command:
    """Where only a wrapper asks for the permission model, nothing can grant the shim, so Node goes without it."""
    argv, own = list(command.argv), command.env.get("NODE_OPTIONS", "")
    options = ["--require", _quoted(os.path.join(folder, "preload.cjs"))]
    grant = f"--allow-fs-read={folder}/*"
    if _PERMISSION.search(own):
        options.append(_quoted(grant))
    elif place := _place_of_the_flag(argv):
        argv.insert(place, grant)
    elif any(_PERMISSION.search(text) for text in (*argv, *_wrappers(command))):
        return command
    return command._replace(argv=argv, env=command.env | {"NODE_OPTIONS": " ".join([*options, own]).strip()})


def _place_of_the_flag(argv: list[str]) -> int | None:
    """The index of the permission flag, if it is among the options that directly follow Node's name."""
    follows_node = False
    for index, word in enumerate(argv):
        if follows_node and _PERMISSION.fullmatch(word):
            return index
        if not word.startswith("-"):
            follows_node = bool(_NODE.fullmatch(os.path.basename(word)))
    return None


def _wrappers(command: Command) -> list[str]:
    """The start of each file that may hold Node's command line: a script that is run, and a package's scripts."""
    names = command.argv[:2]
    if not _RUNS_A_PACKAGE.isdisjoint(map(os.path.basename, names)):
        names = ["package.json"]
    texts = []
    for path in (os.path.join(command.cwd, name) for name in names):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                start = file.read(_MOST_READ)
            if b"permission" in start and b"node" in start:
                texts.append(start.decode(errors="replace"))
    return texts


def _quoted(option: str) -> str:
    """Node knows no quotes in NODE_OPTIONS before version 12, so they are used only where they are needed."""
    if not re.search(r'[ "\\]', option):
        return option
    return '"' + re.sub(r'["\\]', r"\\\g<0>", option) + '"'
