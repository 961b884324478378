"""`--coverage`: from the lines that each case reached to the lines that none did."""

from harness.model.errors import HarnessError

NO_EXTRA = "--coverage needs the extra \"coverage\"; run: pip install 'coverage>=7.6'"


def require() -> None:
    """Fail before the run, not after it, if coverage.py is absent."""
    try:
        # By a name within it, since any folder called `coverage` can be imported.
        from coverage import Coverage  # noqa: F401
    except ImportError:
        raise HarnessError(NO_EXTRA) from None
