// One game's share of an Open, Step or Close, and how many of those make a message.

import type * as wire from "../generated/playcall/v1/policy_service.js";
import { policyFromWire, type Policy, type Space } from "../policy.js";
import type { GameSnapshot, Sampling } from "../snapshot.js";
import type { CheckedStatistics } from "../statistics.js";
import { decode, stack, type Decision, type Encoded } from "../tensors.js";

export type Request = Omit<wire.PlayRequest, "id">;
/** The settings of the game that a listening trainer's curriculum asks for. */
export type Parameters = Readonly<Record<string, number>>;

/** A kind of call that takes many games at once. */
export interface Call<Row, Result> {
  /** Rows with the same key can share a message. */
  key(row: Row): string;
  /** At least what a message of these rows needs besides the rows. */
  fixedBytes(row: Row): number;
  /** At least what the row adds to a message. */
  rowBytes(row: Row): number;
  request(rows: Row[]): Request;
  results(response: wire.PlayResponse): Result[];
}

export interface StepInput {
  observation: Encoded;
  reward: number;
  outputs: readonly string[];
  /** Makes the step a demonstration. */
  action?: Encoded;
  episodeStart?: boolean;
  finalObservation?: Encoded;
  /** If another row of its message is refused, this one fails with it instead of being sent again. */
  atomic?: boolean;
}

export interface StepResult {
  decision: Decision;
  /** The game after the step, if any row of the message asked for it. */
  snapshot?: GameSnapshot;
  /** Tells apart files of one version. The reply to an episode's first step has it. */
  digestPrefix?: number;
  parameters: Parameters;
}

export interface CloseInput {
  reward: number;
  episodeEnd: boolean;
  finalObservation?: Encoded;
  statistics?: CheckedStatistics;
}

/** A game that is open on some connection. */
export interface OpenGame {
  handle: string;
  /** Its observations and actions are encoded in the order of this version's members. */
  policy: Policy;
  /** Equal for games whose arrays are encoded alike, and can therefore be stacked. */
  layout: string;
}

export interface OpenRow {
  policy: string;
  sample: Sampling;
  key: string;
  snapshot: GameSnapshot;
}

export interface StepRow {
  game: OpenGame;
  input: StepInput;
  stepNumber: bigint;
  replay: boolean;
  wantSnapshot: boolean;
}

export interface CloseRow {
  game: OpenGame;
  input: CloseInput;
}

// Upper bounds on the tags, lengths and scalars of a message, of a row, of a tensor and of a statistic.
const MESSAGE_BYTES = 64;
const ROW_BYTES = 48;
const TENSOR_BYTES = 48;
const STATISTIC_BYTES = 16;

export const OPEN: Call<OpenRow, OpenGame> = {
  key: ({ policy, sample }) => `${policy} ${sample}`,
  fixedBytes: ({ policy }) => MESSAGE_BYTES + textBytes(policy),
  rowBytes: ({ key, snapshot }) => ROW_BYTES + textBytes(key) + snapshot.state.length,
  request(rows) {
    const { policy, sample } = rows[0];
    const sampling = { sample: Boolean(sample), sampleAsScored: sample === null };
    const [keys, snapshots] = [rows.map((row) => row.key), rows.map((row) => row.snapshot)];
    return { open: { policy, ...sampling, count: rows.length, seeds: [], keys, snapshots } };
  },
  results({ open }) {
    const policy = policyFromWire(open!.policy!);
    const layout = JSON.stringify([policy.name, [...policy.observations, ...policy.actions].map(({ name }) => name)]);
    return open!.handles.map((handle) => ({ handle, policy, layout }));
  },
};

export const STEP: Call<StepRow, StepResult> = {
  key: ({ game, input, replay }) => `${game.layout} ${replay} ${input.outputs.join()}`,
  fixedBytes: ({ game: { policy }, input }) =>
    MESSAGE_BYTES +
    2 * headerBytes(policy.observations) +
    headerBytes(policy.actions) +
    textBytes(input.outputs.join("  ")),
  rowBytes: ({ game, input }) =>
    ROW_BYTES + game.handle.length + size(input.observation) + size(input.action) + size(input.finalObservation),
  request(rows) {
    const [{ game, input, replay }] = rows;
    const inputs = rows.map((row) => row.input);
    return {
      step: {
        handles: rows.map((row) => row.game.handle),
        observations: stack(
          game.policy.observations,
          inputs.map((each) => each.observation),
        ),
        rewards: inputs.map((each) => each.reward),
        episodeStarts: inputs.map((each) => each.episodeStart ?? false),
        stepNumbers: rows.map((row) => row.stepNumber),
        outputs: [...input.outputs],
        wantSnapshots: rows.some((row) => row.wantSnapshot),
        replay,
        truncations: truncations(game.policy.observations, inputs),
        demonstrations: demonstrations(game.policy.actions, inputs),
        statistics: undefined,
      },
    };
  },
  results: ({ step }) =>
    decode(step!).map((decision, row) => ({
      decision,
      snapshot: step!.snapshots[row],
      digestPrefix: step!.digestPrefixes[row],
      parameters: step!.parameters,
    })),
};

export const CLOSE: Call<CloseRow, void> = {
  key: ({ game }) => game.layout,
  fixedBytes: ({ game }) => MESSAGE_BYTES + headerBytes(game.policy.observations),
  rowBytes: ({ game, input }) =>
    ROW_BYTES + game.handle.length + size(input.finalObservation) + statisticsBytes(input.statistics),
  request(rows) {
    const inputs = rows.map((row) => row.input);
    return {
      close: {
        handles: rows.map((row) => row.game.handle),
        rewards: inputs.map((input) => input.reward),
        episodeEnds: inputs.map((input) => input.episodeEnd),
        truncations: truncations(rows[0].game.policy.observations, inputs),
        statistics: statistics(inputs),
        wantSnapshots: false,
      },
    };
  },
  results: () => [],
};

/** Closes no games. A live server answers it at once, however slow its policies are. */
export const PROBE: Request = {
  close: {
    handles: [],
    rewards: [],
    episodeEnds: [],
    wantSnapshots: false,
    truncations: undefined,
    statistics: undefined,
  },
};

function truncations(spaces: Space[], inputs: (StepInput | CloseInput)[]): wire.Truncations | undefined {
  const finals = inputs.map((input) => input.finalObservation).filter((final) => final !== undefined);
  if (!finals.length) return undefined;
  const rows = inputs.flatMap((input, row) => (input.finalObservation ? [row] : []));
  return { rows, finalObservations: stack(spaces, finals) };
}

function demonstrations(spaces: Space[], inputs: StepInput[]): wire.Demonstrations | undefined {
  const actions = inputs.map((input) => input.action).filter((action) => action !== undefined);
  if (!actions.length) return undefined;
  return { rows: inputs.flatMap((input, row) => (input.action ? [row] : [])), actions: stack(spaces, actions) };
}

function statistics(inputs: CloseInput[]): wire.Statistics | undefined {
  const all = inputs.flatMap(({ statistics = [] }, row) => statistics.map(([name, value]) => ({ row, name, value })));
  if (!all.length) return undefined;
  return { rows: all.map(({ row }) => row), names: all.map(({ name }) => name), values: all.map(({ value }) => value) };
}

function statisticsBytes(statistics: CheckedStatistics = []): number {
  return statistics.reduce((bytes, [name]) => bytes + STATISTIC_BYTES + textBytes(name), 0);
}

function headerBytes(spaces: Space[]): number {
  return spaces.reduce((bytes, { name }) => bytes + TENSOR_BYTES + textBytes(name), 0);
}

function size(members: Encoded = []): number {
  return members.reduce((bytes, member) => bytes + member.length, 0);
}

/** UTF-8 takes at most three bytes for each UTF-16 unit. */
function textBytes(text: string): number {
  return 3 * text.length;
}
