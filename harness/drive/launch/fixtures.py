"""Puts a case's `files` into its fresh folder, as writable copies through which no original can be changed."""

import itertools
import os
import shutil
import stat
from typing import NamedTuple

from harness.model.case import FILE_AGE, Fixture
from harness.model.paths import is_within


class _Task(NamedTuple):
    source: str
    target: str
    copies: dict[str, str]
    """The copy of the fixture, and of each outside folder that links have led through to get here."""


def place(fixture: Fixture, work: str) -> None:
    target = os.path.join(work, fixture.name)
    for folder in itertools.accumulate(fixture.name.split("/")[:-1], os.path.join, initial=work):
        if not os.path.isdir(folder):
            os.mkdir(folder)
    if fixture.source is None:
        with open(target, "wb") as file:
            file.write(fixture.text.encode())
    else:
        source = os.path.realpath(fixture.source)
        _copy(source, target)


def set_times(top: str, now: int) -> None:
    """Give a folder and all in it one time. The originals' times, and their order, differ between checkouts."""
    pending = [top]
    while pending:
        path = pending.pop()
        if stat.S_ISDIR(os.lstat(path).st_mode):
            pending += (os.path.join(path, name) for name in os.listdir(path))
        os.utime(path, (now - FILE_AGE, now - FILE_AGE), follow_symlinks=False)


def _copy(source: str, target: str) -> None:
    pending = [_Task(source, target, {source: target})]
    made = []
    while pending:
        source, target, copies = pending.pop()
        if os.path.islink(source):
            pending += _copy_link(source, target, copies)
            continue
        if os.path.isdir(source):
            os.mkdir(target)
            for name in os.listdir(source):
                # A link may reach a folder that holds the copy itself.
                if (entry := os.path.join(source, name)) not in copies.values():
                    pending.append(_Task(entry, os.path.join(target, name), copies))
        else:
            shutil.copyfile(source, target)
        made.append((source, target))
    # A folder gets its rights once it is full.
    for source, target in reversed(made):
        shutil.copystat(source, target)
        rights = stat.S_IRWXU if os.path.isdir(target) else stat.S_IRUSR | stat.S_IWUSR
        os.chmod(target, os.stat(target).st_mode | rights)


def _copy_link(link: str, target: str, copies: dict[str, str]) -> list[_Task]:
    """A link to something that is being copied stays a link, to the copy. So a cycle of links ends.

    Gives what is left to copy in the place of any other link.
    """
    text = os.readlink(link)
    folder, name = os.path.split(os.path.join(os.path.dirname(link), text).rstrip("/"))
    named = os.path.normpath(os.path.join(os.path.realpath(folder), name))
    for reached in (named, os.path.realpath(link)):
        for original, copy in copies.items():
            if is_within(reached, original):
                wanted = os.path.normpath(os.path.join(copy, os.path.relpath(reached, original)))
                as_written = os.path.normpath(os.path.join(os.path.dirname(target), text)) == wanted
                os.symlink(text if as_written else os.path.relpath(wanted, os.path.dirname(target)), target)
                return []
    # One that dangles outside is left out, or a run could create the original through it.
    return [_Task(reached, target, copies | {reached: target})] if os.path.exists(link) else []
