import { Agent } from "./core/agent.js";
import type { StepInput } from "./core/calls.js";
import { addressList, DefaultSeeds } from "./core/environment.js";
import { ReplicaPool, type PoolOptions } from "./core/pool.js";
import { SerialQueue } from "./core/queue.js";
import { checkDurations, settlesWithin } from "./core/timeouts.js";
import { encodeObservation, isReward, type Observation } from "./encoding.js";
import { badInput, expected, PlaycallError, TimedOut } from "./errors.js";
import { withoutVersion, type Policy } from "./policy.js";
import { checkSnapshot, newGames, sampling, Snapshot } from "./snapshot.js";
import type { Decision } from "./tensors.js";

const NO_SERVER = "no Playcall server took the games";
const defaultSeeds = new DefaultSeeds();

export interface Options extends PoolOptions {
  /** Replicas as HOST:PORT or ws:// URLs. The default is that of `connect`. */
  addresses?: readonly string[];
  /** How many games to play at once. The default is one. */
  count?: number;
  /** Whether to sample actions or take the best. By default, each version plays as it was scored. */
  sample?: boolean;
  /** Game r samples with `seed + r`. The default comes from PLAYCALL_SEED, or else is random. */
  seed?: number | bigint;
  /** Saved games to resume. They bring their own count, seeds and, unless it is given, `sample`. */
  snapshot?: Snapshot;
  /** Fetch every session's state with every step, so that a failover has nothing to replay. */
  snapshotEveryStep?: boolean;
  /** How long a call waits, and the default of `failoverTimeoutMs`. The default is 30 seconds. */
  timeoutMs?: number;
}

/** What one game has to say at a step. */
export interface Turn {
  observation: Observation;
  /** What the previous action earned. */
  reward?: number;
  /** The observation is an episode's first, so the agent forgets what came before. */
  episodeStart?: boolean;
  /** With `episodeStart`, if a time limit cut the last episode short: what that episode showed last. */
  finalObservation?: Observation;
}

/** What one game's last action came to. */
export interface Ending {
  reward?: number;
  episodeEnd?: boolean;
  /** With `episodeEnd`, if a time limit cut the episode short: what it showed last. */
  finalObservation?: Observation;
}

interface Step {
  inputs: StepInput[];
  decisions: Promise<Decision[]>;
}

/**
 * Runs one policy for a fixed number of sessions that step together, on connections of its own.
 *
 *     const agents = await Agents.open(policy, { addresses, count });
 *     const decisions = await agents.step(turns); // one turn and one decision for each session
 *     await agents.close(endings);                // report the last rewards
 */
export class Agents {
  readonly #name;
  readonly #sample;
  readonly #timeoutMs;
  readonly #pool;
  readonly #agents;
  readonly #queue = new SerialQueue();
  /** The last step, if its caller stopped waiting for it. */
  #late?: Step;
  #closed = false;

  /** "pong" follows the policy's current version from episode to episode; "pong@3" never moves. */
  static async open(policy: string, options: Options = {}): Promise<Agents> {
    const agents = new Agents(policy, options);
    try {
      await agents.#inTime(agents.#open());
    } catch (error) {
      agents.#pool.close();
      throw error instanceof TimedOut ? new PlaycallError("UNAVAILABLE", `${NO_SERVER}: ${error.message}`) : error;
    }
    return agents;
  }

  private constructor(policy: string, options: Options) {
    const { addresses = addressList(), snapshot, seed, snapshotEveryStep, timeoutMs = 30_000 } = options;
    const { count = snapshot?.games?.length ?? 1 } = options;
    const sample = sampling(options.sample, snapshot);
    if (!Number.isInteger(count) || count < 1) throw badInput(`\`count\` must be 1 or more, not ${count}`);
    if (snapshot) checkSnapshot(snapshot, policy, count);
    if (snapshot && seed !== undefined) throw badInput("a snapshot carries its own seeds, so it takes no `seed`");
    checkDurations({ timeoutMs });
    const newGame = newGames(seed ?? defaultSeeds.next());
    const games = snapshot?.games ?? Array.from({ length: count }, (_, row) => newGame(row));

    this.#name = withoutVersion(policy);
    this.#sample = sample;
    this.#timeoutMs = timeoutMs;
    this.#pool = new ReplicaPool(addresses, { ...options, failoverTimeoutMs: options.failoverTimeoutMs ?? timeoutMs });
    this.#agents = games.map((game) => new Agent(this.#pool, { policy, sample, snapshotEveryStep }, game));
  }

  /** What the policy takes and gives. */
  get policy(): Policy {
    return this.#agents[0].policy!;
  }

  /**
   * Takes one turn for each game, and gives one decision for each. `outputs` names extras, such as "value".
   * After `TimedOut`, the same turns again wait for that step's decisions, and other turns are the next step.
   */
  async step(turns: readonly Turn[], outputs: readonly string[] = []): Promise<Decision[]> {
    this.#checkCall(turns);
    // Encoded before any wait, so that the game may overwrite its arrays as soon as this returns.
    const names = [...outputs];
    const inputs = turns.map((turn, row) => ({
      observation: encodeObservation(this.#policyOf(row), turn.observation, "observation", row),
      ...this.#encodeEnding(turn, row),
      episodeStart: Boolean(turn.episodeStart),
      outputs: names,
      atomic: true,
    }));
    const late = this.#late;
    this.#late = undefined;
    const step = {
      inputs,
      decisions: this.#queue.run(() => (late ? this.#stepAfter(late, inputs) : this.#step(inputs))),
    };
    try {
      return await this.#inTime(step.decisions);
    } catch (error) {
      if (error instanceof TimedOut) this.#late = step;
      throw error;
    }
  }

  /** The games as they are after the last step. `Agents.open` resumes them. */
  async snapshot(): Promise<Snapshot> {
    this.#checkCall(this.#agents);
    const games = await this.#inTime(this.#queue.run(() => this.#forAll((agent) => agent.snapshot())));
    return new Snapshot(this.#name, this.#sample, games);
  }

  /** Ends the games. With one ending for each, the server also learns what their last actions earned. */
  async close(endings?: readonly Ending[]): Promise<void> {
    try {
      if (endings) await this.#report(endings);
    } finally {
      // Steps that were called for come first, unless they have already timed out.
      const waitMs = this.#closed || this.#late ? 0 : this.#timeoutMs;
      this.#closed = true;
      await settlesWithin(
        waitMs,
        this.#queue.run(() => Promise.resolve()),
      );
      this.#pool.close();
    }
  }

  async #open(): Promise<void> {
    await this.#pool.connected(NO_SERVER);
    await this.#forAll((agent) => agent.open());
  }

  /** All of the games advance, or none. They may be in several messages, so those that did are taken back. */
  async #step(inputs: StepInput[]): Promise<Decision[]> {
    const histories = this.#agents.map((agent) => agent.history);
    try {
      return await this.#forAll((agent, row) => agent.step(inputs[row]));
    } catch (error) {
      await this.#forAll((agent, row) => agent.rewind(histories[row]));
      throw error;
    }
  }

  /** `late` has settled by the time this runs. */
  async #stepAfter(late: Step, inputs: StepInput[]): Promise<Decision[]> {
    const outcome = await late.decisions.catch(expected);
    const isRetry = inputs.every((input, row) => sameInput(input, late.inputs[row]));
    if (!(outcome instanceof PlaycallError)) return isRetry ? outcome : this.#step(inputs);
    if (isRetry) return this.#step(inputs);
    // Going on would leave a gap in the agents' memory that nobody has heard of.
    const message = `the step that timed out has since failed, and this one was not taken: ${outcome.message}`;
    throw new PlaycallError(outcome.reason, message, outcome.rows);
  }

  async #report(endings: readonly Ending[]): Promise<void> {
    this.#checkCall(endings);
    const inputs = endings.map((ending, row) => ({
      ...this.#encodeEnding(ending, row),
      episodeEnd: Boolean(ending.episodeEnd),
    }));
    this.#closed = true;
    await this.#inTime(this.#queue.run(() => this.#forAll((agent, row) => agent.close(inputs[row]))));
  }

  #encodeEnding({ reward, finalObservation: final }: Turn | Ending, row: number) {
    if (!isReward(reward ?? 0)) throw badInput(`the reward in row ${row}, ${reward}, is not a finite float32`, [row]);
    const finalObservation =
      final === undefined ? undefined : encodeObservation(this.#policyOf(row), final, "final observation", row);
    return { reward: reward ?? 0, finalObservation };
  }

  /** Games that opened on different replicas may list the same members in different orders. */
  #policyOf(row: number): Policy {
    return this.#agents[row].policy!;
  }

  /** Waits for every game. If any fail, the error names the rows that were at fault. */
  async #forAll<Result>(call: (agent: Agent, row: number) => Promise<Result>): Promise<Result[]> {
    const results = await Promise.all(this.#agents.map((agent, row) => call(agent, row).catch(expected)));
    const errors = results.filter((result) => result instanceof PlaycallError);
    if (!errors.length) return results as Result[];
    const { reason, message } = errors.find((error) => error.rows.length) ?? errors[0];
    const rows = results.flatMap((result, row) => (result instanceof PlaycallError && result.rows.length ? [row] : []));
    const where = rows.length ? ` (in ${rows.length === 1 ? "row" : "rows"} ${rows.join(", ")})` : "";
    throw new PlaycallError(reason, message + where, rows);
  }

  async #inTime<Result>(call: Promise<Result>): Promise<Result> {
    if (await settlesWithin(this.#timeoutMs, call)) return call;
    throw new TimedOut([`no answer in ${this.#timeoutMs} ms`, this.#pool.causes()].filter(Boolean).join(": "));
  }

  #checkCall(games: readonly unknown[]): void {
    if (this.#closed) throw new PlaycallError("UNKNOWN_HANDLE", "these agents have been closed");
    const count = this.#agents.length;
    if (games.length !== count) throw badInput(`expected one entry for each of ${count} games, not ${games.length}`);
  }
}

function sameInput(one: StepInput, other: StepInput): boolean {
  const sameBytes = (bytes: Uint8Array, member: number) =>
    bytes.every((byte, at) => byte === other.observation[member][at]);
  return (
    one.reward === other.reward &&
    one.episodeStart === other.episodeStart &&
    one.outputs.join() === other.outputs.join() &&
    one.observation.every(sameBytes)
  );
}
