// Under pin: system, takes crypto's random numbers from /dev/urandom, which the harness seeds. OpenSSL's own generator
// also mixes in the processor's cycle counter. Users' goldens hold these numbers, so they must never change.
'use strict';

const { closeSync, openSync, readSync } = require('fs');
const crypto = require('crypto');

function filled(target, start = 0, length = undefined) {
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const whole = ArrayBuffer.isView(target)
    ? Buffer.from(target.buffer, target.byteOffset, target.byteLength)
    : Buffer.from(target);
  const bytes = whole.subarray(start * unit, length === undefined ? undefined : (start + length) * unit);
  const source = openSync('/dev/urandom');
  for (let done = 0; done < bytes.length; ) done += readSync(source, bytes, done, bytes.length - done);
  closeSync(source);
  return target;
}

function uuid() {
  const bytes = filled(Buffer.alloc(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

// The time at its start is already pinned.
function uuid7(own) {
  return `${own.slice(0, 15)}${uuid().slice(15)}`;
}

function integer(...bounds) {
  const [low, high] = bounds[1] === undefined ? [0, bounds[0]] : bounds;
  return low + Number(filled(Buffer.alloc(8)).readBigUInt64BE() % BigInt(high - low));
}

// Node's own function still runs, so it checks the arguments and decides when to call back. Only its value is replaced.
function replace(owner, name, ours) {
  const own = owner[name];
  owner[name] = function (...given) {
    const callback = typeof given.at(-1) === 'function' && given.pop();
    if (!callback) return ours(own.apply(this, given), ...given);
    return own.call(this, ...given, (error, value) => callback(error, error ? value : ours(value, ...given)));
  };
}

exports.pin = () => {
  const web = crypto.webcrypto && Object.getPrototypeOf(crypto.webcrypto);
  replace(crypto, 'randomBytes', (bytes) => filled(bytes));
  replace(crypto, 'randomInt', (_, ...bounds) => integer(...bounds));
  for (const name of ['randomFill', 'randomFillSync']) replace(crypto, name, (_, ...place) => filled(...place));
  for (const owner of [crypto, web]) if (owner?.randomUUID) replace(owner, 'randomUUID', uuid);
  if (crypto.randomUUIDv7) replace(crypto, 'randomUUIDv7', uuid7);
  if (web) replace(web, 'getRandomValues', (array) => filled(array));
};
