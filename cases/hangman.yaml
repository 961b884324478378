program: hangman
cases:
  # The goldens of the cases tagged "published" come from the game's source.
  - name: basic
    tags: [published]
    locked: true
    input_file: hangman/basic.txt
  - name: bad-input
    tags: [published]
    locked: true
    input_file: hangman/bad-input.txt

  # Gives up two words, to show them.
  - name: other-seeds
    seed: [anchor, giraffe, ribbon, hammer]
    input: [2, $HARNESS_SEED, 1, "", 1, "", 4]
  - name: a-seed-restarts-the-words-but-not-the-score
    input: [1, spoon, 2, 000002026, 1, spoon, 3, 4]
  # Gives up 106 words: the 105 of the list, none twice, and then the first of the next pass.
  - name: all-words
    mode: pipe
    input_file: hangman/all-words.txt

  # Hammer and hockey fit, and seven letters are in one each: the first three in the alphabet are named.
  - name: hint-with-a-tie
    seed: hammer
    input: [2, $HARNESS_SEED, 1, h, e, "?", o, "?", "", 4]
  - name: win-letter-by-letter
    input: [1, n, o, p, s, 3, 4]
  - name: a-wrong-word-costs-each-time
    input: [1, sugar, sugar, x, x, spoon, 4]
  # A full-width 1, an Arabic 7, a tab, an accent and the Kelvin sign, whose lower case is k.
  - name: only-ascii-counts
    input: [１, 2, ٧, "", " 1 ", "\ts", é, "\u212A", " SPOON ", 4]

  # Nothing is stored: the interpreter and the projection only have to agree.
  - name: any-seed
    golden: false
    seed: [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233]
    input: [2, $HARNESS_SEED, 1, e, a, "?", "", 1, t, "?", "", 3, 4]

  - name: input-ends-early
    input: [1, e]
    end: eof
  - name: ctrl-c
    input: [1, {key: ctrl-c}]
    exit: 130
