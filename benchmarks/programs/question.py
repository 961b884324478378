"""A stock questionary prompt."""

import questionary

print(questionary.select("Which dish?", ["Soup", "Salad", "Noodles", "Curry", "Pie", "Fruit", "Tea"]).ask())
