"""Gives `random` a repeatable seed wherever it would take one from the system."""

import os

from .imports import drop_frame, hide_path

hide_path()

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .imports import Patcher


class _Streams:
    """The first of each kind starts from the case's seed. Later ones differ from it, since a program that makes a
    generator for each throw of a die would otherwise throw one number for ever."""

    root: "int | str"

    def __init__(self, seed: int) -> None:
        self.root = seed
        self._generators = 0
        self._forks = 0

    def for_new_generator(self) -> "int | str":
        self._generators += 1
        return self.root if self._generators == 1 else f"{self.root} generator {self._generators}"

    def count_fork(self) -> None:
        self._forks += 1

    def enter_child(self) -> None:
        self.root = f"{self.root} fork {self._forks}"
        self._generators = self._forks = 0


def pin(seed: int, patcher: "Patcher") -> None:
    streams = _Streams(seed)
    os.register_at_fork(before=streams.count_fork, after_in_child=streams.enter_child)
    patcher.after_import("random", lambda random: _patch_random(random, streams))
    patcher.after_import("tempfile", spare_tempfile)


def _patch_random(random: "Any", streams: _Streams) -> None:
    real_seed = random.Random.seed

    def seed(self: "Any", a: object = None, version: int = 2) -> None:
        if a is None:
            a = next_seed(vars(self))
        try:
            real_seed(self, a, version)
        except BaseException as error:
            drop_frame(error)
            raise

    def next_seed(state: "dict[str, Any]") -> object:
        if "_pinned_seed" not in state:
            state.update(_pinned_seed=streams.for_new_generator(), _pinned_reseeds=0)
        else:
            state["_pinned_reseeds"] += 1
        first, reseeds = state["_pinned_seed"], state["_pinned_reseeds"]
        return first if reseeds <= 1 else f"{first} reseed {reseeds}"

    def restart() -> None:
        vars(random._inst).update(_pinned_seed=streams.root, _pinned_reseeds=0)
        real_seed(random._inst, streams.root)

    for name in ("__module__", "__qualname__", "__doc__"):
        setattr(seed, name, getattr(real_seed, name))
    random.Random.seed = seed
    random.seed = random._inst.seed
    restart()
    # The module has registered a handler that seeds each child from the system. This one runs after it.
    os.register_at_fork(after_in_child=restart)


def spare_tempfile(tempfile: "Any") -> None:
    """Its generator would use up the stream that is meant for the program's first."""
    tempfile._Random = getattr(__import__("random"), "SystemRandom", tempfile._Random)
