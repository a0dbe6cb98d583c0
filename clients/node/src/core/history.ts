import { episodeStart, type GameSnapshot } from "../snapshot.js";
import type { StepInput, StepResult } from "./calls.js";

/** All that is needed to rebuild a game on another replica: a snapshot, and the steps since. It never changes. */
export class History {
  /** The steps are all of one episode, and were answered by the snapshot's version. */
  constructor(
    readonly snapshot: GameSnapshot,
    readonly steps: readonly StepInput[] = [],
  ) {}

  get lastStepNumber(): bigint {
    return this.snapshot.stepNumber + BigInt(this.steps.length);
  }

  after(input: StepInput, { decision, snapshot }: StepResult): History {
    if (snapshot) return new History(snapshot);
    const step = { observation: input.observation, reward: input.reward, outputs: [] };
    const startsEpisode = input.episodeStart || (!this.steps.length && !this.snapshot.state.length);
    if (!startsEpisode) return new History(this.snapshot, [...this.steps, step]);
    return new History(episodeStart(this.snapshot.seed, this.lastStepNumber, decision.version), [step]);
  }

  /** The game with no memory, ready to start an episode on the current version. */
  forgotten(): History {
    return new History(episodeStart(this.snapshot.seed, this.lastStepNumber));
  }
}
