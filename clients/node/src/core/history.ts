import { episodeStart, type GameSnapshot } from "../snapshot.js";
import type { Encoded } from "../tensors.js";
import type { StepInput, StepResult } from "./calls.js";

const REWARD_BYTES = 4;
const FIRST_CAPACITY = 4;

/** All that is needed to rebuild a game on another replica: a snapshot, and the steps since. */
export class History {
  readonly #log;
  /** That of the file which answered the first of the steps, if the reply gave it. */
  readonly #digestPrefix;

  /**
   * The steps are all of one episode, and were answered by the snapshot's version. They are the first `length` of a log
   * that later histories share, so going on from an earlier history spoils the later ones.
   */
  constructor(
    readonly snapshot: GameSnapshot,
    readonly length = 0,
    log?: StepLog,
    digestPrefix?: number,
  ) {
    this.#log = log;
    this.#digestPrefix = digestPrefix;
  }

  get lastStepNumber(): bigint {
    return this.snapshot.stepNumber + BigInt(this.length);
  }

  step(index: number): StepInput {
    return this.#log!.read(index);
  }

  /** Whether a replayed step was answered by the file that answered it before. */
  isSameFile({ decision, digestPrefix }: StepResult): boolean {
    const isUnknown = digestPrefix === undefined || this.#digestPrefix === undefined;
    return decision.version === this.snapshot.version && (isUnknown || digestPrefix === this.#digestPrefix);
  }

  after(input: StepInput, { decision, snapshot, digestPrefix }: StepResult): History {
    if (snapshot) return new History(snapshot);
    const startsEpisode = input.episodeStart || (!this.length && !this.snapshot.state.length);
    const from = startsEpisode ? this.forgotten(decision.version) : this;
    const log = from.#log ?? new StepLog(input);
    log.write(from.length, input);
    return new History(from.snapshot, from.length + 1, log, from.length ? from.#digestPrefix : digestPrefix);
  }

  /** The game with no memory, ready to start an episode on that version, or else on the current one. */
  forgotten(version?: number): History {
    return new History(episodeStart(this.snapshot.seed, this.lastStepNumber, version));
  }
}

/** Rewards and observations in one buffer. As objects they would outlive garbage collections, and lengthen each. */
class StepLog {
  readonly #memberBytes;
  readonly #rowBytes;
  /** The actions of the steps that were demonstrations, by index. */
  #actions?: (Encoded | undefined)[];
  #bytes;
  #view;

  constructor({ observation }: StepInput) {
    this.#memberBytes = observation.map((member) => member.length);
    this.#rowBytes = this.#memberBytes.reduce((sum, bytes) => sum + bytes, REWARD_BYTES);
    this.#bytes = new Uint8Array(FIRST_CAPACITY * this.#rowBytes);
    this.#view = new DataView(this.#bytes.buffer);
  }

  write(index: number, { reward, observation, action }: StepInput): void {
    if (action || this.#actions) (this.#actions ??= [])[index] = action;
    let at = index * this.#rowBytes;
    if (at === this.#bytes.length) this.#grow();
    this.#view.setFloat32(at, reward);
    at += REWARD_BYTES;
    for (const member of observation) {
      this.#bytes.set(member, at);
      at += member.length;
    }
  }

  read(index: number): StepInput {
    const start = index * this.#rowBytes;
    let end = start + REWARD_BYTES;
    const observation = this.#memberBytes.map((bytes) => this.#bytes.subarray(end, (end += bytes)));
    return { observation, reward: this.#view.getFloat32(start), action: this.#actions?.[index], outputs: [] };
  }

  #grow(): void {
    const bytes = new Uint8Array(2 * this.#bytes.length);
    bytes.set(this.#bytes);
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer);
  }
}
