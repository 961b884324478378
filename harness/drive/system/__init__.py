"""The boundary around what differs between systems. Only `linux` and `proc` make Linux-only calls."""

import sys

if sys.platform == "linux":
    from harness.drive.system import linux as system
else:
    from harness.drive.system import portable as system

__all__ = ["system"]
