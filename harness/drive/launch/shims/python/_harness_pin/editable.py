"""Leads an editable install into the run's copy of the project, so that what it saves beside its code stays there."""

import os
import sys


def lead_into_copy(real_root: str, copied_root: str) -> None:
    """An install is a folder on `sys.path`, or an entry in the table of a finder that setuptools has written."""
    real, copied = os.path.join(real_root, ""), os.path.join(copied_root, "")
    elsewhere = (copied, os.path.join(sys.base_prefix, "lib"), os.path.join(sys.prefix, "lib"))

    def moved(path: str) -> str:
        if not os.path.isabs(path) or path.startswith(elsewhere):
            return path
        target = os.path.join(os.path.realpath(path), "")
        if not target.startswith(real):
            return path
        place = os.path.normpath(copied + target[len(real) :])
        # The copy has only a link for a virtual environment, or for what is shared.
        is_copied = os.path.realpath(place) == os.path.normpath(os.path.realpath(copied) + place[len(copied_root) :])
        return place if is_copied and os.path.isdir(os.path.dirname(place)) else path

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            packages = getattr(module, "MAPPING", {})
            packages.update({package: moved(path) for package, path in packages.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)
