"""Everything that Bagels says, in each of its languages. The text is CC BY-NC-SA 4.0: see ../README.md."""


class English:
    introduction = (
        "Bagels, a deductive logic game.\n"
        "I am thinking of a {digits}-digit number with no repeated digits.\n"
        "Try to guess what it is. Here are some clues:\n"
        "When I say: That means:\n"
        "Pico One digit is correct but in the wrong position.\n"
        "Fermi One digit is correct and in the right position.\n"
        "Bagels No digit is correct."
    )
    new_round = "I have thought up a number.\nYou have {guesses} guesses to get it."
    ask_guess = "Guess #{turn}:"
    right_place = "Fermi"
    wrong_place = "Pico"
    no_digit = "Bagels"
    won = "You got it!"
    lost = "You ran out of guesses.\nThe answer was {secret}."
    ask_again = "Do you want to play again? (yes or no)"
    yes_prefix = "y"
    goodbye = "Thanks for playing!"


class French(English):
    introduction = (
        "Bagels, un jeu de logique déductive.\n"
        "Je pense à un nombre de {digits} chiffres, sans chiffre répété.\n"
        "Essayez de le deviner. Voici quelques indices :\n"
        "Quand je dis : Cela signifie :\n"
        "Pico Un chiffre est correct mais mal placé.\n"
        "Fermi Un chiffre est correct et bien placé.\n"
        "Bagels Aucun chiffre n'est correct."
    )
    new_round = "J'ai choisi un nombre.\nVous avez {guesses} essais pour le trouver."
    ask_guess = "Essai n° {turn} :"
    won = "Vous l'avez trouvé !"
    lost = "Vous n'avez plus d'essais.\nLa réponse était {secret}."
    ask_again = "Voulez-vous rejouer ? (oui ou non)"
    yes_prefix = "o"
    goodbye = "Merci d'avoir joué !"


class Chinese(English):
    introduction = (
        "百吉饼(Bagels),一个推理游戏。\n"
        "我想好了一个没有重复数字的 {digits} 位数。\n"
        "请猜猜它是多少。以下是提示:\n"
        "我说: 意思是:\n"
        "Pico 有一个数字正确,但位置不对。\n"
        "Fermi 有一个数字正确,位置也对。\n"
        "Bagels 没有一个数字正确。"
    )
    new_round = "我已经想好了一个数。\n你有 {guesses} 次机会猜中它。"
    ask_guess = "第 {turn} 次猜测:"
    won = "猜对了!"
    lost = "你的机会用完了。\n答案是 {secret}。"
    ask_again = "还想再玩一次吗?(是 或 否)"
    yes_prefix = "是"
    goodbye = "谢谢游玩!"


# English is the base of every language: what a language does not translate, such as the clues, stays English.
Words = English

LANGUAGES: dict[str, Words] = {"en": English(), "fr": French(), "zh": Chinese()}


def words_for(language: str) -> Words:
    return LANGUAGES.get(language, LANGUAGES["en"])
