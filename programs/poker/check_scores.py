"""The scoring test program: prints 37 published hands with their scores, and marks any that is not as expected."""

from hand import Hand

HANDS_BY_SCORE = {
    10: [
        "AS QS TS JS KS",
        "KC QC TC JC AC",
    ],
    9: [
        "9C QC TC JC KC",
        "3C 6C 4C 2C 5C",
        "3C AC 4C 2C 5C",
    ],
    8: [
        "2D TC TS TH TD",
        "TC 2D TS TH TD",
        "TC TS 2D TH TD",
        "TC TS TH 2D TD",
        "TC TS TH TD 2D",
    ],
    7: [
        "3C 3S 3H 9D 9C",
        "3C 3S 9D 3H 9C",
        "3C 9D 3S 3H 9C",
        "9D 3C 3S 3H 9C",
        "9D 3C 3S 9C 3H",
        "9D 3C 9C 3S 3H",
    ],
    6: [
        "9D 3D 5D AD TD",
    ],
    5: [
        "AS QS TS JS KD",
        "KC QC TS JC AC",
        "9C QC TC JC KD",
        "3C 6C 4C 2H 5C",
        "3S AC 4C 2C 5C",
    ],
    4: [
        "3C 3S 3H 9D TC",
        "3C 3S 9D 3H JC",
        "3C 9D 3S 3H QC",
        "9D 3C 3S 3H KC",
        "4D 3C 3S 9C 3H",
        "2D 3C 9C 3S 3H",
    ],
    3: [
        "9D 3C 3S KH KC",
        "4D 3C 4S 9C 3H",
        "2D 9C 9C 3S 3H",
    ],
    2: [
        "4D 3C KS TC KH",
        "JD 9C 5C 3S JH",
        "2D QC 5C QS KH",
    ],
    0: [
        "4D 3C 4S TC KH",
        "2D 9C 5C 3S 3H",
        "2D 9C 5C 3S KH",
    ],
}


def report_line(names: str, expected: int) -> str:
    hand = Hand.from_text(names)
    mark = "" if hand.score == expected else "   NO MATCH!"
    return f"{hand}   {hand.score}{mark}"


def main() -> None:
    for expected, hands in HANDS_BY_SCORE.items():
        for names in hands:
            print(report_line(names, expected))
    print("End POKER_TEST")


if __name__ == "__main__":
    main()
