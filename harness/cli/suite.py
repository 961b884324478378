"""The commands that look after a suite's files: `init`, `import`, `check`, `schema` and `completion`."""

import json
import os

import click
from click.shell_completion import get_completion_class

from harness.cli import options
from harness.load.settings import json_schema
from harness.model.case import relative_path
from harness.model.text import counted, visible
from harness.report.text.console import Console
from harness.report.text.lines import command as command_line
from harness.workflows.suite import check as checking
from harness.workflows.suite import drafts, importing, starter


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False), metavar="[DIR]")
def init(folder: str) -> None:
    """Write a small suite that passes."""
    console = Console()
    for path in starter.init(folder):
        console.say(f"wrote {visible(relative_path(path))}")
    console.say(f"next: {command_line('run', relative_path(os.path.join(folder, 'cases')))}")


@click.command("import")
@click.argument("source", type=click.Path(exists=True))
@click.option("--into", default=".", type=click.Path(file_okay=False), metavar="DIR", help="The suite to add to.")
@click.option("--command", metavar="COMMAND", help="For a folder: how to start its program.")
@click.option("--force", is_flag=True, help="Overwrite files that exist.")
@click.option("--locked", is_flag=True, help="Lock the goldens that it brings.")
def import_(source: str, into: str, command: str | None, force: bool, locked: bool) -> None:
    """Make cases from an EML project file or a run-and-diff folder.

    It runs nothing, and stores the expected screens as they are.
    """
    if command is not None and not os.path.isdir(source):
        raise click.UsageError("--command is for a folder; an EML project brings its own program")
    plan = importing.folder(source, command, into) if os.path.isdir(source) else importing.eml_project(source)
    plan.write(into, force, locked)
    console = Console()
    file, program = (
        relative_path(os.path.join(into, path)) for path in (f"cases/{plan.name}.yaml", f"programs/{plan.name}")
    )
    for line in (f"wrote {program}, and {counted(len(plan.cases), 'case')} in {file}", *plan.notes):
        console.say(visible(line))
    if plan.without_golden:
        console.say(f"no expected output was found for {counted(len(plan.without_golden), 'case')}")
        # Naming the cases keeps the update off the goldens that were imported.
        some = len(plan.without_golden) < len(plan.cases)
        ids = [f"{file}::{name}" for name in plan.without_golden] if some else [file]
        console.say(f"next: {command_line('run', *ids, '--update')}")
    else:
        console.say(f"next: {command_line('run', file)}")


@click.command()
@options.targets
@click.option("--prune", is_flag=True, help="Delete the goldens that no case file in the suite uses.")
def check(targets: tuple[str, ...], prune: bool) -> int:
    """Validate files, and name goldens that no case uses."""
    console = Console()
    for note in drafts.notes(targets):
        console.say(note, "warn")
    cases, faults, unused, claims = checking.check(targets)
    unused = [path for path in unused if path not in claims]
    Console(errors=True).write([[("", str(fault))] for fault in faults])
    pruning = prune and not faults
    if pruning:
        checking.prune(unused)
    console.write(
        [[("warn", "deleted " if pruning else "unused "), ("", visible(relative_path(path)))] for path in unused]
    )
    for path, case in claims.items():
        text = f"{relative_path(path)}: it is unused, but {case} has no golden and may have had this one"
        console.write([[("warn", "kept "), ("", visible(text))]])
    goldens = counted(len(unused), "unused golden")
    if pruning and unused:
        goldens += " deleted"
    if claims:
        goldens += f", {len(claims):,} kept"
    console.say(f"{counted(cases, 'case')}, {counted(len(faults), 'fault')}, {goldens}")
    if unused and not pruning:
        again = command_line("check", *targets, "--prune")
        console.say("nothing is deleted while a file is invalid" if faults else f"next: {again}, to delete them")
    if claims and not faults:
        console.say("next: harness mend, to move the goldens of renamed cases; or give each new case its golden")
    return 2 if faults else 0


@click.command()
def schema() -> None:
    """Print the JSON Schema of case files, for editors."""
    Console().say(json.dumps(json_schema(), indent=2))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in a shell."""
    completer = get_completion_class(shell)
    assert completer
    Console().say(completer(context.find_root().command, {}, "harness", "_HARNESS_COMPLETE").source())
