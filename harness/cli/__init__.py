"""Arguments in, exit status out. A user never sees the harness's own traceback."""

import sys
from typing import NoReturn


def main() -> NoReturn:
    # The EML toolchain parses its own arguments, and its programs should start without the cost of click.
    if sys.argv[1:2] == ["eml"]:
        from harness.eml.cli import main as eml

        sys.exit(eml(sys.argv[2:], "harness eml"))
    try:
        from harness.cli.app import status_of

        sys.exit(status_of(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
