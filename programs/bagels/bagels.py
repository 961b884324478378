"""Bagels: find a three-digit number in ten guesses. BIGBOOK_SEED fixes the secrets and BIGBOOK_LANG the language."""

import os
import signal

import rules
from console import Console
from java_random import JavaRandom, parse_long
from words import words_for


def play_round(console: Console, secret: str) -> None:
    console.announce_round()
    for turn in range(1, rules.GUESSES + 1):
        guess = console.ask_guess(turn)
        if guess is None:
            return
        if guess == secret:
            console.show_win()
            return
        console.show_clues(*rules.count_clues(guess, secret))
    console.show_loss(secret)


def play(console: Console, generator: JavaRandom) -> None:
    console.introduce()
    play_round(console, rules.new_secret(generator))
    while console.ask_again():
        play_round(console, rules.new_secret(generator))
    console.say_goodbye()


def main() -> None:
    # Python would turn these two into tracebacks.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)

    seed = parse_long(os.environ.get("BIGBOOK_SEED", ""))
    if seed is None:
        seed = int.from_bytes(os.urandom(8))
    words = words_for(os.environ.get("BIGBOOK_LANG", "en"))

    # Unlike sys.stdin and sys.stdout, these speak UTF-8 in any locale, survive bad bytes and take CRLF as a line end.
    with (
        open(0, encoding="utf-8", errors="replace", closefd=False) as keyboard,
        open(1, "w", encoding="utf-8", closefd=False) as screen,
    ):
        play(Console(words, keyboard, screen), JavaRandom(seed))


if __name__ == "__main__":
    main()
