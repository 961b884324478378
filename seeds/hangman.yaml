# Hangman takes its seed from the menu, so a case types 2 and then $HARNESS_SEED.
anchor: 0  # the smallest seed; gives anchor, jigsaw, candle
giraffe: 1  # gives giraffe, string, feather
ribbon: 42  # gives ribbon, cookie, helmet
hammer: 999999999  # the largest seed; gives hammer, spoon, puzzle
