program: ask
input: |
  no
  007
  bye
