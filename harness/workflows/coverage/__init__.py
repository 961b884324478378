"""`--coverage`: from the lines that each case reached to the lines that none did."""

from harness.model.errors import HarnessError, needs_extra

NO_EXTRA = f"--coverage {needs_extra('coverage')}"


def require() -> None:
    """Fail before the run, not after it, if coverage.py is absent."""
    try:
        # By a name within it, since any folder called `coverage` can be imported.
        from coverage import Coverage  # noqa: F401
    except ImportError:
        raise HarnessError(NO_EXTRA) from None
