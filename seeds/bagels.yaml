secret-638: 1  # the published game; its next secrets are 067 and 584
secret-035: 0  # a leading zero, and a 3 that is drawn twice
secret-107: 42  # then 872 and 607
secret-132: -1  # a negative seed
secret-750: 123456789012  # a seed wider than 32 bits
