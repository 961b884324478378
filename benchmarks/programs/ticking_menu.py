"""A curses menu that wakes every 100 ms, whether or not a key has come."""

import curses

DISHES = ["Soup", "Salad", "Noodles", "Curry", "Pie", "Fruit", "Tea"]


def choose(screen: curses.window) -> str:
    curses.curs_set(0)
    screen.timeout(100)
    chosen = 0
    while True:
        for row, dish in enumerate(DISHES):
            screen.addstr(row, 1, dish, curses.A_REVERSE if row == chosen else curses.A_NORMAL)
        key = screen.getch()
        if key == ord("\n"):
            return DISHES[chosen]
        chosen = (chosen + (key == curses.KEY_DOWN) - (key == curses.KEY_UP)) % len(DISHES)


print(curses.wrapper(choose))
