import { badInput } from "../errors.js";
import type * as wire from "../generated/playcall/v1/policy_service.js";
import type { Space } from "../policy.js";
import { bytesOf, stack, type Encoded } from "../tensors.js";
import { checkDemonstrations, checkObservations, checkOutputs } from "./checks.js";
import { withLastAction } from "./last-action.js";
import type { Batch, Model, ModelInputs } from "./model.js";
import { noise } from "./noise.js";
import { packState, unpackState } from "./state.js";

const MAX_STEP_NUMBER = 2n ** 63n;

/** What a server would keep for one agent. A group's agent lives for one episode. */
export interface Session {
  model: Model;
  sample: boolean;
  seed: bigint;
  stepNumber: bigint;
  episodeReturn: number;
  /** There is none before the episode's first step. */
  state?: Encoded;
  /** The last step's answer, which a repeat of that step gets again. */
  action?: Encoded;
  outputs?: Encoded;
}

export function openSessions(model: Model, { sample, sampleAsScored, snapshots }: wire.OpenRequest): Session[] {
  const { canSample, about } = model.policy;
  if (sample && !canSample) {
    throw badInput(`${model.label} cannot sample, since it was exported without noise; leave \`sample\` unset`);
  }
  sample ||= sampleAsScored && canSample && about.sample === "true";
  // A snapshot's version is a server's number for the file, so it is the digest in its state that must match.
  return snapshots.map(({ seed, stepNumber, episodeReturn, state: packed }, row) => {
    if (stepNumber > MAX_STEP_NUMBER) throw badInput("the snapshot is damaged: its step number is out of range", [row]);
    if (!Number.isFinite(episodeReturn)) throw badInput("the snapshot is damaged: its return is not finite", [row]);
    const state = packed.length ? unpackState(model, packed, row) : undefined;
    return { model, sample, seed, stepNumber, episodeReturn, state };
  });
}

/** Advances all of the sessions, which are of one model, or none of them. */
export async function stepSessions(sessions: Session[], request: wire.StepRequest): Promise<wire.StepResponse> {
  const [{ model }] = sessions;
  const { policy } = model;
  const wanted = request.outputs.map((name) => outputIndex(model, name));
  // A local connection is never lost, so the only replay is a repeat of the last step, to ask for a snapshot.
  if (!request.replay) await advance(sessions, request);
  return {
    actions: stack(
      policy.actions,
      sessions.map(({ action }) => action!),
    ),
    outputs: stack(
      wanted.map((member) => policy.outputs[member]),
      sessions.map(({ outputs }) => wanted.map((member) => outputs![member])),
    ),
    versions: sessions.map(() => policy.version),
    snapshots: request.wantSnapshots ? sessions.map(snapshotOf) : [],
    draining: false,
    digestPrefixes: [],
    parameters: {},
  };
}

async function advance(sessions: Session[], { observations, rewards, demonstrations }: wire.StepRequest) {
  const [{ model }] = sessions;
  const { policy } = model;
  const inputs = gather(
    sessions,
    observations.map(({ data }) => data),
    rewards,
  );
  const shown = demonstrations && {
    rows: demonstrations.rows,
    actions: demonstrations.actions.map(({ data }) => data),
  };
  checkObservations(policy, inputs.observations, sessions.length);
  if (shown) checkDemonstrations(policy, inputs.observations, shown.rows, shown.actions);
  const results = await model.run(inputs);
  checkOutputs(policy, results);

  sessions.forEach((session, row) => {
    session.stepNumber += 1n;
    session.episodeReturn += inputs.rewards[row];
    session.state = rowOf(results.state, row, sessions.length);
    session.action = rowOf(results.actions, row, sessions.length);
    session.outputs = rowOf(results.outputs, row, sessions.length);
  });
  shown?.rows.forEach((row, entry) => {
    const session = sessions[row];
    session.action = rowOf(shown.actions, entry, shown.rows.length);
    session.state = withLastAction(policy, session.state!, session.action);
  });
}

/** At an episode's first step, the model sees zeros for the state and the reward. */
function gather(sessions: Session[], observations: Batch, rewards: number[]): ModelInputs {
  const { policy, noiseSize } = sessions[0].model;
  const zeros = (space: Space) => new Uint8Array(sessions.length * bytesOf([space]));
  const inputs = {
    observations,
    state: policy.state.map(zeros),
    rewards: new Float32Array(sessions.length),
    sample: new Uint8Array(sessions.length),
    // A greedy row ignores its noise, which must still be inside (0, 1).
    noise: new Float32Array(sessions.length * noiseSize).fill(0.5),
  };
  sessions.forEach(({ state, sample, seed, stepNumber }, row) => {
    state?.forEach((bytes, member) => inputs.state[member].set(bytes, row * bytes.length));
    if (state) inputs.rewards[row] = rewards[row];
    inputs.sample[row] = Number(sample);
    if (sample) inputs.noise.set(noise(seed, stepNumber + 1n, noiseSize), row * noiseSize);
  });
  return inputs;
}

function rowOf(batch: Batch, row: number, rows: number): Encoded {
  return batch.map((bytes) => bytes.subarray((row * bytes.length) / rows, ((row + 1) * bytes.length) / rows));
}

function outputIndex({ policy, label }: Model, name: string): number {
  const names = policy.outputs.map((space) => space.name);
  if (names.includes(name)) return names.indexOf(name);
  throw badInput(`${label} has no output "${name}"; it has ${names.length ? JSON.stringify(names) : "none"}`);
}

function snapshotOf({ model, seed, stepNumber, episodeReturn, state }: Session): wire.Snapshot {
  return { version: model.policy.version, seed, stepNumber, episodeReturn, state: packState(model, state!) };
}
