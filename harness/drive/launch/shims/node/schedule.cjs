// Fires timers in the order of the pinned clock: at once if Node has nothing else to do, or else after a real wait.
'use strict';

const { setTimeout, clearTimeout, setImmediate } = require('timers');

// An entry has `delay`, `keepsAlive` and `fire()`. The schedule gives it `due` and `added`.
exports.Schedule = class Schedule {
  #clock;
  #entries = [];
  #alarm;
  #firing = false;
  #lastFired = 0;

  constructor(clock) {
    this.#clock = clock;
    // The alarm does not hold the event loop open, so Node itself tells when only timers are left: it tries to exit.
    const { emit } = process;
    const skipsAhead = () => this.#entries.some((entry) => entry.keepsAlive) && this.#fireFirst();
    Object.defineProperty(process, 'emit', {
      configurable: true,
      writable: true,
      value(event, ...args) {
        return (event === 'beforeExit' && skipsAhead()) || emit.call(this, event, ...args);
      },
    });
  }

  add(entry) {
    entry.due = this.#clock.elapsed + entry.delay;
    entry.added = this.#clock.real();
    let place = this.#entries.length;
    while (place > 0 && this.#entries[place - 1].due > entry.due) place--;
    this.#entries.splice(place, 0, entry);
    if (place === 0) this.#setAlarm();
  }

  remove(entry) {
    const place = this.#entries.indexOf(entry);
    if (place >= 0) this.#entries.splice(place, 1);
    if (place === 0) this.#setAlarm();
  }

  #setAlarm() {
    clearTimeout(this.#alarm);
    const [first] = this.#entries;
    if (!first || this.#firing) return;
    const gap = first.due - this.#clock.elapsed;
    const waited = this.#clock.real() - Math.max(first.added, this.#lastFired);
    this.#alarm = setTimeout(() => this.#fireFirst(), Math.max(1, gap - waited)).unref();
  }

  // Immediates that are already queued run first, so that their order does not hang on the speed of the machine.
  #fireFirst() {
    clearTimeout(this.#alarm);
    const [first] = this.#entries;
    const { due } = first;
    this.#firing = true;
    setImmediate(() => {
      if (this.#entries[0] === first && first.due === due) {
        this.#entries.shift();
        this.#clock.advanceTo(due);
        this.#lastFired = this.#clock.real();
        first.fire();
      }
      setImmediate(() => this.#resume());
    });
    return true;
  }

  #resume() {
    this.#firing = false;
    if (this.#entries[0]?.due <= this.#clock.elapsed && this.#entries[0].keepsAlive) this.#fireFirst();
    else this.#setAlarm();
  }
};
