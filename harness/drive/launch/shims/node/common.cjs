// Has Math.random and crypto.randomInt draw from the stream that all languages share. Goldens hold its numbers.
'use strict';

const crypto = require('crypto');
const { appendFileSync } = require('fs');

const MODULUS = 2147483647;

exports.pin = (start) => {
  const { HARNESS_PIN_DRAWS: log, HARNESS_PIN_DRAWS_LIMIT: limit } = process.env;
  let state = Number(start);
  let leftToLog = Number(limit || 0);

  function append(mark) {
    try {
      appendFileSync(log, mark);
    } catch (_) {
      leftToLog = 0;
    }
  }

  const random = () => {
    state = (state * 48271) % MODULUS;
    if (leftToLog-- > 0) append('.');
    return state / MODULUS;
  };

  if (log) append('');
  Math.random = random;

  const realInteger = crypto.randomInt;
  crypto.randomInt = function randomInt(...bounds) {
    const callback = typeof bounds[bounds.length - 1] === 'function' ? bounds.pop() : null;
    // It throws the usual errors.
    realInteger(...bounds);
    const [low, above] = bounds[1] === undefined ? [0, bounds[0]] : bounds;
    const drawn = low + Math.floor(random() * (above - low));
    return callback ? process.nextTick(callback, undefined, drawn) : drawn;
  };
  // ES modules hold their own copies of what a built-in module exports.
  require('module').syncBuiltinESMExports();
};
