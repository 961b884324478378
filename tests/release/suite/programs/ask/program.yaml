command: sh $HARNESS_DIR/ask.sh
env: {GREETING: welcome}
