// Replaces setTimeout and setInterval, in all the forms that Node offers them, with ones on the pinned schedule.
'use strict';

const { AsyncResource } = require('async_hooks');
const timers = require('timers');
const promises = require('timers/promises');
const { promisify } = require('util');
const { Schedule } = require('./schedule.cjs');

const real = { ...timers };
const LONGEST_MS = 2 ** 31 - 1;
const numbered = new Map();
// Above the ids of Node's own timers, which clearTimeout must still tell apart.
let lastNumber = 2 ** 30;
let schedule;

class Timeout {
  #entry;
  #immediate;
  #closed = false;
  #number;

  constructor(callback, delay, args, repeats) {
    const run = AsyncResource.bind(callback.bind(this, ...args), 'Timeout');
    delay = Number(delay);
    this.#entry = {
      delay: delay >= 1 && delay <= LONGEST_MS ? Math.trunc(delay) : 1,
      keepsAlive: true,
      fire: () => {
        // Node makes the call, so that no stack trace has a line of the pin.
        this.#immediate = real.setImmediate(run);
        if (repeats) real.setImmediate(() => this.refresh());
      },
    };
    schedule.add(this.#entry);
  }

  ref() {
    this.#entry.keepsAlive = true;
    return this;
  }

  unref() {
    this.#entry.keepsAlive = false;
    return this;
  }

  hasRef() {
    return this.#entry.keepsAlive;
  }

  refresh() {
    schedule.remove(this.#entry);
    if (!this.#closed) schedule.add(this.#entry);
    return this;
  }

  close() {
    this.#closed = true;
    schedule.remove(this.#entry);
    real.clearImmediate(this.#immediate);
    numbered.delete(String(this.#number));
    return this;
  }

  [Symbol.toPrimitive]() {
    this.#number ??= ++lastNumber;
    numbered.set(String(this.#number), this);
    return this.#number;
  }
}
if (Symbol.dispose) Timeout.prototype[Symbol.dispose] = Timeout.prototype.close;

function start(callback, delay, args, repeats) {
  // The real function raises the proper error for what cannot be called.
  return typeof callback === 'function' ? new Timeout(callback, delay, args, repeats) : real.setTimeout(callback);
}

function clear(timer) {
  const ours = ['number', 'string'].includes(typeof timer) ? numbered.get(String(timer)) : timer;
  if (ours instanceof Timeout) ours.close();
  else real.clearTimeout(timer);
}

const realSleep = promises.setTimeout;

function sleep(delay, value, options = {}) {
  const { signal, ref = true } = options;
  // Given an aborted signal, the real function rejects with Node's own AbortError.
  const aborted = () => realSleep(delay, value, options);
  if (signal?.aborted) return aborted();
  return new Promise((resolve) => {
    const abort = () => {
      timer.close();
      resolve(aborted());
    };
    const finish = () => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    };
    const timer = start(finish, delay, [], false);
    if (!ref) timer.unref();
    signal?.addEventListener('abort', abort, { once: true });
  });
}

async function* ticks(delay, value, options = {}) {
  const { signal, ref = true } = options;
  let owed = 0;
  let wake = () => {};
  const abort = () => {
    timer.close();
    wake();
  };
  const tick = () => {
    owed++;
    wake();
  };
  const timer = start(tick, delay, [], true);
  if (!ref) timer.unref();
  signal?.addEventListener('abort', abort, { once: true });
  try {
    for (;;) {
      for (; owed > 0; owed--) yield value;
      if (signal?.aborted) await realSleep(delay, value, options);
      await new Promise((resolve) => (wake = resolve));
    }
  } finally {
    timer.close();
    signal?.removeEventListener('abort', abort);
  }
}

exports.pin = (clock) => {
  schedule = new Schedule(clock);
  const replacements = {
    setTimeout: (callback, delay, ...args) => start(callback, delay, args, false),
    setInterval: (callback, delay, ...args) => start(callback, delay, args, true),
    clearTimeout: clear,
    clearInterval: clear,
  };
  replacements.setTimeout[promisify.custom] = sleep;
  Object.assign(globalThis, replacements);
  Object.assign(timers, replacements);
  Object.assign(promises, { setTimeout: sleep, setInterval: ticks });
  if (promises.scheduler) promises.scheduler.wait = (delay, options) => sleep(delay, undefined, options);
};
