program: bagels
mode: pipe
seed: secret-638
cases:
  # The goldens of the cases tagged "published" come from the game's source.
  - name: win
    tags: [published]
    locked: true
    input: [123, 456, 638, no]
  - name: win-fr
    tags: [published]
    locked: true
    lang: fr
    input: [123, 456, 638, non]
  - name: win-zh
    tags: [published]
    locked: true
    lang: zh
    input: [123, 456, 638, 否]
  - name: german-falls-back-to-english
    lang: de
    input: [123, 456, 638, no]
    transcript: bagels/win.screen

  - name: terminal
    mode: pty
    input: [123, 456, 638, no]
  - name: terminal-without-echo
    mode: pty
    echo: false
    input: [123, 456, 638, no]
    transcript: bagels/win.screen

  - name: loss
    lang: [en, fr, zh]
    input: [100, 200, 300, 400, 500, 600, 700, 800, 900, 000, no]
  - name: second-round
    mode: pty
    input: [638, Yes, 638, 067, no]
  # Each language has its own yes, and takes the English one for a no.
  - name: second-round-fr
    lang: fr
    input: [638, Oui, 067, yes]
  - name: second-round-zh
    lang: zh
    input: [638, 是的, 067, yes]
  - name: rejected-guesses
    mode: pty
    input: ["", 63, 6380, six, " 638", "638 ", "-63", ６３８, 638, no]
  # No clue; one to three Picos; one Fermi with up to two Picos; two Fermis with up to one.
  - name: every-mix-of-clues
    mode: pty
    input: [124, 162, 361, 386, 612, 318, 683, 631, 338, 638, no]
  # Ten wrong guesses, after which the game names the secret.
  - name: other-seeds
    seed: [secret-035, secret-107, secret-132, secret-750]
    input: [012, 123, 234, 345, 456, 567, 678, 789, 890, 901, no]

  - name: input-ends-early
    input: [123]
  - name: input-ends-early-on-a-terminal
    mode: pty
    input: [123]
    end: eof
  - name: ctrl-c
    mode: pty
    input: [123, {key: ctrl-c}]
    exit: SIGINT
