"""A bet: what the player asked for, brought within the machine's limits and the player's credits."""


class Bet:
    """`amount` is what is staked and `credits` what is left. `correction` says why, if that is not what was asked."""

    def __init__(self, asked: int, credits: int, minimum: int, maximum: int) -> None:
        if credits < minimum:
            self.amount = 0
            self.correction = "You don't have enough credits to bet...  Game over!"
        else:
            self.amount = max(minimum, min(asked, maximum, credits))
            self.correction = _explain(asked, self.amount)
        self.credits = credits - self.amount


def _explain(asked: int, amount: int) -> str:
    if amount > asked:
        return f"You must bet the minimum... betting {amount}."
    if amount < asked:
        return f"You can only bet {amount}... betting {amount}."
    return ""
