program: poker
seed: published-deal
cases:
  # The goldens of the cases tagged "published" come from the game's source.
  - name: published-round
    tags: [published]
    locked: true
    env: {POKER_DECK: 9C 3S 5H 5S TD 6S 5C 7H}
    input: [5, 34, -1]
  - name: scoring-test
    tags: [published]
    locked: true
    command: $HARNESS_PYTHON $HARNESS_DIR/../programs/poker/check_scores.py

  - name: published-deal-from-the-generator
    input: [5, 34, -1]
  - name: winning-deals
    seed:
      [pair-of-jacks, two-pair, three-of-a-kind, straight, flush, full-house, four-of-a-kind, straight-flush, royal-flush]
    input: [3, 12345, -1]
  - name: holds-ignore-other-characters
    input: [1, "keep 5, 1 and 1, not 6 or 0", -1]
  # A discard (9C) and a card that has just been drawn (AS) are both passed over.
  - name: no-card-comes-twice
    env: {POKER_DECK: 9C 9C 3S 5H 5S TD 9C AS AS KD 2H}
    input: [1, 34, -1]

  # Each correction ends with a BEL byte.
  - name: bet-too-low
    input: [0, "", -2, "", -1]
  - name: bet-too-high
    input: [6, "", -1]
  # The first repeats the minimum; the others repeat the 3.
  - name: not-a-number-repeats-the-bet
    input: [five, "", 3, "", "", "", 2.5, "", -1]
  # The last bet is more than the 3 credits that are left.
  - name: going-broke
    mode: pipe
    seed: losing-streak
    input_file: poker/going-broke.txt

  - name: leave-by-minus-one
    input: [-1]
  - name: leave-by-end-of-input
    end: eof
  - name: leave-by-end-of-input-during-a-hand
    input: [5]
    end: eof
  - name: leave-by-ctrl-c
    input: [5, {key: ctrl-c}]
    exit: SIGINT
