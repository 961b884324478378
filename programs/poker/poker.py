"""Video poker at the console. POKER_SEED fixes the cards, and POKER_DECK names cards to come ahead of them."""

import os
import signal
import sys

from card import parse_cards
from machine import Machine
from table import Table


def machine_from_environment() -> Machine:
    seed_text = os.environ.get("POKER_SEED", "")
    try:
        seed = int(seed_text) if seed_text else int.from_bytes(os.urandom(4))
    except ValueError:
        raise ValueError(f"POKER_SEED: {seed_text!r} is not a whole number") from None
    try:
        stacked = parse_cards(os.environ.get("POKER_DECK", ""))
    except ValueError as error:
        raise ValueError(f"POKER_DECK: {error}") from None
    return Machine(seed, stacked)


def main() -> int:
    # Python would turn these two into tracebacks.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    try:
        machine = machine_from_environment()
    except ValueError as error:
        print(error, file=sys.stderr)
        return 2

    # Unlike sys.stdin, this keyboard survives bad bytes and takes CRLF as a line end.
    with (
        open(0, encoding="utf-8", errors="replace", closefd=False) as keyboard,
        open(1, "w", encoding="utf-8", closefd=False) as screen,
    ):
        Table(machine, keyboard, screen).play()
    return 0


if __name__ == "__main__":
    sys.exit(main())
