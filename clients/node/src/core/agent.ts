import { expected, hasReason, PlaycallError } from "../errors.js";
import type { Policy } from "../policy.js";
import type { GameSnapshot, Sampling } from "../snapshot.js";
import { bytesOf, type Decision } from "../tensors.js";
import type { CloseInput, OpenGame, StepInput } from "./calls.js";
import type { Connection, Resident } from "./connection.js";
import { History } from "./history.js";
import type { ReplicaPool } from "./pool.js";
import { SerialQueue } from "./queue.js";

// A replay takes a round trip for each step, however small the steps are.
const MAX_LOGGED_STEPS = 64;
// Large observations get a shorter log, which takes at most this many times the memory of a snapshot.
const LOG_TO_SNAPSHOT_RATIO = 16;
const MIN_SNAPSHOT_BYTES = 1024;
const NO_ENDING: CloseInput = { reward: 0, episodeEnd: false };

export interface AgentOptions {
  policy: string;
  sample: Sampling;
  /** The game's own name for the agent, which recordings keep. */
  key?: string;
  snapshotEveryStep?: boolean;
}

interface Placement extends OpenGame {
  connection: Connection;
}

/**
 * One session that outlives its replica. When the connection is lost or drains, the session is rebuilt on another.
 * Its calls run one at a time. The connection batches them with the calls of other agents.
 */
export class Agent implements Resident {
  history: History;
  readonly #pool;
  readonly #options;
  /** Keeps a move from happening in the middle of a step. */
  readonly #queue = new SerialQueue();
  /** The first replica's encoding. The log keeps to it, even if another replica orders the members differently. */
  #encoding?: Omit<OpenGame, "handle">;
  #maxLoggedSteps = 0;
  #placement?: Placement;
  #closed = false;

  constructor(pool: ReplicaPool, options: AgentOptions, snapshot: GameSnapshot) {
    this.#pool = pool;
    this.#options = options;
    this.history = new History(snapshot);
  }

  /** The policy as it was when the agent first opened. Its observations are encoded for that. */
  get policy(): Policy | undefined {
    return this.#encoding?.policy;
  }

  get isOpen(): boolean {
    return this.#placement !== undefined && !this.#placement.connection.failure;
  }

  /** Makes sure that it is open on some replica. */
  open(): Promise<Policy> {
    return this.#queue.run(() => this.#withFailover((game) => Promise.resolve(game.policy)));
  }

  /** If it fails, the agent is as it was. */
  step(input: StepInput): Promise<Decision> {
    const step = async (game: Placement) => {
      const { history } = this;
      const wantSnapshot = this.#options.snapshotEveryStep || history.length >= this.#maxLoggedSteps;
      const row = { game, input, stepNumber: history.lastStepNumber + 1n, replay: false, wantSnapshot };
      const result = await game.connection.steps.add(row, input.atomic);
      this.history = history.after(input, result);
      this.#pool.parameters.set(game.policy.name, result.parameters);
      return result.decision;
    };
    return this.#queue.run(() =>
      this.#withFailover(step).catch((error: unknown) => {
        // A new episode needs no memory, so it does not matter that the version which made the memory is gone.
        if (!input.episodeStart || !hasReason(error, "VERSION_GONE")) throw error;
        this.history = this.history.forgotten();
        return this.#withFailover(step);
      }),
    );
  }

  snapshot(): Promise<GameSnapshot> {
    return this.#queue.run(async () => {
      if (this.history.length) await this.#withFailover((game) => this.#renewSnapshot(game));
      return this.history.snapshot;
    });
  }

  /** Goes back to an earlier `history`, if it has moved on since. */
  rewind(history: History): Promise<void> {
    return this.#queue.run(async () => {
      if (this.history.lastStepNumber === history.lastStepNumber) return;
      this.history = history;
      await this.#leave();
    });
  }

  /** A lost session is rebuilt first only if there is an `ending` to report. */
  close(ending?: CloseInput): Promise<void> {
    const report = async (game: Placement) => {
      await game.connection.closes.add({ game, input: ending! });
      game.connection.agents.delete(this);
      this.#placement = undefined;
    };
    return this.#queue.run(async () => {
      try {
        if (ending) await this.#withFailover(report);
      } catch (error) {
        // No replica can count an episode of a version that is gone.
        if (!hasReason(error, "VERSION_GONE")) throw error;
      } finally {
        this.#closed = true;
        await this.#leave();
      }
    });
  }

  evacuate(): Promise<void> {
    return this.#queue.run(async () => {
      const game = this.#placement;
      if (!game?.connection.draining) return;
      // Without a new snapshot, the log still leads to the same place.
      await this.#renewSnapshot(game).catch(expected);
      await this.#leave();
      this.#pool.balancer.evacuated.add(this);
    });
  }

  moveTo(connection: Connection): Promise<boolean> {
    const from = this.#placement;
    return this.#queue.run(async () => {
      // Something else has happened to it while the move waited its turn.
      if (this.#closed || this.#placement !== from) return true;
      try {
        if (from && !from.connection.failure) await this.#renewSnapshot(from);
        await this.#rebuildOn(connection);
        return true;
      } catch (error) {
        expected(error);
        return false;
      }
    });
  }

  /** Does `work` on the replica that holds the session. If that is lost, the session is first rebuilt on another. */
  async #withFailover<Result>(work: (game: Placement) => Promise<Result>): Promise<Result> {
    if (this.isOpen) {
      try {
        return await work(this.#placement!);
      } catch (error) {
        if (!hasReason(error, "UNAVAILABLE")) throw error;
      }
    }
    const wasOpen = this.#encoding !== undefined;
    return this.#pool.anywhere(async (connection) => work(await this.#rebuildOn(connection)), wasOpen);
  }

  /** Opens the snapshot and replays the log. Only then does it leave where it was, so a failure loses nothing. */
  async #rebuildOn(connection: Connection): Promise<Placement> {
    if (this.#placement?.connection === connection) await this.#leave();
    const { policy, sample, key = "" } = this.#options;
    connection.agents.add(this);
    let game: Placement | undefined;
    try {
      const opened = await connection.opens.add({ policy, sample, key, snapshot: this.history.snapshot });
      game = { ...opened, ...this.#encoding, connection };
      this.#maxLoggedSteps = maxLoggedSteps(opened.policy);
      await this.#replay(game);
    } catch (error) {
      connection.agents.delete(this);
      if (game) void discard(game);
      throw error;
    }
    void this.#leave();
    this.#encoding = { policy: game.policy, layout: game.layout };
    return (this.#placement = game);
  }

  async #replay(game: Placement): Promise<void> {
    const { history } = this;
    const { snapshot } = history;
    for (let index = 0; index < history.length; index++) {
      const row = {
        game,
        input: history.step(index),
        stepNumber: snapshot.stepNumber + BigInt(index + 1),
        replay: true,
        wantSnapshot: false,
      };
      // A server lets any file stand in at an episode start, but this episode has already begun.
      if (!history.isSameFile(await game.connection.steps.add(row))) {
        const gone = `${game.policy.name}@${snapshot.version}`;
        throw new PlaycallError("VERSION_GONE", `the episode under way needs "${gone}", whose file is gone`, [0]);
      }
    }
  }

  /** Repeats the last step number, which advances nothing, to ask for a snapshot. */
  async #renewSnapshot(game: Placement): Promise<void> {
    const { length, lastStepNumber } = this.history;
    if (!length) return;
    const input = this.history.step(length - 1);
    const row = { game, input, stepNumber: lastStepNumber, replay: true, wantSnapshot: true };
    this.history = new History((await game.connection.steps.add(row)).snapshot!);
  }

  async #leave(): Promise<void> {
    const game = this.#placement;
    this.#placement = undefined;
    game?.connection.agents.delete(this);
    if (game && !game.connection.failure) await discard(game);
  }
}

/** Closes a session without reporting an ending. If that fails, the session ends with its stream. */
async function discard(game: Placement): Promise<void> {
  await game.connection.closes.add({ game, input: NO_ENDING }).catch(expected);
}

function maxLoggedSteps({ state, observations }: Policy): number {
  const observationBytes = Math.max(1, bytesOf(observations));
  const snapshotBytes = Math.max(bytesOf(state), observationBytes, MIN_SNAPSHOT_BYTES);
  return Math.min(MAX_LOGGED_STEPS, Math.floor((LOG_TO_SNAPSHOT_RATIO * snapshotBytes) / observationBytes));
}
