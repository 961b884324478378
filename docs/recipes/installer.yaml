# A password, a fresh folder, a saved file, and a part of the output that rightly changes.
command: sh $HARNESS_DIR/fixtures/install.sh
files: {VERSION: "2.1"}
outputs: [settings.json]
filters: [{replace: 'process \d+', with: process N}]
input: [ann, {secret: made-up-for-tests}]
