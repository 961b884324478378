"""Moves the text of a recording's secrets out of its steps, and into variables."""

import contextlib
import itertools
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from harness.drive.capture.prompts import variable_for
from harness.load.project import suite_root
from harness.load.resolve import Loader
from harness.load.suite import is_case_file, walk
from harness.model.case import Case
from harness.model.paths import is_within
from harness.model.steps import Line, Pause, Secret, Step, Text, Type, seconds_paused


def names_in_use(path: str, recorded: Case) -> set[str]:
    """The variables that hold the secrets of the suite's other cases, and those that this case passes on."""
    names = set(recorded.pass_env)
    folder, root = os.path.dirname(path), suite_root(path)
    suite = os.path.join(root, "cases")
    top = suite if is_within(folder, suite) else folder
    for file in walk(top, lambda inner: top != suite or os.path.basename(inner).startswith("."), strict=False):
        for case in Loader().cases(file) if is_case_file(os.path.basename(file)) else ():
            if (file, case.name) != (path, recorded.name):
                names.update(case.pass_env, (step.variable for step in case.steps if isinstance(step, Secret)))
    return names


def stems_for(prompts: Mapping[str, str]) -> dict[str, str]:
    """For each text, the name that its prompt suggests."""
    return {text: variable_for(prompt) for text, prompt in prompts.items()}


def named(stems: Mapping[str, str], in_use: Collection[str], environment: Mapping[str, str]) -> dict[str, str]:
    """A variable for each text, made from its stem. One that is taken serves only if it holds that very text."""
    texts: dict[str, str] = {}
    for text, stem in stems.items():
        for name in itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2))):
            is_free = name not in in_use and name not in environment
            if name not in texts and (is_free or environment.get(name) == text):
                texts[name] = text
                break
    return texts


def without_texts(steps: Sequence[Step], texts: Mapping[str, str]) -> list[Step]:
    """Steps that send the same and hold none of the texts, even where one was typed again for all to see."""
    names = {text: name for name, text in texts.items()}
    result: list[Step] = []
    for is_text, group in itertools.groupby(steps, lambda step: isinstance(step, Text | Type | Pause)):
        run = list(group)
        # Pauses between its keys must not keep a text from being found.
        whole = "".join(step.text * step.times for step in run if not isinstance(step, Pause))
        kind = Type if any(isinstance(step, Type) for step in run) else Text
        if is_text and any(text in whole for text in names):
            seconds = seconds_paused(run)
            run = [Pause.lasting(seconds), kind(whole)] if seconds else [kind(whole)]
        for step in run:
            result += _split(step, names)
    return result


def _split(step: Step, names: Mapping[str, str]) -> list[Step]:
    if isinstance(step, Secret):
        return [replace(step, value="", variable=names[step.value])]
    if not step.types_text or not any(text in step.text for text in names):
        return [step]
    pieces = re.split("({})".format("|".join(map(re.escape, sorted(names, key=len, reverse=True)))), step.text)
    kind = Type if isinstance(step, Type) else Text
    steps: list[Step] = [
        Secret("", variable=names[one], enter=False) if one in names else kind(one) for one in pieces if one
    ]
    if isinstance(step, Line):
        last = steps.pop()
        steps.append(replace(last, enter=True) if isinstance(last, Secret) else Line(last.value))
    return steps


@contextlib.contextmanager
def exported(texts: Mapping[str, str]) -> Iterator[None]:
    """Set the variables for the workers that start meanwhile, as the user will for later runs."""
    added = texts.keys() - os.environ.keys()
    os.environ.update(texts)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]
