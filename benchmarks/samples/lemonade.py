"""Run a lemonade stand for five days."""

import random

DAYS = 5
START_CASH = 200
SIGN_COST = 15
CROWDS = {"rainy": 10, "cloudy": 25, "sunny": 40, "hot": 60}


def ask(question: str, most: int) -> int:
    while True:
        try:
            value = int(input(f"  {question} [0-{most}]: "))
        except ValueError:
            print("  Sorry, I need a whole number.")
            continue
        if value < 0:
            print("  It can't be negative.")
        elif value > most:
            print("  That's too much.")
        else:
            return value


cash = START_CASH
print("~~~ Lemonade Stand ~~~")
for day in range(1, DAYS + 1):
    weather = random.choice(list(CROWDS))
    cup_cost = 2 if day < 3 else 4
    if cash < cup_cost:
        print("You can't afford a single cup. The stand is closed.")
        break
    print(f"\n--- Day {day}: {weather} ---")
    print(f"You have {cash} cents. A cup costs {cup_cost} to make and a sign costs {SIGN_COST}.")
    cups = ask("Cups to make", cash // cup_cost)
    spent = cups * cup_cost
    signs = ask("Signs to put up", min(4, (cash - spent) // SIGN_COST))
    spent += signs * SIGN_COST
    price = ask("Price per cup in cents", 50)

    customers = CROWDS[weather] + signs * 6
    if price > 10:
        customers -= (price - 10) * 2
    elif price <= 5:
        print("Word of your bargain gets around.")
        customers += 10
    sold = min(cups, max(customers, 0))
    profit = sold * price - spent
    cash += profit
    print(f"You sold {sold} of {cups} cups. Profit: {profit} cents.")
    if customers > cups:
        print(f"{customers - cups} people went away thirsty.")

print(f"\nYou finish with {cash} cents.")
if cash >= START_CASH * 3:
    print("You are a lemonade tycoon!")
elif cash > START_CASH:
    print(f"Not bad: you made {cash - START_CASH} cents.")
else:
    print("Maybe try mowing lawns.")
