"""Makes a program's build, once for all workers."""

import fcntl
import os
import pickle
import sys
import time

from harness.drive import temporary
from harness.drive.launch import batch
from harness.drive.launch.fixtures import place
from harness.model.case import BUILD_PATIENCE, Build, Fixture
from harness.model.command import Command, LaunchError
from harness.model.errors import cause
from harness.model.variables import expand


def ensure_built(build: Build, case_timeout: float) -> float:
    """Make a build, unless another worker has. Gives the monotonic time at which it ended, or raises LaunchError."""
    if build.after:
        ensure_built(build.after, case_timeout)
    folder = temporary.build_folder(build)
    try:
        os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
        with open(folder + ".outcome", "a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not file.seek(0, os.SEEK_END):
                failure = _build(build, folder, BUILD_PATIENCE * case_timeout)
                file.write(pickle.dumps((failure, time.monotonic())))
            file.seek(0)
            failure, ended = pickle.load(file)
    except OSError as error:
        raise LaunchError(f"cannot set up its folder: {cause(error)}", stage="build") from None
    if failure:
        raise failure
    return float(ended)


def _build(build: Build, folder: str, timeout: float) -> LaunchError | None:
    # A worker may have been killed in the middle of this build.
    temporary.remove(folder)
    if build.after:
        place(Fixture(os.path.basename(folder), temporary.build_folder(build.after)), os.path.dirname(folder))
    else:
        os.mkdir(folder)
    variables = {
        "HARNESS_BUILD": folder,
        "HARNESS_DIR": build.folder,
        "HARNESS_PYTHON": sys.executable,
        "HARNESS_ROOT": build.root,
    }
    try:
        words = [expand(word, variables) for word in build.command]
        env = {**os.environ, "PWD": build.folder, **variables}
        batch.run(build.command, Command(words, env, build.folder), "build", timeout)
    except LaunchError as error:
        return error
    return None
