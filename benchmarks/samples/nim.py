"""Take matches in turn with the computer: whoever takes the last one loses."""

import random


def read_number(question: str, low: int, high: int) -> int:
    while True:
        print(question)
        try:
            number = int(input("? "))
        except ValueError:
            print("TYPE A WHOLE NUMBER.")
            continue
        if low <= number <= high:
            return number
        print(f"IT MUST BE FROM {low} TO {high}.")


def computer_move(pile: int) -> int:
    best = (pile - 1) % 4
    if best == 0:
        return random.randint(1, min(3, pile))
    return best


def human_wins() -> bool:
    pile = read_number("HOW MANY MATCHES SHALL WE START WITH", 7, 25)
    human_turn = read_number("WHO GOES FIRST (1=YOU, 2=ME)", 1, 2) == 1
    while pile > 0:
        print("|" * pile, f"({pile})")
        if human_turn:
            taken = read_number("HOW MANY DO YOU TAKE", 1, min(3, pile))
        else:
            taken = computer_move(pile)
            print(f"I TAKE {taken}.")
        pile -= taken
        human_turn = not human_turn
    return human_turn


def main() -> None:
    print("MATCHES. TAKE 1, 2 OR 3. WHOEVER TAKES THE LAST ONE LOSES.")
    print("THE FIRST TO WIN TWO GAMES IS THE CHAMPION.")
    yours = 0
    mine = 0
    while yours < 2 and mine < 2:
        print(f"\nGAME {yours + mine + 1}")
        if human_wins():
            yours += 1
            print("I TOOK THE LAST ONE. YOU WIN.")
        else:
            mine += 1
            print("YOU TOOK THE LAST ONE. I WIN.")
        print(f"YOU {yours}, ME {mine}")
    print("YOU ARE THE CHAMPION." if yours > mine else "I AM THE CHAMPION.")


if __name__ == "__main__":
    main()
