"""Applies the pins as Python starts, leaves no module or path of its own, and runs the site set-up that it hid.

Every Python on the machine reads this file, so it keeps to syntax that even Python 2 accepts."""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
_supported = sys.version_info[:2] >= (3, 8)
_known = set(sys.modules)
try:
    if _supported:
        __import__("_harness_pin").install()
finally:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
    for _name in set(sys.modules) - _known:
        del sys.modules[_name]
    for _name in (_folder, os.path.join(_folder, "_harness_pin")):
        sys.path_importer_cache.pop(_name, None)

# Python 2 empties a module that nothing refers to.
_this = sys.modules.pop("sitecustomize")
# If there is no other, `site` gets the ImportError that it would have got without this file.
__import__("sitecustomize")
