"""`pin: common-random`: one stream of random numbers for every language."""

import hashlib

PIN = "common-random"
MOST_COUNTED = 10_000
"""A process logs only this many of its draws, so that one that draws millions is not slowed."""


def first_state(seed: int) -> int:
    """The value of $HARNESS_RANDOM. Users' goldens depend on it, so it must never change."""
    return 1 + int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:8]) % 2147483646


def kept_beside(pins: tuple[str, ...], own: tuple[str, ...]) -> tuple[str, ...]:
    """The pins to try in place of a case's `own`. Its ports agree only with the common stream, so that stays."""
    if PIN not in own:
        return pins
    return PIN, *(pin for pin in pins if pin != "random")


def written(pins: tuple[str, ...]) -> str:
    """The setting as a case would give it."""
    return f"pin: {pins[0]}" if len(pins) == 1 else f"pin: [{', '.join(pins)}]"
