"""`harness record`."""

import click

from harness.cli import options
from harness.load.values import integer
from harness.load.writing import Value, flow
from harness.model.case import relative_path
from harness.model.text import visible
from harness.model.variables import literal
from harness.report.text.console import Console
from harness.report.text.failure import details, headline
from harness.report.text.lines import command as command_line
from harness.workflows.recording import record as workflow

MAX_NAMED = 10
SHOWN_SECRET = (
    "  if it is a made-up one that may be committed, write the case by hand, with the text itself in place of "
    "a secret step or a variable, and run it with --update"
)


def _setting(key: str, given: str | tuple[str, ...]) -> Value:
    if isinstance(given, tuple):
        return _setting(key, given[0]) if len(given) == 1 else [_setting(key, one) for one in given]
    return number if key in ("seed", "exit") and (number := integer(given)) is not None else given


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@click.argument("command", nargs=-1, type=click.Path(readable=False), metavar="[-- COMMAND...]")
@click.option("--name", help="Add a case of this name to FILE, with FILE's program.")
@click.option("--seed", multiple=True, callback=options.listed, help="An integer, or a named seed. Repeatable.")
@click.option("--lang", multiple=True, callback=options.listed, help="A language code. Repeatable.")
@click.option("--program", help="A folder in programs/, in place of a command.")
@click.option("--mode", type=click.Choice(["pty", "pipe", "screen"]), help="Use this mode, and do not choose one.")
@click.option("--exit", metavar="STATUS", help="The status, or the signal, with which the program rightly ends.")
@click.option("--pin", multiple=True, callback=options.listed, help="Use this pin, and do not choose one. Repeatable.")
@click.option("--timing", is_flag=True, help="Keep your pauses as steps, even if nothing depends on them.")
@click.option("--unconfined", is_flag=True, help="Let the program write anywhere, now and in the saved case.")
@click.option("--force", is_flag=True, help="Replace the case if it exists.")
@options.color
def record(
    file: str,
    command: tuple[str, ...],
    name: str | None,
    timing: bool,
    unconfined: bool,
    force: bool,
    color: str,
    **flags: str | tuple[str, ...] | None,
) -> int:
    """Play a program by hand, and save the case and its golden.

    When stdin is not a terminal, the lines come from it. The case is the simplest one whose replay shows what you
    saw: its mode, its pins and its pauses are chosen for you.
    """
    console = Console(color)
    settings = {key: _setting(key, given) for key, given in flags.items() if given is not None and given != ()}
    request = workflow.Request(file, name, command, settings, force, timing, confined=not unconfined)
    results, written, warnings, variables, program_wrote, chosen, refusal = workflow.record(request, console)
    if refusal:
        console.write([[("bad", "not saved "), ("bold", visible(relative_path(file))), ("", f"  {refusal}")]])
    if chosen:
        console.say(chosen)
    for case in results:
        if case.status == "failed":
            console.write([[("bad", "not saved "), ("bold", visible(case.id)), ("", f"  {headline(case)}")]])
            console.write(details(case))
            if "exit" in case.reasons:
                console.say("  if that ending is right, record again with --exit")
            if any("secret-echoed" in run.reasons for run in case.runs):
                console.say(SHOWN_SECRET)
    for path in written:
        console.write([[("good", "wrote "), ("", visible(relative_path(path)))]])
    for warning in warnings:
        console.say(f"warning: {visible(warning)}", "warn")
    if program_wrote:
        named = ", ".join(map(visible, program_wrote[:MAX_NAMED]))
        if len(program_wrote) > MAX_NAMED:
            named += f" and {len(program_wrote) - MAX_NAMED:,} more"
        console.say(f"the program wrote {named}, in its own copy of the project")
        # `outputs` would move the case to a fresh folder, where its relative paths lead nowhere.
        after = flow(["cat", literal(program_wrote[0])])
        console.say(visible(f"  to check a file, add a line to the case and update it, as in after: {after}"))
    if variables:
        console.say("the secrets that you typed are not saved; before a run, set each of these to its text:")
        for variable in variables:
            console.say(f"  export {variable}=...")
    if written:
        console.say(f"next: {command_line('run', relative_path(file) + ('' if name is None else f'::{name}'))}")
    return 0 if written else 1
