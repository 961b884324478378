echo "seed $HARNESS_SEED, language $HARNESS_LANG, $GREETING"
while printf 'name? ' && read -r name && [ "$name" != bye ]; do echo "hello $name"; done
