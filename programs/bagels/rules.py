"""The rules of Bagels, with no input, output or wording."""

from java_random import JavaRandom

DIGITS = 3
GUESSES = 10


def new_secret(generator: JavaRandom) -> str:
    """The next three different digits. The first may be 0."""
    digits: dict[int, None] = {}
    while len(digits) < DIGITS:
        digits.setdefault(generator.digit())
    return "".join(map(str, digits))


def is_guess(entry: str) -> bool:
    """Unlike a secret, a guess may repeat a digit."""
    return len(entry) == DIGITS and entry.isascii() and entry.isdigit()


def count_clues(guess: str, secret: str) -> tuple[int, int]:
    """How many of the guess's digits are in the right place, and how many in a wrong one."""
    placed = sum(guessed == hidden for guessed, hidden in zip(guess, secret, strict=True))
    present = sum(guessed in secret for guessed in guess)
    return placed, present - placed
