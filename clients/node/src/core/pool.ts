import { platform } from "#platform";

import { badInput, expected, hasReason, PlaycallError, type Reason } from "../errors.js";
import type { Access, Network, Target } from "../platform/transport.js";
import { checkToken } from "./access.js";
import { Balancer } from "./balancer.js";
import type { Parameters } from "./calls.js";
import { nameOf, type Connection, type ConnectionOptions } from "./connection.js";
import { jitter, Replica } from "./replica.js";
import { checkDurations } from "./timeouts.js";

const TICK_MS = 100;
const LOOKUP_MS = 5000;
const LOOKUP_WHILE_DOWN_MS = 500;
// How long `connected` waits for the other replicas, so that the first agents are spread too.
const STRAGGLER_MS = 1000;

export interface PoolOptions extends Access {
  /** A replica that is silent for this long, even to a probe, is given up. The default is 5 seconds. */
  hangTimeoutMs?: number;
  /** How long a call waits for a replica to take it. The default is 20 seconds. */
  failoverTimeoutMs?: number;
}

export interface ReplicaStatus {
  address: string;
  connected: boolean;
  /** How many of this client's agents it holds. */
  agents: number;
  /** Why it is not connected, once that is known. */
  error?: PlaycallError;
}

/** The replicas that a client can use, and which one to give work to. */
export class ReplicaPool {
  readonly failoverTimeoutMs: number;
  readonly balancer = new Balancer();
  /** The latest parameters of each policy, by name. */
  readonly parameters = new Map<string, Parameters>();
  readonly #options: ConnectionOptions;
  /** What each address last resolved to. */
  readonly #records: Map<string, Target[] | PlaycallError | undefined>;
  readonly #replicas = new Map<string, Replica>();
  readonly #timer;
  /** Breaks ties between replicas, so that many clients of one agent each do not all choose the first. */
  readonly #offset = jitter();
  #waiting: (() => void)[] = [];
  #lookedUpAt = 0;
  #closed = false;

  constructor(addresses: readonly string[], options: PoolOptions, network: Network = platform) {
    const { tls, token, allowPlaintextToken, hangTimeoutMs = 5000, failoverTimeoutMs = 20_000 } = options;
    const isAddress = (address: unknown) => typeof address === "string" && address !== "";
    if (!Array.isArray(addresses) || !addresses.length || !addresses.every(isAddress)) {
      throw badInput("`addresses` needs at least one HOST:PORT or ws:// URL");
    }
    checkToken(addresses, options);
    checkDurations({ hangTimeoutMs, failoverTimeoutMs });

    this.failoverTimeoutMs = failoverTimeoutMs;
    this.#options = { tls, token, allowPlaintextToken, network, hangTimeoutMs };
    this.#records = new Map(addresses.map((address: string) => [address, undefined]));
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    void this.#lookUp();
  }

  get closed(): boolean {
    return this.#closed;
  }

  get status(): ReplicaStatus[] {
    const unresolved = [...this.#records].flatMap(([address, records]) =>
      Array.isArray(records) ? [] : [{ address, connected: false, agents: 0, error: records }],
    );
    const resolved = Array.from(this.#replicas, ([address, { connection, failure }]) => ({
      address,
      connected: connection.usable,
      agents: connection.failure ? 0 : connection.agents.size,
      error: failure,
    }));
    return [...resolved, ...unresolved];
  }

  /** Ends once a replica answers. With none, it fails with `summary` when each has been tried and `waitMs` is over. */
  async connected(summary: string, waitMs = 0): Promise<void> {
    for (const start = performance.now(); ; await this.#change()) {
      const waited = performance.now() - start;
      const { status } = this;
      const malformed = status.find(({ error }) => error?.reason === "BAD_INPUT");
      if (malformed) throw malformed.error!;
      const allTried = status.every(({ connected, error }) => connected || error);
      if (this.#usable().length && (allTried || waited >= STRAGGLER_MS)) return;
      this.#checkAccess();
      if (!allTried || waited < waitMs) continue;
      const allDraining = status.every(({ error }) => hasReason(error, "DRAINING"));
      throw this.#noReplica(summary, allDraining ? "DRAINING" : "UNAVAILABLE");
    }
  }

  /**
   * Tries each replica in turn, the least loaded first. A refusal by all of them is final, and so is a lack of room
   * unless it `waitsForRoom`. A lost connection is tried again until the failover timeout.
   */
  async anywhere<Result>(attempt: (connection: Connection) => Promise<Result>, waitsForRoom = false): Promise<Result> {
    const mayPass = (error: PlaycallError) =>
      hasReason(error, "UNAVAILABLE", "DRAINING") || (waitsForRoom && error.reason === "OVER_LIMIT");
    // The deadline runs from the first trouble, which may come late in a slow call.
    for (let deadline = Infinity; ; await this.#change()) {
      const refusals: PlaycallError[] = [];
      for (const connection of this.#usable()) {
        try {
          return await attempt(connection);
        } catch (error) {
          if (!hasReason(error, "UNAVAILABLE", "DRAINING", "OVER_LIMIT", "UNKNOWN_POLICY", "VERSION_GONE")) throw error;
          refusals.push(expected(error));
        }
      }
      if (refusals.length && !refusals.some(mayPass)) throw refusals[0];
      this.#checkAccess();
      deadline = Math.min(deadline, performance.now() + this.failoverTimeoutMs);
      if (performance.now() < deadline) continue;
      const full = refusals.find((error) => error.reason === "OVER_LIMIT");
      throw full ?? this.#noReplica(`no Playcall server took the call within ${this.failoverTimeoutMs} ms`);
    }
  }

  /** Asks one replica for every policy's parameters. If that fails, they still come with the first reply to a step. */
  async fetchParameters(): Promise<void> {
    const [connection] = this.#usable();
    const fetchFor = async ({ name }: { name: string }) => {
      const { getPolicy } = await connection.call({ getPolicy: { policy: name } });
      this.parameters.set(name, getPolicy!.parameters);
    };
    await connection
      ?.call({ listPolicies: {} })
      .then(({ listPolicies }) => Promise.all(listPolicies!.policies.map(fetchFor)))
      .catch(expected);
  }

  /** Why each replica that is down is so. */
  causes(): string {
    return this.status.flatMap(({ error }) => error?.message ?? []).join("; ");
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#timer);
    for (const { connection } of this.#replicas.values()) connection.end(closedClient());
    this.#wake();
  }

  /** The least loaded first. */
  #usable(): Connection[] {
    const usable = Array.from(this.#replicas.values(), (replica) => replica.connection).filter((each) => each.usable);
    usable.push(...usable.splice(0, Math.floor(this.#offset * usable.length)));
    return usable.sort((one, other) => one.agents.size - other.agents.size);
  }

  /** Throws if waiting cannot help. */
  #checkAccess(): void {
    if (this.#closed) throw closedClient();
    const errors = this.status.map(({ error }) => error);
    if (errors.every((error) => hasReason(error, "UNAUTHENTICATED", "PERMISSION_DENIED"))) throw errors[0]!;
  }

  #noReplica(summary: string, reason: Reason = "UNAVAILABLE"): PlaycallError {
    const denial = this.status.find(({ error }) => hasReason(error, "UNAUTHENTICATED", "PERMISSION_DENIED"));
    return denial?.error ?? new PlaycallError(reason, [summary, this.causes()].filter(Boolean).join(": "));
  }

  #tick(): void {
    for (const [name, replica] of this.#replicas) {
      // A replica that has left DNS is used until its connection ends.
      if (replica.connection.failure && !this.#isListed(replica.target)) this.#replicas.delete(name);
      else replica.tick(TICK_MS);
    }
    const usable = this.#usable();
    if (performance.now() - this.#lookedUpAt >= (usable.length ? LOOKUP_MS : LOOKUP_WHILE_DOWN_MS)) void this.#lookUp();
    this.balancer.tick(usable);
    this.#wake();
  }

  #isListed({ address, ip }: Target): boolean {
    const records = this.#records.get(address);
    return Array.isArray(records) && records.some((record) => record.ip === ip);
  }

  async #lookUp(): Promise<void> {
    this.#lookedUpAt = Infinity;
    await Promise.all(Array.from(this.#records.keys(), (address) => this.#resolve(address)));
    this.#lookedUpAt = performance.now();
    this.#wake();
  }

  async #resolve(address: string): Promise<void> {
    let targets;
    try {
      targets = await this.#options.network.resolve(address);
    } catch (error) {
      // A failed look-up keeps the old records.
      if (Array.isArray(this.#records.get(address))) return;
      this.#records.set(address, new PlaycallError("UNAVAILABLE", `${address}: ${(error as Error).message}`));
      return;
    }
    if (this.#closed) return;
    this.#records.set(address, targets);
    for (const target of targets) {
      const name = nameOf(target);
      if (!this.#replicas.has(name)) this.#replicas.set(name, new Replica(target, this.#options, () => this.#wake()));
    }
  }

  /** Waits until a connection opens or ends, or for the next tick. */
  #change(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #wake(): void {
    const waiting = this.#waiting;
    this.#waiting = [];
    for (const resume of waiting) resume();
  }
}

function closedClient(): PlaycallError {
  return new PlaycallError("UNAVAILABLE", "the client has been closed");
}
