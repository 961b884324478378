"""Work out students' final marks and letter grades."""


def get_number(label: str, maximum: int) -> int:
    while True:
        try:
            number = int(input(f"{label}: "))
        except ValueError:
            print("Error: please enter an integer.")
            continue
        if number < 0 or number > maximum:
            print(f"Error: the value should be between 0 and {maximum}.")
        else:
            return number


def letter_for(mark: int) -> str:
    if mark >= 90:
        return "A"
    if mark >= 80:
        return "B"
    if mark >= 70:
        return "C"
    if mark >= 60:
        return "D"
    return "F"


print("Grade Calculator")
print("================")
marks = []
passed = 0
while True:
    student = input("Student name (leave blank to finish): ").strip()
    if student == "":
        break
    homework = get_number("Homework score", 100)
    exam = get_number("Exam score", 100)
    absences = get_number("Days absent", 30)

    mark = (homework * 40 + exam * 60) // 100
    if absences == 0:
        print("Perfect attendance earns 2 extra points.")
        mark = min(mark + 2, 100)
    elif absences > 3:
        penalty = (absences - 3) * 2
        print(f"Absences cost {penalty} points.")
        mark = max(mark - penalty, 0)

    letter = letter_for(mark)
    print(f"{student}: {mark}% ({letter})")
    marks.append(mark)
    if letter != "F":
        passed += 1
    elif mark >= 50:
        print("This student may retake the exam.")

if len(marks) > 0:
    print(f"Class average: {sum(marks) / len(marks):.1f}")
    print(f"Highest: {max(marks)}, lowest: {min(marks)}")
    print(f"Passed: {passed}, failed: {len(marks) - passed}")
else:
    print("No students were entered.")
