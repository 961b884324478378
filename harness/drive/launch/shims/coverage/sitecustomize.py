"""Runs the site set-up that this file hides, starts to log lines, and leaves no module or path of its own behind.

Every Python on the machine reads this file, so it keeps to syntax that even Python 2 accepts."""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
_supported = sys.version_info[:2] >= (3, 8)
_lines = None
try:
    if _supported:
        _lines = __import__("_harness_lines")
        del sys.modules["_harness_lines"]
finally:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
    sys.path_importer_cache.pop(_folder, None)

# Python 2 empties a module that nothing refers to.
_this = sys.modules.pop("sitecustomize")
try:
    # If there is no other, `site` gets the ImportError that it would have got without this file.
    __import__("sitecustomize")
finally:
    if _lines:
        _lines.install()
