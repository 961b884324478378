// Replaces Math.random with a seeded generator (sfc32). Users' goldens hold its numbers, so they must never change.
'use strict';

// The seed stays text, since a Number would make one seed of many above 2 ** 53.
exports.pin = (seed) => {
  let [a, b, c, counter] = [0x243f6a88, 0x85a308d3, 0x13198a2e, 1];

  function next() {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  }

  for (const character of seed) {
    a ^= character.charCodeAt(0);
    for (let round = 0; round < 16; round++) next();
  }

  const random = () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  Math.random = random;
};
