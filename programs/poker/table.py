"""The console game: one player's credits, bets and hands at one machine."""

from io import TextIOBase

from bet import Bet
from dotnet import parse_int32
from machine import Machine

GREETING = """
Welcome to the Console Version of Video Poker.
Cards are numbered 1 to 5 from left to right.
To hold cards, enter card numbers and hit Enter.
You may bet 1 to 5 credits each hand.
To exit, hit Ctrl-C, end the input stream, or bet -1.
"""
BELL = "\a"
LEAVING_BET = -1


class PlayerLeft(Exception):
    """The input ended, or the player bet -1."""


class Table:
    def __init__(self, machine: Machine, keyboard: TextIOBase, screen: TextIOBase) -> None:
        self._machine = machine
        self._keyboard = keyboard
        self._screen = screen
        self._credits = machine.start_credits
        self._stake = machine.min_bet

    def play(self) -> None:
        self._show(GREETING)
        try:
            while self._credits >= self._machine.min_bet:
                self._take_bet()
                self._play_hand()
        except PlayerLeft:
            return
        self._show("*** Loser! ***  :-)\n")

    def _take_bet(self) -> None:
        low, high = self._machine.min_bet, self._machine.max_bet
        self._show(f"Credits Remaining: {self._credits}\n\n")
        asked = parse_int32(self._ask(f"Enter amount of bet ({low}-{high}): "))
        if asked == LEAVING_BET:
            raise PlayerLeft
        bet = Bet(self._stake if asked is None else asked, self._credits, low, high)
        self._stake, self._credits = bet.amount, bet.credits
        self._show(f"{bet.correction}{BELL}\n" if bet.correction else f"Betting {bet.amount}...\n")

    def _play_hand(self) -> None:
        dealt = self._machine.deal()
        self._show(f"{dealt}\n")
        hand = self._machine.draw(dealt, self._ask("Enter all card numbers (1 to 5) to hold: "))
        win = hand.score * self._stake
        self._credits += win
        self._show(f"{hand} - {hand.title} (Score={hand.score}, Bet={self._stake}, Win={win})\n")

    def _show(self, text: str) -> None:
        self._screen.write(text)
        self._screen.flush()

    def _ask(self, prompt: str) -> str:
        self._show(prompt)
        line = self._keyboard.readline()
        if not line:
            raise PlayerLeft
        return line.removesuffix("\n")
