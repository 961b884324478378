"""Has Node, bash and Java use their shims, unless the way in which they are started would let a shim do harm."""

import os
import re
import shutil

from harness.model.command import Command

_PERMISSION = re.compile(r"(?<![\w-])--(?:experimental-)?permission(?![\w-])")
_NODE = re.compile(r"node(?:js)?[\d.-]*")
_RUNS_A_PACKAGE = {"npm", "pnpm", "yarn", "--run"}
_VERBOSE_BASH = re.compile(r"\bbash(?: +-\S+)* +(?:-[a-zA-Z]*v|--verbose|-o +verbose)")
_JAVA = re.compile(r"\bjava\b")
_MOST_READ = 1 << 16


def for_bash(command: Command, shim: str) -> Command:
    """`bash -v` would print the shim, so it goes without."""
    if any(map(_VERBOSE_BASH.search, (" ".join(command.argv), *_wrappers(command, b"bash")))):
        return command
    # Bash expands the name as if it stood in double quotes.
    env = command.env | {"BASH_ENV": re.sub(r'[\\"$`]', r"\\\g<0>", shim)}
    if own := command.env.get("BASH_ENV"):
        env["HARNESS_PIN_BASH_ENV"] = own
    return command._replace(env=env)


def for_node(command: Command, folder: str) -> Command:
    """Under its permission model, Node dies of a shim that it may not read.

    Where only a wrapper turns that on, nothing can grant the shim, so Node goes without.
    """
    argv, own = list(command.argv), command.env.get("NODE_OPTIONS", "")
    options = ["--require", _quoted(os.path.join(folder, "preload.cjs"))]
    grant = f"--allow-fs-read={folder}/*"
    if _PERMISSION.search(own):
        options.append(_quoted(grant))
    elif place := _place_of_the_flag(argv):
        argv.insert(place, grant)
    elif any(_PERMISSION.search(text) for text in (*argv, *_wrappers(command, b"node"))):
        return command
    return command._replace(argv=argv, env=command.env | {"NODE_OPTIONS": " ".join([*options, own]).strip()})


def for_java(command: Command, folder: str) -> Command:
    """A confined script that starts Java finds a stand-in for it first, which sends its temporary files to TMPDIR."""
    if command.writable is None or os.path.basename(command.argv[0]) == "java":
        return command
    path = command.env.get("PATH", os.defpath)
    found = command._replace(argv=[shutil.which(command.argv[0], path=path) or "", *command.argv[1:]])
    scripts = _wrappers(command if os.sep in command.argv[0] else found, b"java")
    if not any(map(_JAVA.search, (*command.argv, *scripts))) or not (java := shutil.which("java", path=path)):
        return command
    return command._replace(env=command.env | {"PATH": folder + os.pathsep + path, "HARNESS_PIN_JAVA": java})


def _place_of_the_flag(argv: list[str]) -> int | None:
    """The index of the permission flag, if it is among the options that directly follow Node's name."""
    follows_node = False
    for index, word in enumerate(argv):
        if follows_node and _PERMISSION.fullmatch(word):
            return index
        if not word.startswith("-"):
            follows_node = bool(_NODE.fullmatch(os.path.basename(word)))
    return None


def _wrappers(command: Command, runtime: bytes) -> list[str]:
    """The start of each file that may hold the runtime's command line: a script that is run, or package.json."""
    names = command.argv[:2]
    if not _RUNS_A_PACKAGE.isdisjoint(map(os.path.basename, names)):
        names = ["package.json"]
    texts = []
    for path in (os.path.join(command.cwd, name) for name in names):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                start = file.read(_MOST_READ)
            if runtime in start:
                texts.append(start.decode(errors="replace"))
    return texts


def _quoted(option: str) -> str:
    """Node knows no quotes in NODE_OPTIONS before version 12, so they are used only where they are needed."""
    if not re.search(r'[ "\\]', option):
        return option
    return '"' + re.sub(r'["\\]', r"\\\g<0>", option) + '"'
