"""Which files a change stands for."""

import os
import sys

import watchfiles
from support import linux_only

from harness.drive import temporary
from harness.model.paths import is_within_any
from harness.workflows.running.watch import _files


@linux_only
def test_a_new_folder_may_be_deeper_than_python_can_recurse(tmp_path):
    top = folder = str(tmp_path / "new")
    try:
        for _ in range(sys.getrecursionlimit() + 1):
            os.mkdir(folder)
            folder += "/a"
        os.mknod(folder)
        os.symlink(tmp_path, top + "/link")
        assert _files(watchfiles.Change.added, top) == [folder]
        assert is_within_any(folder, {top}) and not is_within_any(folder, {top + "er"})
    finally:
        temporary.remove(top)
