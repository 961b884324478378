"""Sets up a run's environment so that interpreters load the pin shims, and says if `clock` took no effect."""

import functools
import glob
import os
import re
import shutil
import zlib
from importlib.machinery import SourceFileLoader

from harness.drive import temporary
from harness.drive.launch import preloads
from harness.model import common_random
from harness.model.case import Case
from harness.model.command import Command

_SHIMS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "shims")

# PERL5OPT is split at spaces and can only say `use` or `no`, but code may follow. `no 6` loads nothing, while a module
# of our own would stop every Perl whose wrapper replaces PERL5LIB. $! is put back, as `die` exits with it.
_PERL_OPTION = "-M-6;BEGIN{local($!,$@);do($ENV{HARNESS_PIN_PERL})if!${^TAINT}&&$ENV{HARNESS_PIN_PERL}}"
_LUA_VERSIONED = re.compile(r"LUA_INIT_5_[2-9]")

_IDLE_CLOCK = (
    "pin: clock took no effect: {}; start Python without -I, -E or -S, and let wrappers add to PYTHONPATH and "
    "NODE_OPTIONS, not replace them; for any other program, use pin: system, or hide the times with filters"
)
_UNREACHED = "it reached no Python (3.8 or later) or Node program"
_ONLY_BASH = "it reached only bash, whose date, sleep and $SECONDS stay real"


@functools.cache
def shims_folder() -> str:
    """This worker's copy of the shims. Every user can read it, wherever the harness is installed."""
    # This leaves their bytecode to be copied, since a confined program cannot write it.
    for path in glob.glob(os.path.join(glob.escape(_SHIMS), "python", "**", "*.py"), recursive=True):
        SourceFileLoader("shim", path).get_code("shim")
    folder = temporary.new_path("0shims", for_screen=True)
    shutil.copytree(_SHIMS, folder)
    for inner, _, names in os.walk(folder):
        os.chmod(inner, 0o755)
        for name in names:
            os.chmod(os.path.join(inner, name), 0o755 if os.path.basename(inner) == "bin" else 0o644)
    return folder


def pinned(command: Command, case: Case, log_path: str) -> Command:
    """The command with the case's pins, of which there is at least one."""
    own = command.env
    env = {name: value for name, value in own.items() if not name.startswith("HARNESS_PIN_")}
    env["HARNESS_PIN_RANDOM"] = str(case.seed)
    env["HARNESS_PIN_RANDOM_32"] = str(_in_32_bits(case.seed))
    if common_random.PIN in case.pin:
        env["HARNESS_PIN_COMMON"] = str(common_random.first_state(case.seed))
    if "system" in case.pin:
        # Each of Go's threads has its own generator.
        env.setdefault("GOMAXPROCS", "1")
        env["HARNESS_PIN_SYSTEM"] = "1"
    elif "clock" in case.pin:
        env["HARNESS_PIN_CLOCK"] = str(case.now)
        env["HARNESS_PIN_LOG"] = log_path
    env["PYTHONPATH"] = _joined(os.pathsep, os.path.join(shims_folder(), "python"), own.get("PYTHONPATH"))
    env |= _for_perl(own) | _for_ruby(own) | _for_lua(own)
    command = preloads.for_bash(command._replace(env=env), os.path.join(shims_folder(), "startup.bash"))
    command = preloads.for_java(command, os.path.join(shims_folder(), "java", "bin"))
    return preloads.for_node(command, os.path.join(shims_folder(), "node"))


def clock_note(case: Case, log_path: str) -> str | None:
    """A note, if `clock` took no effect. A shim logs the word "clock" if it applied it, and bash logs its name."""
    if case.owns_clock or "clock" not in case.pin:
        return None
    try:
        with open(log_path, encoding="ascii", errors="replace") as log:
            words = log.read().split()
    except OSError:
        words = []
    if "clock" in words:
        return None
    return _IDLE_CLOCK.format(_ONLY_BASH if "bash" in words else _UNREACHED)


def _in_32_bits(seed: int) -> int:
    """Perl and older Luas keep only 32 bits of a seed, and Perl and Ruby drop its sign. Seeds that would lose something
    go to a range of their own. Users' goldens depend on this, so it must never change."""
    return seed if 0 <= seed < 2**31 else 2**31 + zlib.crc32(str(seed).encode()) % (2**31 - 2)


def _for_perl(own: dict[str, str]) -> dict[str, str]:
    # A hash seed of 0 also means PERL_PERTURB_KEYS=0. That is left unset, so a case's own seed keeps its meaning.
    env = {
        "PERL_HASH_SEED": own.get("PERL_HASH_SEED", "0"),
        "HARNESS_PIN_PERL": os.path.join(shims_folder(), "startup.pl"),
    }
    # -T counts only in first place, and then Perl reads no other option.
    if not own.get("PERL5OPT", "").lstrip().startswith("-T"):
        env["PERL5OPT"] = _joined(" ", _PERL_OPTION, own.get("PERL5OPT"))
    return env


def _for_ruby(own: dict[str, str]) -> dict[str, str]:
    shim = os.path.join(shims_folder(), "ruby", "harness_pin.rb")
    # Only the first option may go without its hyphen.
    options = re.sub(r"^(?=[^-])", "-", own.get("RUBYOPT", "").strip())
    return {"RUBYOPT": _joined(" ", f"-r{shim}", options)}


def _for_lua(own: dict[str, str]) -> dict[str, str]:
    """Lua reads one variable only, the one for its version if that is set. The shim runs the case's own value."""
    names = ["LUA_INIT", *filter(_LUA_VERSIONED.fullmatch, own)]
    kept = {f"HARNESS_PIN_{name}": own[name] for name in names if name in own}
    return kept | dict.fromkeys(names, "@" + os.path.join(shims_folder(), "lua", "startup.lua"))


def _joined(separator: str, ours: str, theirs: str | None) -> str:
    return ours + separator + theirs if theirs else ours
