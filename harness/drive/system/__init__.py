"""The boundary around what differs between systems. No Linux-only call is made outside it."""

import sys

if sys.platform == "linux":
    from harness.drive.system import linux as system
else:
    from harness.drive.system import portable as system

__all__ = ["system"]
