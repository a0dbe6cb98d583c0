import { badInput } from "../errors.js";

// A timer that is set for longer fires at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Whether the promise settles in time. */
export function settlesWithin(ms: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), Math.min(ms, LONGEST_TIMER_MS));
    const settled = () => {
      clearTimeout(timer);
      resolve(true);
    };
    promise.then(settled, settled);
  });
}

export function checkDurations(durations: Record<string, number>): void {
  for (const [name, ms] of Object.entries(durations)) {
    if (typeof ms !== "number" || !(ms >= 0)) throw badInput(`\`${name}\` must be 0 or more milliseconds, not ${ms}`);
  }
}
