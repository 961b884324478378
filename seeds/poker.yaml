published-deal: 73012727  # deals 9C 3S 5H 5S TD, as the published round does; then come 4C 3D JH KH 7H
pair-of-jacks: 0  # deals JS JH 4H KD AD
full-house: 487  # deals 3H 4H 3C 3S 4S
straight-flush: 4798  # deals 6H 8H 7H TH 9H
losing-streak: 44  # holding nothing loses the first 21 hands
