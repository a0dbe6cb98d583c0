import { platform } from "#platform";

import { Agent } from "./core/agent.js";
import type { CloseInput, Parameters, StepInput } from "./core/calls.js";
import type { ReplicaPool } from "./core/pool.js";
import { checkDurations, settlesWithin } from "./core/timeouts.js";
import {
  copy,
  encodeAction,
  encodeObservation,
  isReward,
  type DemonstratedAction,
  type Observation,
} from "./encoding.js";
import { badInput, expected, PlaycallError } from "./errors.js";
import { withoutVersion, type Policy } from "./policy.js";
import { checkSnapshot, newGames, sampling, Snapshot, type Sampling } from "./snapshot.js";
import { checkStatistics, type CheckedStatistics, type Statistics } from "./statistics.js";
import type { Decision } from "./tensors.js";

// A timer may fire this much after its time.
const TIMER_SLACK_MS = 1;
// A server keeps the first 128 characters of a key, and a character is one or two UTF-16 units.
const MAX_KEY_LENGTH = 256;

export type Key = string | number | bigint;

export interface GroupOptions {
  /** Whether to sample actions or take the best. By default a new agent plays as its version was scored. */
  sample?: boolean;
  /** The nth agent spawned, from 0, samples with `seed + n`. The default comes from PLAYCALL_SEED, or else is random. */
  seed?: number | bigint;
}

export interface SubmitOptions {
  /** Extras to return with the decision, such as "value". */
  outputs?: readonly string[];
  /** A saved game for a new key to resume. */
  snapshot?: Snapshot;
  /** What a person or a script did. The step is then a demonstration, and its decision is this action. */
  action?: DemonstratedAction;
}

export interface FinishOptions {
  /** What the agent showed last, if a time limit ended its episode. */
  finalObservation?: Observation;
  /** Numbers for a listening trainer to log, such as `{ won: 1 }`. */
  stats?: Statistics;
}

interface QueuedStep {
  observation: Observation;
  outputs: readonly string[];
  action?: DemonstratedAction;
}

/** An agent, with what the game has said of it that is not sent yet. */
interface Member {
  key: Key;
  agent: Agent;
  sample: Sampling;
  /** The rewards that no step has delivered. */
  reward: number;
  waiting?: QueuedStep;
  ending?: { episodeEnd: boolean; finalObservation?: Observation; statistics?: CheckedStatistics };
  /** A poll has seen what is waiting or ending, so it is sent as soon as the agent is free. */
  due: boolean;
  busy: boolean;
  stepped: boolean;
}

/**
 * Runs one policy for a changing set of agents, each under a key of your choice. `Client.group` makes one. Each frame:
 *
 *     group.submit(key, observation, reward);        // queue a step; a new key starts an episode
 *     group.finish(key, reward);                     // queue the end of an episode
 *     const decisions = await group.poll(timeoutMs); // send the queue, and collect the replies
 *     group.errors;                                  // the steps that failed, by key
 */
export class AgentGroup<K extends Key = Key> {
  readonly #pool;
  readonly #policy;
  readonly #sample;
  readonly #newGame;
  readonly #onClose;
  readonly #members = new Map<Key, Member>();
  /** The last agent spawned under each key, until a poll has found it closed. */
  readonly #holders = new Map<Key, Member>();
  readonly #newlyClosed: Member[] = [];
  readonly #queued = new Set<Member>();
  #decisions = new Map<Key, Decision>();
  #newErrors = new Map<Member, PlaycallError>();
  #errors = new Map<Key, PlaycallError>();
  #spawned = 0;
  #skipped = 0;
  #busyMembers = 0;
  readonly #idleWaiters = new Set<() => void>();
  #closed = false;

  constructor(pool: ReplicaPool, policy: string, { sample, seed }: GroupOptions, onClose: () => void) {
    if (typeof policy !== "string") throw badInput('a policy is named as "pong" or "pong@3"');
    this.#pool = pool;
    this.#policy = policy;
    this.#sample = sample;
    this.#newGame = newGames(seed);
    this.#onClose = onClose;
  }

  /** The errors that the last poll found, by key. */
  get errors(): ReadonlyMap<K, PlaycallError> {
    return this.#errors as Map<K, PlaycallError>;
  }

  /** How many observations were replaced by a newer one before they could be sent. */
  get skipped(): number {
    return this.#skipped;
  }

  /** The settings of the game that a listening trainer's curriculum asks for now. Otherwise it is empty. */
  get parameters(): Parameters {
    return this.#pool.parameters.get(withoutVersion(this.#policy)) ?? {};
  }

  /** Asks for a decision. A new key spawns an agent. `reward` is what its previous action earned. */
  submit(key: K, observation: Observation, reward = 0, { outputs = [], snapshot, action }: SubmitOptions = {}): void {
    this.#checkOpen();
    if (snapshot && this.#members.has(key)) throw badInput(`${label(key)} is alive, so it cannot resume a snapshot`);
    if (!Array.isArray(outputs) || !outputs.every((name) => typeof name === "string")) {
      throw badInput('`outputs` is a list of names, such as ["value"]');
    }
    const member = this.#members.get(key) ?? this.#spawn(key, snapshot);
    if (!this.#addReward(member, reward)) return;
    if (member.waiting) this.#skipped += 1;
    member.waiting = {
      observation: copy(observation),
      outputs: [...outputs],
      action: action == null ? undefined : copy(action),
    };
    this.#queued.add(member);
  }

  /** Ends an agent's episode with its last reward. */
  finish(key: K, reward = 0, { finalObservation, stats }: FinishOptions = {}): void {
    this.#checkOpen();
    const member = this.#members.get(key);
    if (!member) return;
    this.#addReward(member, reward);
    this.#end(member, {
      episodeEnd: true,
      finalObservation: finalObservation == null ? undefined : copy(finalObservation),
      statistics: stats == null ? undefined : this.#checkedStatistics(member, stats),
    });
  }

  /**
   * Sends what has been queued, and gives the decisions that have arrived since the last poll.
   * It returns once nothing is outstanding, or at its timeout.
   */
  async poll(timeoutMs = Infinity): Promise<Map<K, Decision>> {
    this.#checkOpen();
    await this.#flush(timeoutMs);
    const decisions = this.#decisions;
    this.#decisions = new Map();
    return decisions as Map<K, Decision>;
  }

  /** The agent as it is after the last step that a poll has sent. */
  async snapshot(key: K): Promise<Snapshot> {
    this.#checkOpen();
    const member = this.#members.get(key);
    if (!member) throw badInput(`there is no ${label(key)} in this group`);
    try {
      return new Snapshot(withoutVersion(this.#policy), member.sample, [await member.agent.snapshot()]);
    } catch (error) {
      throw naming(key, error);
    }
  }

  /** Sends the queued finishes, and closes the other agents with no episode end. */
  async close(timeoutMs = this.#pool.failoverTimeoutMs): Promise<void> {
    if (this.#closed) return;
    checkDurations({ timeoutMs });
    this.#closed = true;
    for (const member of this.#members.values()) this.#end(member, { episodeEnd: false });
    await this.#flush(timeoutMs);
    // No poll follows, so the game would never hear of these.
    for (const error of this.#errors.values()) warn(error.message);
    if (this.#busyMembers) warn("the group closed before a server had heard the last of its agents");
    this.#onClose();
  }

  #spawn(key: Key, snapshot?: Snapshot): Member {
    if (typeof key !== "string" && typeof key !== "bigint" && !Number.isInteger(key)) {
      throw badInput(`a key is a string or an integer, not ${String(key)}`);
    }
    if (snapshot) checkSnapshot(snapshot, this.#policy, 1);
    const sample = sampling(this.#sample, snapshot);
    const game = snapshot?.games[0] ?? this.#newGame(this.#spawned);
    const agent = new Agent(this.#pool, { policy: this.#policy, sample, key: `${key}`.slice(0, MAX_KEY_LENGTH) }, game);
    const member = { key, agent, sample, reward: 0, due: false, busy: false, stepped: false };
    this.#spawned += 1;
    this.#members.set(key, member);
    this.#holders.set(key, member);
    return member;
  }

  #addReward(member: Member, reward: number): boolean {
    const valid = isReward(reward) && isReward(member.reward + reward);
    if (valid) member.reward += reward;
    else this.#report(member, badInput(`the reward ${String(reward)} is not a finite float32`));
    return valid;
  }

  /** Invalid statistics are reported, and the episode ends without them. */
  #checkedStatistics(member: Member, stats: Statistics): CheckedStatistics {
    try {
      return checkStatistics(stats);
    } catch (error) {
      this.#report(member, error);
      return [];
    }
  }

  #end(member: Member, ending: Member["ending"]): void {
    this.#checkDroppedStep(member);
    member.ending = ending;
    member.waiting = undefined;
    this.#members.delete(member.key);
    this.#decisions.delete(member.key);
    this.#queued.add(member);
  }

  /** A queued step that will never be sent still shows a mistake in the game. */
  #checkDroppedStep(member: Member): void {
    const { waiting, agent } = member;
    try {
      if (waiting && agent.policy) encodeStep(agent.policy, waiting, 0);
    } catch (error) {
      this.#report(member, error);
    }
  }

  async #flush(timeoutMs: number): Promise<void> {
    checkDurations({ timeoutMs });
    const deadline = performance.now() + timeoutMs - TIMER_SLACK_MS;
    for (const member of this.#queued) {
      member.due = true;
      if (!member.busy) void this.#run(member);
    }
    this.#queued.clear();
    // Even with no time to wait: the messages are made in the first turn, and written and read in the second.
    await nextTurn();
    await nextTurn();
    if (this.#busyMembers && performance.now() < deadline) await this.#idle(deadline - performance.now());
    this.#handOverErrors();
  }

  #handOverErrors(): void {
    this.#errors = new Map();
    for (const [member, error] of this.#newErrors) {
      // Under a key that has been reused, the error would blame the wrong agent.
      if (this.#holders.get(member.key) === member) this.#errors.set(member.key, error);
      else warn(`an earlier ${error.message}`);
    }
    this.#newErrors.clear();
    for (const member of this.#newlyClosed.splice(0)) {
      if (this.#holders.get(member.key) === member) this.#holders.delete(member.key);
    }
  }

  async #idle(timeoutMs: number): Promise<void> {
    let wake!: () => void;
    const idle = new Promise<void>((resolve) => (wake = resolve));
    this.#idleWaiters.add(wake);
    await settlesWithin(timeoutMs, idle);
    this.#idleWaiters.delete(wake);
  }

  async #run(member: Member): Promise<void> {
    member.busy = true;
    this.#busyMembers += 1;
    while (member.due && member.waiting) await this.#step(member);
    if (member.due && member.ending) await this.#close(member);
    member.busy = member.due = false;
    if (--this.#busyMembers === 0) this.#idleWaiters.forEach((wake) => wake());
  }

  async #step(member: Member): Promise<void> {
    // Opened first, so that after a long failover it is the newest observation that is sent.
    const { agent } = member;
    const policy = agent.isOpen ? agent.policy! : await agent.open().catch(expected);
    const { waiting, reward } = member;
    if (!waiting) return;
    member.waiting = undefined;
    member.due = false;
    member.reward = 0;
    try {
      if (policy instanceof PlaycallError) throw policy;
      const decision = await agent.step(encodeStep(policy, waiting, reward));
      member.stepped = true;
      if (!member.ending) this.#decisions.set(member.key, decision);
    } catch (error) {
      member.reward += reward;
      this.#report(member, error);
    }
  }

  async #close(member: Member): Promise<void> {
    this.#queued.delete(member);
    const worthReporting = member.stepped && member.ending!.episodeEnd;
    try {
      await member.agent.close(worthReporting ? this.#lastWords(member) : undefined);
    } catch (error) {
      this.#report(member, error);
    }
    this.#newlyClosed.push(member);
  }

  #lastWords(member: Member): CloseInput {
    const { reward, agent, ending } = member;
    const lastWords = { reward, episodeEnd: true, statistics: ending!.statistics };
    if (ending!.finalObservation === undefined) return lastWords;
    try {
      const finalObservation = encodeObservation(agent.policy!, ending!.finalObservation, "final observation");
      return { ...lastWords, finalObservation };
    } catch (error) {
      this.#report(member, error);
      // Ending it without that observation would pass a time limit off as a terminal state.
      return { reward, episodeEnd: false };
    }
  }

  #report(member: Member, error: unknown): void {
    this.#newErrors.set(member, naming(member.key, error));
  }

  #checkOpen(): void {
    if (this.#closed || this.#pool.closed) throw new PlaycallError("UNKNOWN_HANDLE", "this group has been closed");
  }
}

function encodeStep(policy: Policy, { observation, outputs, action }: QueuedStep, reward: number): StepInput {
  return {
    observation: encodeObservation(policy, observation),
    reward,
    action: action === undefined ? undefined : encodeAction(policy, action),
    outputs,
  };
}

function warn(message: string): void {
  console.warn(`playcall: ${message}`);
}

function nextTurn(): Promise<void> {
  return new Promise((resolve) => platform.defer(resolve));
}

function naming(key: Key, error: unknown): PlaycallError {
  const { reason, message } = expected(error);
  return new PlaycallError(reason, `${label(key)}: ${message}`);
}

function label(key: Key): string {
  return typeof key === "string" ? `agent "${key}"` : `agent ${key}`;
}
