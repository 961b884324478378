# Runs each line of its input as a command, and shows the command, its output and its status.
harness() { "$HARNESS_PYTHON" -m harness "$@"; }

while IFS= read -r line; do
  printf '$ %s\n' "$line"
  eval "$line" </dev/null
  printf '[status %s]\n' "$?"
done
