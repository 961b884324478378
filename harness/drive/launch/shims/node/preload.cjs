// Loaded by every Node process through NODE_OPTIONS: applies the pins before the program's first line.
'use strict';

const { HARNESS_PIN_RANDOM: seed, HARNESS_PIN_CLOCK: start, HARNESS_PIN_LOG: log } = process.env;
const applied = [];

if (seed) {
  require('./random.cjs').pin(seed);
  applied.push('random');
}
if (process.env.HARNESS_PIN_SYSTEM) require('./crypto.cjs').pin();
if (start) {
  const clock = require('./clock.cjs').pin(Number(start) * 1000);
  require('./timers.cjs').pin(clock);
  // ES modules hold their own copies of what a built-in module exports.
  require('module').syncBuiltinESMExports();
  applied.push('clock');
}
try {
  require('fs').appendFileSync(log, `node ${applied.join(' ')}\n`);
} catch {
  // A child that runs as another user cannot write there, and is pinned all the same.
}
