"""Applies the pins as Python starts, then steps aside for the site set-up that it hid.

Every Python on the machine reads this file, so it keeps to syntax that even Python 2 accepts."""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
_supported = sys.version_info[:2] >= (3, 8)
try:
    if _supported:
        __import__("_harness_pin").install()
finally:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]

_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
    sys.modules["sitecustomize"] = _this
