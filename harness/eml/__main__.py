"""`python -m harness.eml`."""

import sys

from harness.eml.cli import main

sys.exit(main(sys.argv[1:]))
