"""A small dungeon with rooms, hit points and fights."""

import random

MAX_HP = 20
EXITS = {
    "gate": {"north": "hall"},
    "hall": {"south": "gate", "east": "armoury", "west": "cellar", "north": "lair"},
    "armoury": {"west": "hall"},
    "cellar": {"east": "hall"},
    "lair": {"south": "hall"},
}
monsters = {"hall": ("rat", 4, 2), "cellar": ("goblin", 8, 4), "lair": ("troll", 18, 6)}
loot = {"armoury": "sword", "cellar": "potion"}


class Hero:
    def __init__(self) -> None:
        self.hp = MAX_HP
        self.strength = 1
        self.potions = 1
        self.gold = 0

    def drink(self) -> None:
        if self.potions < 1:
            print("You have no potions left.")
        elif self.hp == MAX_HP:
            print("You are not hurt.")
        else:
            self.potions -= 1
            self.hp = min(self.hp + 8, MAX_HP)
            print("Warmth spreads through you.")

    def fight(self, name: str, health: int, power: int) -> bool:
        print(f"A {name} blocks your way!")
        while self.hp > 0:
            action = input(f"[You {self.hp} | {name} {health}] attack, drink or run? ").strip().lower()
            if action == "run":
                return False
            if action == "attack":
                damage = random.randint(1, 4) + self.strength
                health -= damage
                print(f"You strike for {damage}.")
            elif action == "drink":
                self.drink()
            else:
                print("No time for that!")
                continue
            if health <= 0:
                self.gold += power * 5
                print(f"The {name} falls. You now have {self.gold} gold.")
                return True
            wound = random.randint(1, power)
            self.hp -= wound
            print(f"The {name} hits you for {wound}.")
        return False


hero = Hero()
room = "gate"
print("Slay the troll! Type a direction, 'drink' or 'quit'.")
while hero.hp > 0 and "lair" in monsters:
    print(f"\nYou are in the {room}. HP {hero.hp}, potions {hero.potions}. Exits: {', '.join(EXITS[room])}.")
    command = input("> ").strip().lower()
    if command == "quit":
        break
    if command == "drink":
        hero.drink()
    elif command in EXITS[room]:
        target = EXITS[room][command]
        if target in monsters and not hero.fight(*monsters[target]):
            continue
        room = target
        monsters.pop(room, None)
        item = loot.pop(room, None)
        if item == "sword":
            hero.strength += 3
            print("You find a sword!")
        elif item == "potion":
            hero.potions += 1
            print("You find a potion!")
    else:
        print("You can't do that.")

if hero.hp <= 0:
    print("You have died.")
elif "lair" not in monsters:
    print("The dungeon is free at last!")
print(f"Final score: {hero.gold + max(hero.hp, 0)}")
