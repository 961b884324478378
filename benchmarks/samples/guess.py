"""Guess the number, with hints, limited tries and a score."""

import random


def play_round() -> int:
    secret = random.randint(1, 50)
    tries = 6
    hints = 0
    print("I'm thinking of a number between 1 and 50. Say 'hint' if you're stuck.")
    while tries > 0:
        answer = input(f"Take a guess ({tries} left)! ").strip().lower()
        if answer == "hint":
            if hints >= 2:
                print("No more hints!")
                continue
            if hints == 0:
                print("It's even." if secret % 2 == 0 else "It's odd.")
            else:
                print(f"Its last digit is {secret % 10}.")
            hints += 1
            continue
        try:
            guess = int(answer)
        except ValueError:
            print("Numbers only, please!")
            continue
        if guess < 1 or guess > 50:
            print("Hey, stay between 1 and 50!")
            continue
        if guess == secret:
            points = tries * 10 - hints * 4
            print(f"You got it! That's worth {points} points.")
            return points
        tries -= 1
        print("Too low!" if guess < secret else "Too high!")
        if abs(guess - secret) <= 3:
            print("But you're really close...")
    print(f"Out of tries! My number was {secret}.")
    return 0


name = input("Hello! What is your name? ").strip() or "stranger"
score = 0
rounds = 0
while True:
    score += play_round()
    rounds += 1
    print(f"Your score is {score}.")
    if not input("Play again? (y/n) ").lower().startswith("y"):
        break
print(f"Bye, {name}! You scored {score} in {rounds} round(s).")
if score / rounds >= 30:
    print("You're a mind reader!")
