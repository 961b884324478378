// The pinned clock, and the built-ins that read it. It moves by what the program does, never by how long that takes.
'use strict';

const { performance } = require('perf_hooks');

const FREE_READS = 100;
const CREEP_MS = 10;

class Clock {
  elapsed = 0;
  #reads = 0;

  read() {
    // This may be a loop that waits by watching the clock.
    if (++this.#reads > FREE_READS) this.elapsed += CREEP_MS;
    return this.elapsed;
  }

  advanceTo(elapsed) {
    if (elapsed <= this.elapsed) return;
    this.elapsed = elapsed;
    this.#reads = 0;
  }
}

function pinDate(now) {
  const RealDate = Date;
  RealDate.now = now;
  // A proxy shares the real prototype, so instanceof, subclasses and dates made by Node itself work as before.
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
  });
}

function pinIntl(now) {
  const { prototype } = Intl.DateTimeFormat;
  const realFormat = Object.getOwnPropertyDescriptor(prototype, 'format').get;
  const realParts = prototype.formatToParts;
  Object.defineProperty(prototype, 'format', {
    get() {
      const format = realFormat.call(this);
      return (date = now()) => format(date);
    },
  });
  prototype.formatToParts = function formatToParts(date = now()) {
    return realParts.call(this, date);
  };
}

function pinTemporal(now) {
  const { Now, Instant } = Temporal;
  const instant = () => Instant.fromEpochMilliseconds(now());
  const zoned = (zone = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone) => zoned(zone).toPlainTime(),
  });
}

// An id of version 7 starts with the time. The rest of it stays random.
function pinIds(now) {
  const crypto = require('crypto');
  const real = crypto.randomUUIDv7;
  if (!real) return;
  crypto.randomUUIDv7 = function randomUUIDv7(options) {
    const time = now().toString(16).padStart(12, '0');
    return `${time.slice(0, 8)}-${time.slice(8)}${real(options).slice(13)}`;
  };
}

function pinSteady(clock, start) {
  performance.now = () => clock.read();
  Object.defineProperty(performance, 'timeOrigin', { value: start, configurable: true });
  process.uptime = () => clock.read() / 1000;
  process.hrtime = ([seconds, nanoseconds] = [0, 0]) => {
    const since = process.hrtime.bigint() - BigInt(seconds) * 1_000_000_000n - BigInt(nanoseconds);
    return [Number(since / 1_000_000_000n), Number(since % 1_000_000_000n)];
  };
  process.hrtime.bigint = () => BigInt(clock.read()) * 1_000_000n;
}

exports.pin = (start) => {
  const clock = new Clock();
  clock.real = performance.now.bind(performance);
  const now = () => start + clock.read();
  pinDate(now);
  if (globalThis.Intl) pinIntl(now);
  if (globalThis.Temporal) pinTemporal(now);
  pinSteady(clock, start);
  require('./timers.cjs').pin(clock);
  // Only now, since crypto loads AbortSignal, which keeps the setTimeout that it finds.
  pinIds(now);
};
