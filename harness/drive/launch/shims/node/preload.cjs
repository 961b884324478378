// Loaded by every Node process through NODE_OPTIONS: applies the pins before the program's first line.
'use strict';

const fs = require('fs');
const vm = require('vm');

const { HARNESS_PIN_RANDOM: seed, HARNESS_PIN_CLOCK: start, HARNESS_PIN_LOG: log } = process.env;

// Like require, but a part gets a fixed name for stack traces, and stays out of the cache of modules.
function load(name) {
  if (!name.startsWith('./')) return require(name);
  const source = fs.readFileSync(`${__dirname}/${name}`, 'utf8');
  const part = {};
  vm.runInThisContext(`(function (exports, require) {${source}\n})`, { filename: '<pin>' })(part, load);
  return part;
}

const mayRead = (path) => !process.permission || process.permission.has('fs.read', path);

if (mayRead(`${__dirname}/random.cjs`)) {
  if (seed) load('./random.cjs').pin(seed);
  if (process.env.HARNESS_PIN_SYSTEM && mayRead('/dev/urandom')) load('./crypto.cjs').pin();
  if (process.env.HARNESS_PIN_COMMON) load('./common.cjs').pin(process.env.HARNESS_PIN_COMMON);
  if (start) {
    load('./clock.cjs').pin(Number(start) * 1000);
    // ES modules hold their own copies of what a built-in module exports.
    require('module').syncBuiltinESMExports();
    try {
      fs.appendFileSync(log, 'clock\n');
    } catch (_) {
      // A child that runs as another user cannot write there, and is pinned all the same.
    }
  }
}
delete require.cache[__filename];
