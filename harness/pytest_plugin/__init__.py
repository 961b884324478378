"""The pytest plugin. pytest loads it in every run, so it imports the rest of the harness only when asked to."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from harness.drive.live.child import Child
    from harness.pytest_plugin.fixture import SessionResult


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("harness", "golden transcripts")
    group.addoption(
        "--harness",
        action="append",
        nargs="?",
        metavar="PATH",
        help="run the cases under PATH; with no PATH, those under pytest's arguments, or else cases/",
    )
    group.addoption("--harness-update", action="store_true", help="write the goldens of sound, stable runs")
    parser.addini("harness_paths", "folders and files of cases to collect in every run", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    flags, configured = config.getoption("harness") or [], [str(path) for path in config.getini("harness_paths")]
    if not flags and not configured:
        if config.getoption("harness_update"):
            raise pytest.UsageError("--harness-update needs --harness PATH, or harness_paths in pytest's settings")
        return
    # Late: a pytest run with no cases should not pay for the harness.
    from harness.pytest_plugin.items import Cases

    given = list(config.args) if config.args_source == pytest.Config.ArgsSource.ARGS else []
    targets = [flag for flag in flags if flag] or (given or configured or ["cases"] if flags else [])
    if targets:
        config.args = list(dict.fromkeys(given + targets))
    elif not given:
        starts = tuple(os.path.join(os.path.abspath(argument), "") for argument in config.args)
        config.args += [path for path in configured if not os.path.join(path, "").startswith(starts)]
    config.pluginmanager.register(Cases(config, targets + configured, given if flags else []), "harness-cases")


@pytest.fixture
def harness_session(request: pytest.FixtureRequest) -> Callable[..., "SessionResult"]:
    """Run one session: harness_session(command=..., input=[...]), with any settings of a case, gives its transcript."""
    from harness.pytest_plugin.fixture import run_session

    return functools.partial(run_session, str(request.path))


@pytest.fixture
def harness_spawn(request: pytest.FixtureRequest) -> Iterator[Callable[..., "Child"]]:
    """harness_spawn(command, **settings) gives a live pexpect.spawn, with wait_for_input() in place of sleeps."""
    from harness.pytest_plugin.fixture import spawn

    with contextlib.ExitStack() as cleanup:
        yield functools.partial(spawn, str(request.path), cleanup)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """xdist's workers share their builds, so that none rebuilds a program which another is running."""
    if node.config.pluginmanager.has_plugin("harness-cases"):
        from harness.workers import shared

        node.workerinput["harness_builds"] = shared.folder()
