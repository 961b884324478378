"""A bank account with a menu, fees, limits and monthly interest."""

balance = 100.0
withdrawals = 0
month = 1


def ask_amount(action: str) -> float | None:
    try:
        amount = round(float(input(f"Enter amount to {action}: $")), 2)
    except ValueError:
        print("That is not a valid amount.")
        return None
    if amount > 0:
        return amount
    print("The amount must be positive.")
    return None


print("*** Welcome to Piggy Bank ***")
while True:
    print("\n1. Show balance\n2. Deposit\n3. Withdraw\n4. End the month\n5. Exit")
    choice = input("Enter your choice (1-5): ").strip()
    if choice == "1":
        print(f"Month {month}: your balance is ${balance:.2f}")
    elif choice == "2":
        amount = ask_amount("deposit")
        if amount is None:
            continue
        if amount > 5000:
            print("Deposits are limited to $5000.")
        else:
            balance = round(balance + amount, 2)
            print(f"Deposited. New balance: ${balance:.2f}")
    elif choice == "3":
        amount = ask_amount("withdraw")
        if amount is None:
            continue
        fee = 2 if withdrawals >= 3 else 0
        if amount > 500:
            print("You cannot withdraw more than $500 at once.")
        elif amount + fee > balance:
            print("Insufficient funds.")
        else:
            balance = round(balance - amount - fee, 2)
            withdrawals += 1
            print(f"Withdrawn (fee ${fee}). New balance: ${balance:.2f}")
    elif choice == "4":
        if balance < 50:
            charge = min(balance, 5)
            balance = round(balance - charge, 2)
            print(f"Low balance fee: ${charge:.2f}")
        else:
            rate = 2 if balance >= 1000 else 1
            interest = round(balance * rate / 100, 2)
            balance = round(balance + interest, 2)
            print(f"Interest at {rate}%: ${interest:.2f}")
        month += 1
        withdrawals = 0
    elif choice == "5":
        break
    else:
        print("Invalid choice, please try again.")
print(f"Closing balance: ${balance:.2f}. Have a nice day!")
