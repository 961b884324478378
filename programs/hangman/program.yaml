# The game reads no variables: it starts on seed 2026, and a case picks another through the menu.
implementations:
  interpreter: $HARNESS_PYTHON -m harness.eml run $HARNESS_DIR/main.eml
  python: $HARNESS_PYTHON -m harness.eml run --python $HARNESS_DIR/main.eml
