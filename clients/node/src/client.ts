import { addressList, DefaultSeeds } from "./core/environment.js";
import { ReplicaPool, type PoolOptions, type ReplicaStatus } from "./core/pool.js";
import { checkDurations } from "./core/timeouts.js";
import { AgentGroup, type GroupOptions, type Key } from "./group.js";
import { policyFromWire, type Policy } from "./policy.js";

export interface ConnectOptions extends PoolOptions {
  /** How long to go on trying if no server answers. By default each address is tried once. */
  waitMs?: number;
}

/**
 * Connects to replicas: HOST:PORT for gRPC, which only Node has, or a ws:// or wss:// URL.
 * With no address, Node reads PLAYCALL_SERVER or else PLAYCALL_WEBSOCKET.
 */
export async function connect(addresses?: string | readonly string[], options: ConnectOptions = {}): Promise<Client> {
  const { waitMs = 0 } = options;
  checkDurations({ waitMs });
  const pool = new ReplicaPool(addressList(addresses), options);
  try {
    await pool.connected("no Playcall server answers", waitMs);
    // Making a group does not wait, and a game needs its parameters to set up the first episode.
    await pool.fetchParameters();
  } catch (error) {
    pool.close();
    throw error;
  }
  return new Client(pool);
}

/**
 * Keeps one connection to each replica, which any number of groups share.
 *
 *     const client = await connect(addresses);
 *     const group = client.group(policy); // see AgentGroup for the calls of each frame
 *     await client.close();               // closes its groups too
 */
export class Client {
  readonly #pool;
  readonly #groups = new Set<AgentGroup>();
  readonly #seeds = new DefaultSeeds();

  constructor(pool: ReplicaPool) {
    this.#pool = pool;
  }

  /** How each replica stands now, for a status line. */
  get replicas(): ReplicaStatus[] {
    return this.#pool.status;
  }

  /** "pong" gives each new agent the current version; "pong@3" always that one. */
  group<K extends Key = Key>(policy: string, { sample, seed }: GroupOptions = {}): AgentGroup<K> {
    const options = { sample, seed: seed ?? this.#seeds.next() };
    const group: AgentGroup<K> = new AgentGroup(this.#pool, policy, options, () => this.#groups.delete(group));
    this.#groups.add(group);
    return group;
  }

  async describe(policy: string): Promise<Policy> {
    const { getPolicy } = await this.#pool.anywhere((connection) => connection.call({ getPolicy: { policy } }));
    return policyFromWire(getPolicy!.policy!);
  }

  /** The current version of every policy. */
  async policies(): Promise<Policy[]> {
    const { listPolicies } = await this.#pool.anywhere((connection) => connection.call({ listPolicies: {} }));
    return listPolicies!.policies.map(policyFromWire);
  }

  /** Closes its groups, waiting at most `timeoutMs` for them, and then its connections. */
  async close(timeoutMs?: number): Promise<void> {
    try {
      await Promise.all(Array.from(this.#groups, (group) => group.close(timeoutMs)));
    } finally {
      this.#pool.close();
    }
  }
}
