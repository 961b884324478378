"""Arguments in, exit status out. A user never sees the harness's own traceback."""

import contextlib
import gc
import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    # The EML toolchain parses its own arguments, and its programs should start without the cost of click.
    if sys.argv[1:2] == ["eml"]:
        from harness.eml.cli import main as eml

        sys.exit(eml(sys.argv[2:], "harness eml"))
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # Case files are UTF-8, so their names and commands must reach the system as that in every locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Collecting among freshly imported modules, and taking them apart at the end, is a fifth of a short run's time.
    gc.set_threshold(50_000)
    try:
        # Late: the collector must be held back first, and `harness eml` needs none of this.
        from harness.cli.app import status_of

        status = status_of(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(status)
