"""The boundary around what differs between systems."""

import sys

if sys.platform == "linux":
    from harness.drive.program.system import linux as system
else:
    from harness.drive.program.system import portable as system

__all__ = ["system"]
