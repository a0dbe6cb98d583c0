import type { Connection, Resident } from "./connection.js";

// Each tick moves a sixteenth of the difference, or a few agents, so that no single frame pays for many moves.
const GAP_DIVISOR = 16;
const MIN_MOVES = 4;
// How long to wait before trying again a replica that was full or lacked the policy.
const RETRY_MS = 5000;

/** Moves running agents, a few at a time, from the busiest replica to the idlest, until they differ by at most one. */
export class Balancer {
  /** Agents that left a draining replica, and are to be reopened without waiting for their next step. */
  readonly evacuated = new Set<Resident>();
  readonly #retryAt = new WeakMap<Connection, number>();
  #moving = false;

  /** `connections` are the usable ones, the least loaded first. */
  tick(connections: Connection[]): void {
    const targets = connections.filter((each) => (this.#retryAt.get(each) ?? 0) <= performance.now());
    if (!targets.length) return;
    [...this.evacuated].forEach((agent, index) => void agent.moveTo(targets[index % targets.length]));
    this.evacuated.clear();

    const [idlest, busiest] = [targets[0], connections.at(-1)!];
    const gap = busiest.agents.size - idlest.agents.size;
    if (this.#moving || gap < 2) return;
    const count = Math.floor(Math.min(gap / 2, Math.max(MIN_MOVES, gap / GAP_DIVISOR)));
    // The newest are the likeliest to play a version that the other replica has, and to live long enough to matter.
    void this.#move([...busiest.agents].slice(-count), idlest);
  }

  async #move(agents: Resident[], target: Connection): Promise<void> {
    this.#moving = true;
    const moved = await Promise.all(agents.map((agent) => agent.moveTo(target)));
    if (!moved.includes(true)) this.#retryAt.set(target, performance.now() + RETRY_MS);
    this.#moving = false;
  }
}
