"""Bet chips on whether two dice land under, over or on seven."""

import random

MIN_BET = 5
MAX_BET = 50
GOAL = 200

chips = 100
streak = 0
rolls = 0

print("$$$ LUCKY SEVEN $$$")
print(f"Under and over pay evens, seven pays 4 to 1. Reach {GOAL} chips to break the bank.")

while MIN_BET <= chips < GOAL:
    print(f"\nChips: {chips}")
    call = input("(U)nder, (O)ver, (S)even or (Q)uit --> ").strip().upper()
    if call == "Q":
        break
    if call not in ("U", "O", "S"):
        print("The dealer doesn't know that bet.")
        continue
    try:
        bet = int(input("Your stake --> "))
    except ValueError:
        print("Whole chips only, pal.")
        continue
    if bet < MIN_BET or bet > MAX_BET:
        print(f"This table takes {MIN_BET} to {MAX_BET} chips.")
        continue
    if bet > chips:
        print("No credit here.")
        continue

    die1 = random.randint(1, 6)
    die2 = random.randint(1, 6)
    total = die1 + die2
    rolls += 1
    print(f"The dice show [{die1}] [{die2}] = {total}")
    if (call == "U" and total < 7) or (call == "O" and total > 7) or (call == "S" and total == 7):
        prize = bet * 4 if call == "S" else bet
        streak += 1
        if streak >= 3:
            print("Hot streak! The house adds 10.")
            prize += 10
        chips += prize
        print(f"You win {prize}!")
    else:
        streak = 0
        if die1 == die2:
            print("Doubles: you get half of your stake back.")
            bet -= bet // 2
        chips -= bet
        print(f"You lose {bet}.")

if chips >= GOAL:
    print("You broke the bank!")
elif chips < MIN_BET:
    print("You're cleaned out.")
print(f"You leave with {chips} chips after {rolls} rolls.")
