"""The `harness` command. A subcommand's module is imported only when it is used."""

import importlib
import io
import signal
import sys

import click

from harness.model.errors import HarnessError, InvalidFiles
from harness.model.text import visible
from harness.report.text.console import Console
from harness.workers import shared
from harness.workers.answers import describe

WRONG_CALL, INTERRUPTED = 2, 130

_COMMANDS = {
    "run": "run:run",
    "list": "run:list_",
    "record": "record:record",
    "review": "review:review",
    "mend": "mend:mend",
    "show": "show:show",
    "report": "report:report",
    "check": "suite:check",
    "init": "suite:init",
    "import": "suite:import_",
    "explore": "explore:explore",
    "seeds": "seeds:seeds",
    "schema": "suite:schema",
    "completion": "suite:completion",
    "eml": "eml:eml",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            # click would write to stderr here, which fails if that is a pipe whose reader has gone.
            return INTERRUPTED

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"harness.cli.{module}"), name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="transcript-harness")
def harness() -> None:
    """Test interactive terminal programs against golden transcripts."""


def _interrupt(*_: object) -> None:
    raise KeyboardInterrupt


def status_of(arguments: list[str]) -> int:
    try:
        return _status_of(arguments)
    finally:
        shared.clear()


def _status_of(arguments: list[str]) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return int(harness.main(arguments, "harness", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except (KeyboardInterrupt, click.Abort):
        return INTERRUPTED
    except InvalidFiles as error:
        Console(errors=True).say(str(error))
    except HarnessError as error:
        Console(errors=True).say(f"harness: {error}")
    except Exception as error:
        Console(errors=True).say(f"harness: {visible(describe(error))}")
    return WRONG_CALL
