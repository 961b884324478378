import contextlib

import pytest


@pytest.fixture(scope="session")
def screen():
    """Makes a capture with no program behind it, to be used in a `with`."""
    pytest.importorskip("pyghostty")
    from harness.drive.capture.screen import Layout, Screen

    return lambda size=(20, 4), **layout: contextlib.closing(Screen(size, False, Layout(**layout)))


@pytest.fixture(scope="session")
def shown(screen):
    """The lines of the one frame that these reads leave, without its title."""

    def show(*reads, **options):
        with screen(**options) as capture:
            for read in reads:
                capture.feed(read if isinstance(read, bytes) else read.encode())
            return capture.transcript().decode().splitlines()[1:]

    return show
