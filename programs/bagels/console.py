"""All that the player of Bagels sees and types."""

from io import TextIOBase

import rules
from words import Words


class Console:
    def __init__(self, words: Words, keyboard: TextIOBase, screen: TextIOBase) -> None:
        self._words = words
        self._keyboard = keyboard
        self._screen = screen
        self._input_ended = False

    def introduce(self) -> None:
        self._say(self._words.introduction.format(digits=rules.DIGITS))

    def announce_round(self) -> None:
        self._say(self._words.new_round.format(guesses=rules.GUESSES))

    def ask_guess(self, turn: int) -> str | None:
        """Ask until the reply is a guess. None means that the input ended first."""
        while True:
            reply = self._ask(self._words.ask_guess.format(turn=turn))
            if reply is None or rules.is_guess(reply):
                return reply

    def show_clues(self, placed: int, misplaced: int) -> None:
        # Grouped by kind, so that their order does not tell which digit earned which.
        clues = [self._words.right_place] * placed + [self._words.wrong_place] * misplaced
        self._say(" ".join(clues) or self._words.no_digit)

    def show_win(self) -> None:
        self._say(self._words.won)

    def show_loss(self, secret: str) -> None:
        self._say(self._words.lost.format(secret=secret))

    def ask_again(self) -> bool:
        reply = self._ask(self._words.ask_again)
        return reply is not None and reply.lower().startswith(self._words.yes_prefix)

    def say_goodbye(self) -> None:
        self._say(self._words.goodbye)

    def _say(self, text: str) -> None:
        self._screen.write(text + "\n")
        self._screen.flush()

    def _ask(self, question: str) -> str | None:
        self._say(question)
        # A terminal can be read again after Ctrl-D, but one Ctrl-D should end the game.
        line = "" if self._input_ended else self._keyboard.readline()
        self._input_ended = not line
        return line.removesuffix("\n") if line else None
