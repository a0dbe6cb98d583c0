import { setTimeout as sleep } from "node:timers/promises";

import { hasReason, PlaycallError } from "./errors.js";
import type { OpenRequest } from "./generated/playcall/v1/OpenRequest.js";
import type { PlayRequest } from "./generated/playcall/v1/PlayRequest.js";
import type { Snapshot } from "./generated/playcall/v1/Snapshot.js";
import type { Space__Output as Space } from "./generated/playcall/v1/Space.js";
import type { Truncations } from "./generated/playcall/v1/Truncations.js";
import { Stream, type Tls } from "./stream.js";
import { decode, encode, type Action, type Observation } from "./tensors.js";

const RETRY_PAUSE_MS = 100;

export interface Options {
  /** Replicas as HOST:PORT, tried in turn. The default is localhost:50051. */
  addresses?: readonly string[];
  /** How many games to play at once. The default is one. */
  count?: number;
  /** Sample actions instead of taking the best. */
  sample?: boolean;
  /** Game r samples with `seed + r`. By default the server chooses. */
  seed?: number | bigint;
  /** Fetch the games' memory with every step, so that they outlive a replica that is killed. */
  snapshotEveryStep?: boolean;
  /** How long to wait for an answer, or for a replica to move to. The default is 30 seconds. */
  timeoutMs?: number;
  tls?: Tls;
  token?: string;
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

export interface Decision {
  action: Action;
  outputs: Record<string, number | number[]>;
  /** The version of the policy that answered. */
  version: number;
}

/** The agents of a vector of games, which step together and move together from replica to replica. */
export class Agents {
  readonly #policy;
  readonly #options;
  #spaces: Space[] = [];
  #nextAddress = 0;
  #stream?: Stream;
  #handles: string[] = [];
  #stepNumber = 0;
  /** The games as they are now, or empty while only their replica knows that. */
  #snapshots: Snapshot[] = [];
  #closed = false;
  #queue: Promise<unknown> = Promise.resolve();

  /** "pong" follows the policy's current version from episode to episode; "pong@3" never moves. */
  static async open(policy: string, options: Options = {}): Promise<Agents> {
    const agents = new Agents(policy, options);
    const { count, seed } = agents.#options;
    const seeds = seed === undefined ? [] : Array.from({ length: count }, (_, row) => `${BigInt(seed) + BigInt(row)}`);
    await agents.#inTurn(() => agents.#openAnywhere({ count, seeds }));
    return agents;
  }

  private constructor(policy: string, options: Options) {
    const { addresses = ["localhost:50051"], count = 1, timeoutMs = 30_000 } = options;
    if (!Array.isArray(addresses) || !addresses.length) throw badInput("`addresses` needs at least one HOST:PORT");
    if (!Number.isInteger(count) || count < 1) throw badInput(`\`count\` must be 1 or more, not ${count}`);
    this.#policy = policy;
    this.#options = { ...options, addresses, count, timeoutMs };
  }

  /** Takes one turn for each game, and gives one decision for each. `outputs` names extras, such as "value". */
  async step(turns: readonly Turn[], outputs: readonly string[] = []): Promise<Decision[]> {
    this.#checkCount(turns);
    // Encoded before any wait, so that the game may overwrite its arrays as soon as this returns.
    const step = {
      observations: encode(this.#spaces, new Map(turns.map((turn, row) => [row, turn.observation]))),
      rewards: turns.map((turn) => turn.reward ?? 0),
      episodeStarts: turns.map((turn) => turn.episodeStart ?? false),
      truncations: this.#truncations(turns),
      outputs: [...outputs],
      wantSnapshots: this.#options.snapshotEveryStep,
    };
    return this.#inTurn(async () => {
      const stepNumbers = step.rewards.map(() => this.#stepNumber + 1);
      const reply = (await this.#call((handles) => ({ step: { ...step, handles, stepNumbers } }))).step!;
      this.#stepNumber += 1;
      this.#snapshots = reply.snapshots;
      const extras = decode(reply.outputs, stepNumbers.length);
      return decode(reply.actions, stepNumbers.length).map((members, row) => ({
        action: members[""] ?? members,
        outputs: extras[row],
        version: reply.versions[row],
      }));
    });
  }

  /** Ends the games. With one ending for each, the server also learns what their last actions earned. */
  close(endings?: readonly Ending[]): Promise<void> {
    return this.#inTurn(async () => {
      try {
        if (endings) await this.#report(endings);
      } finally {
        this.#closed = true;
        this.#leave();
      }
    });
  }

  async #report(endings: readonly Ending[]): Promise<void> {
    this.#checkCount(endings);
    const close = {
      rewards: endings.map((ending) => ending.reward ?? 0),
      episodeEnds: endings.map((ending) => ending.episodeEnd ?? false),
      truncations: this.#truncations(endings),
    };
    await this.#call((handles) => ({ close: { ...close, handles } }));
  }

  /** Calls the games' replica, first finding them another if they have none or it turns out to be dead. */
  async #call(request: (handles: string[]) => PlayRequest) {
    if (this.#closed) throw new PlaycallError("UNKNOWN_HANDLE", "these agents have been closed");
    if (this.#stream) {
      try {
        return await this.#stream.call(request(this.#handles));
      } catch (error) {
        if (!hasReason(error, "UNAVAILABLE")) throw error;
        if (!this.#snapshots.length) {
          throw new PlaycallError("UNAVAILABLE", `the games were lost with their replica, ${error.message}`);
        }
        this.#leave();
      }
    }
    const stream = await this.#reopen();
    return stream.call(request(this.#handles));
  }

  async #moveFrom(stream: Stream): Promise<void> {
    if (stream !== this.#stream) return;
    const reply = await stream.call({ close: { handles: this.#handles, wantSnapshots: true } });
    this.#snapshots = reply.close!.snapshots;
    this.#leave();
    await this.#openAnywhere({ snapshots: this.#snapshots });
  }

  async #reopen(): Promise<Stream> {
    const deadline = performance.now() + this.#options.timeoutMs;
    for (;;) {
      try {
        return await this.#openAnywhere({ snapshots: this.#snapshots });
      } catch (error) {
        if (!isTransient(error) || performance.now() > deadline) throw error;
        await sleep(RETRY_PAUSE_MS);
      }
    }
  }

  /** Tries each address once, starting after the one that was tried last. */
  async #openAnywhere(games: OpenRequest): Promise<Stream> {
    const { addresses } = this.#options;
    const refusals: PlaycallError[] = [];
    while (refusals.length < addresses.length) {
      try {
        return await this.#openAt(addresses[this.#nextAddress++ % addresses.length], games);
      } catch (error) {
        if (!isTransient(error)) throw error;
        refusals.push(error);
      }
    }
    const causes = refusals.map((refusal) => refusal.message).join("; ");
    throw new PlaycallError(refusals.at(-1)!.reason, `no Playcall server took the games: ${causes}`);
  }

  async #openAt(address: string, games: OpenRequest): Promise<Stream> {
    // Nobody awaits a move. If it fails, the next call meets the same trouble and reports it.
    const stream: Stream = new Stream(address, this.#options, () => void this.#inTurn(() => this.#moveFrom(stream)));
    try {
      const reply = await stream.call({ open: { ...games, policy: this.#policy, sample: this.#options.sample } });
      this.#handles = reply.open!.handles;
      this.#spaces = reply.open!.policy!.spec!.observations;
      return (this.#stream = stream);
    } catch (error) {
      stream.close();
      throw error;
    }
  }

  #leave(): void {
    this.#stream?.close();
    this.#stream = undefined;
  }

  /** Runs jobs one after another, so that a move never falls inside a step. */
  #inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(job);
    this.#queue = result.catch(() => {});
    return result;
  }

  #truncations(games: readonly (Turn | Ending)[]): Truncations | undefined {
    const finals = new Map<number, Observation>();
    for (const [row, { finalObservation }] of games.entries()) {
      if (finalObservation !== undefined) finals.set(row, finalObservation);
    }
    return finals.size ? { rows: [...finals.keys()], finalObservations: encode(this.#spaces, finals) } : undefined;
  }

  #checkCount(games: readonly unknown[]): void {
    const { count } = this.#options;
    if (games.length !== count) throw badInput(`expected one entry for each of ${count} games, not ${games.length}`);
  }
}

/** Another replica, or the same one later, may do better. */
function isTransient(error: unknown): error is PlaycallError {
  return hasReason(error, "UNAVAILABLE", "DRAINING", "OVER_LIMIT");
}

function badInput(message: string): PlaycallError {
  return new PlaycallError("BAD_INPUT", message);
}
