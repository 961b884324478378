# A case's input is the commands that a user types, in a fresh folder that holds the case's `files`.
command: sh $HARNESS_DIR/shell.sh
mode: pipe
timeout: 120
filters: [{replace: ' in \d+\.\d s$', with: ' in N s'}]
