published-deal: 73012727  # deals 9C 3S 5H 5S TD, as the published round does; then come 4C 3D JH KH 7H
losing-streak: 44  # holding nothing loses the first 21 hands

# Seeds that deal each winning hand, as from: harness seeds find cases/poker.yaml::winning-deals --match '- Flush \('
pair-of-jacks: 0  # deals JS JH 4H KD AD
two-pair: 28  # deals 6C 6H KC 7D 7H
three-of-a-kind: 91  # deals 5H 6S 5C TC 5S
straight: 256  # deals 8S JC QD 9S TH
flush: 59  # deals 9C 2C QC 6C 5C
full-house: 487  # deals 3H 4H 3C 3S 4S
four-of-a-kind: 3996  # deals 6D AD 6H 6C 6S
straight-flush: 4798  # deals 6H 8H 7H TH 9H
royal-flush: 1583478  # deals JH KH AH QH TH
