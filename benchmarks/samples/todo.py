"""A to-do list driven by typed commands."""

from dataclasses import dataclass

MAX_TASKS = 8
MAX_TITLE = 30
HELP = """commands:
  add <text>   add a task
  list         show the tasks
  done <n>     tick task n
  up <n>       move task n up
  remove <n>   delete task n
  help         show this text
  quit         leave"""


@dataclass
class Task:
    title: str
    done: bool = False


def add(tasks: list[Task], title: str) -> None:
    if not title:
        print("usage: add <text>")
    elif len(title) > MAX_TITLE:
        print(f"error: {len(title) - MAX_TITLE} character(s) too long")
    elif len(tasks) >= MAX_TASKS:
        print("error: the list is full")
    else:
        tasks.append(Task(title))
        print(f"added #{len(tasks)}")


def show(tasks: list[Task]) -> None:
    finished = 0
    for number, task in enumerate(tasks, 1):
        print(f"{number}. [{'x' if task.done else ' '}] {task.title}")
        if task.done:
            finished += 1
    print(f"{finished} done, {len(tasks) - finished} to go")


def change(tasks: list[Task], command: str, number: str) -> None:
    try:
        index = int(number) - 1
    except ValueError:
        print(f"usage: {command} <n>")
        return
    if index < 0 or index >= len(tasks):
        print("error: no such task")
    elif command == "done":
        tasks[index].done = True
        print(f"finished: {tasks[index].title}")
    elif command == "remove":
        print(f"removed: {tasks.pop(index).title}")
    elif index == 0:
        print("already at the top")
    else:
        tasks.insert(index - 1, tasks.pop(index))
        show(tasks)


def main() -> None:
    tasks: list[Task] = []
    print("todo - type 'help' for commands")
    while True:
        command, _, rest = input("todo> ").strip().partition(" ")
        if command == "quit":
            break
        if command == "help":
            print(HELP)
        elif command == "add":
            add(tasks, rest.strip())
        elif command == "list":
            show(tasks)
        elif command in ("done", "up", "remove"):
            change(tasks, command, rest)
        elif command:
            print(f"unknown command: {command}")


if __name__ == "__main__":
    main()
