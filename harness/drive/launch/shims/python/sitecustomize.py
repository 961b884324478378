"""Applies the pins as Python starts, leaves no module or path of its own, and runs the site set-up that it hid.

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
    sys.path_importer_cache.pop(_folder, None)

# Python 2 empties a module that nothing refers to.
_this = sys.modules.pop("sitecustomize")
# If there is no other, `site` gets the ImportError that it would have got without this file.
__import__("sitecustomize")
