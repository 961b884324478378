"""Puts a case's `files` into its fresh folder, as writable copies through which no original can be changed."""

import os
import shutil
import stat

from harness.model.case import Fixture


def place(fixture: Fixture, work: str) -> None:
    target = os.path.join(work, fixture.name)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if fixture.source is None:
        with open(target, "wb") as file:
            file.write(fixture.text.encode())
    else:
        source = os.path.realpath(fixture.source)
        _copy(source, target, {source: target})


def _copy(source: str, target: str, copies: dict[str, str]) -> None:
    """`copies` gives the copy of the fixture, and of each outside folder that links have led through to get here."""
    if os.path.islink(source):
        _copy_link(source, target, copies)
        return
    if is_folder := os.path.isdir(source):
        os.mkdir(target)
        for name in os.listdir(source):
            # A link may reach a folder that holds the copy itself.
            if (entry := os.path.join(source, name)) not in copies.values():
                _copy(entry, os.path.join(target, name), copies)
    else:
        shutil.copyfile(source, target)
    shutil.copystat(source, target)
    os.chmod(target, os.stat(target).st_mode | (stat.S_IRWXU if is_folder else stat.S_IRUSR | stat.S_IWUSR))


def _copy_link(link: str, target: str, copies: dict[str, str]) -> None:
    """A link to something that is being copied stays a link, to the copy. So a cycle of links ends."""
    text = os.readlink(link)
    folder, name = os.path.split(os.path.join(os.path.dirname(link), text).rstrip("/"))
    named = os.path.normpath(os.path.join(os.path.realpath(folder), name))
    for reached in (named, os.path.realpath(link)):
        for original, copy in copies.items():
            if os.path.commonpath((original, reached)) == original:
                wanted = os.path.normpath(os.path.join(copy, os.path.relpath(reached, original)))
                as_written = os.path.normpath(os.path.join(os.path.dirname(target), text)) == wanted
                os.symlink(text if as_written else os.path.relpath(wanted, os.path.dirname(target)), target)
                return
    # One that dangles outside is left out, or a run could create the original through it.
    if os.path.exists(link):
        _copy(reached, target, copies | {reached: target})
