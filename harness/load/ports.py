"""Gives each implementation of a case all that applies to it, from the program, the file and the case."""

import os
from typing import Any, NamedTuple

from harness.model.case import Build, Implementation
from harness.model.errors import Place, invalid, suggestion
from harness.model.results import SOLE_IMPLEMENTATION
from harness.model.text import quoted


class Given(NamedTuple):
    value: Any
    """None where the value is at fault."""
    place: Place


Layer = dict[str, Given]
"""The settings that one program, file or case gives."""


def implementations(layers: list[Layer], folder: str, root: str) -> tuple[Implementation, ...]:
    """`folder` is that of the file which gives the command, and `root` is the project's."""
    launch_at = max(index for index, layer in enumerate(layers) if "command" in layer or "implementations" in layer)
    latest = {key: (index, given) for index, layer in enumerate(layers) for key, given in layer.items() if given.value}
    listed, build, differs = _with_variables(layers), None, {}
    if "build" in latest:
        index, (command, place) = latest["build"]
        # A case that brings its own command does not move its program's build.
        build_folder = folder if index >= launch_at else os.path.realpath(os.path.dirname(place.file) or ".")
        build = Build(command, build_folder, root)
    setup = (latest["setup"][1].value,) if "setup" in latest else ()
    server = next((layer["server"].value or () for layer in reversed(layers) if "server" in layer), ())
    for index, layer in enumerate(layers):
        if index >= launch_at and "differs" in layer and listed:
            differs = _checked(layer["differs"], [one.name for one in listed])
    return tuple(
        one._replace(
            build=one.build._replace(folder=folder, root=root, after=build) if one.build else build,
            setup=setup + one.setup,
            server=one.server or server,
            differs=differs.get(one.name),
        )
        for one in listed
    )


def _checked(differs: Given, names: list[str]) -> dict[str, str]:
    reasons: dict[str, str] = differs.value or {}
    if name := next((name for name in reasons if name not in names), None):
        raise invalid(differs.place, f"unknown implementation {quoted(name)}; {suggestion(name, names)}")
    if len(reasons) == len(names):
        raise invalid(differs.place, "every implementation is said to differ; leave one to give the common golden")
    return reasons


def _with_variables(layers: list[Layer]) -> list[Implementation]:
    """The `env` of each overrides that beside it, and gives way to that of a later layer."""
    env: dict[str, str] = {}
    launches: list[tuple[Implementation, dict[str, str]]] = []
    for layer in layers:
        own = {key: value for key, (value, _) in layer.items() if value is not None}
        env |= own.get("env", {})
        if "command" in own or "implementations" in own:
            listed = own.get("implementations") or [Implementation(SOLE_IMPLEMENTATION, own["command"])]
            launches = [(one, env | dict(one.env)) for one in listed]
        else:
            launches = [(one, variables | own.get("env", {})) for one, variables in launches]
    return [one._replace(env=tuple(variables.items())) for one, variables in launches]
