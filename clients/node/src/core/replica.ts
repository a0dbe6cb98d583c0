import type { PlaycallError } from "../errors.js";
import type { Target } from "../platform/transport.js";
import { Connection, type ConnectionOptions } from "./connection.js";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
const PAUSE_GROWTH = 1.6;
// A connection that lasted this long was no failed attempt, so the back-off starts over.
const STEADY_MS = 1000;

/** Keeps one connection to a target, and dials again with back-off whenever it ends. */
export class Replica {
  connection: Connection;
  readonly #dial;
  #lastFailure?: PlaycallError;
  #dialledAt = performance.now();
  #redialAt?: number;
  #pauseMs = FIRST_PAUSE_MS;

  constructor(
    readonly target: Target,
    options: ConnectionOptions,
    onChange: () => void,
  ) {
    this.#dial = () => new Connection(target, options, onChange);
    this.connection = this.#dial();
  }

  /** Why it cannot be used. That stands while it is dialled again, and is unknown only during the first try. */
  get failure(): PlaycallError | undefined {
    return this.connection.usable ? undefined : (this.connection.failure ?? this.#lastFailure);
  }

  tick(ms: number): void {
    const { connection } = this;
    connection.tick(ms);
    if (connection.usable) this.#lastFailure = undefined;
    if (!connection.failure) return;

    const now = performance.now();
    this.#redialAt ??= now + this.#nextPause(connection.answered && now - this.#dialledAt >= STEADY_MS);
    if (now < this.#redialAt) return;
    this.#lastFailure = connection.failure;
    this.#redialAt = undefined;
    this.#dialledAt = now;
    this.connection = this.#dial();
  }

  #nextPause(wasSteady: boolean): number {
    this.#pauseMs = wasSteady ? FIRST_PAUSE_MS : Math.min(this.#pauseMs * PAUSE_GROWTH, LONGEST_PAUSE_MS);
    // Jitter keeps many clients from dialling a restarted replica at once.
    return wasSteady ? 0 : this.#pauseMs * (1 - jitter() / 2);
  }
}

/** From 0 to 1. Not Math.random, which a game may have replaced with a seeded generator. */
export function jitter(): number {
  return crypto.getRandomValues(new Uint16Array(1))[0] / 2 ** 16;
}
