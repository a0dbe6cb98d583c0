import { runtime } from "#runtime";
import { sha256 } from "@noble/hashes/sha2";
import type { InferenceSession, Tensor } from "onnxruntime-web";

import { SerialQueue } from "../core/queue.js";
import { badInput, PlaycallError } from "../errors.js";
import type * as wire from "../generated/playcall/v1/policy_service.js";
import { policyFromWire, type Policy, type Space } from "../policy.js";
import { ARRAYS, bytesOf } from "../tensors.js";
import type { Runtime } from "./runtime.js";
import { readSpec } from "./spec.js";

type Onnxruntime = Awaited<ReturnType<Runtime["onnxruntime"]>>;

/** Each member's bytes for a whole batch, in the spec's order. */
export type Batch = Uint8Array[];

export interface ModelInputs {
  observations: Batch;
  state: Batch;
  rewards: Float32Array;
  sample: Uint8Array;
  noise: Float32Array;
}

export interface ModelOutputs {
  actions: Batch;
  state: Batch;
  outputs: Batch;
}

// All models share one WebAssembly module, whose calls must not overlap.
const calls = new SerialQueue();

/** A policy file on onnxruntime-web. It is version 1 of its name. */
export class Model {
  readonly policy: Policy;
  readonly noiseSize: number;
  readonly #Tensor;
  readonly #session;

  static async load(name: string, file: Uint8Array): Promise<Model> {
    const description = { name, version: 1, spec: readSpec(file) };
    const onnxruntime = await runtime.onnxruntime().catch((error: Error) => {
      throw new Error(`local policies need the package onnxruntime-web, which did not load: ${error.message}`);
    });
    // A policy is too small to gain from more threads, and idle ones would spin on the game's cores.
    onnxruntime.env.wasm.numThreads ??= 1;
    const session = await calls
      .run(() => onnxruntime.InferenceSession.create(file, { executionProviders: ["wasm"] }))
      .catch((error: Error) => {
        throw new PlaycallError("POLICY_FAILED", `onnxruntime-web could not start it: ${error.message}`);
      });
    const model = new Model(description, sha256(file), onnxruntime, session);
    try {
      model.#checkGraph();
    } catch (error) {
      model.release();
      throw error;
    }
    return model;
  }

  private constructor(
    readonly description: wire.Policy,
    /** The file's SHA-256. */
    readonly digest: Uint8Array,
    { Tensor }: Onnxruntime,
    session: InferenceSession,
  ) {
    this.policy = policyFromWire(description);
    this.noiseSize = description.spec!.noiseSize;
    this.#Tensor = Tensor;
    this.#session = session;
  }

  /** How an error names it. */
  get label(): string {
    return `policy "${this.policy.name}"`;
  }

  async run({ observations, state, rewards, sample, noise }: ModelInputs): Promise<ModelOutputs> {
    const { policy } = this;
    const games = rewards.length;
    const feeds: Record<string, Tensor> = {};
    const feed = (role: string, spaces: Space[], batch: Batch) =>
      spaces.forEach(({ name, dtype, shape }, member) => {
        const array = new ARRAYS[dtype](batch[member].buffer as ArrayBuffer);
        feeds[graphName(role, name)] = new this.#Tensor(dtype, array, [games, ...shape]);
      });
    feed("observation", policy.observations, observations);
    feed("state", policy.state, state);
    if (policy.usesReward) feeds.reward = new this.#Tensor("float32", rewards, [games]);
    if (policy.canSample) {
      feeds.sample = new this.#Tensor("bool", sample, [games]);
      feeds.noise = new this.#Tensor("float32", noise, [games, this.noiseSize]);
    }

    try {
      const results = await calls.run(() => this.#session.run(feeds));
      const read = (role: string, spaces: Space[]) =>
        spaces.map((space) => outputBytes(graphName(role, space.name), results, space, games));
      return {
        actions: read("action", policy.actions),
        state: read("next_state", policy.state),
        outputs: read("output", policy.outputs),
      };
    } catch (error) {
      throw new PlaycallError("POLICY_FAILED", `the model of ${this.label} failed: ${(error as Error).message}`);
    }
  }

  /** Frees its memory, which the garbage collector cannot do. */
  release(): void {
    void calls.run(() => this.#session.release());
  }

  #checkGraph(): void {
    const { observations, state, actions, outputs, usesReward, canSample } = this.policy;
    const names = (role: string, spaces: Space[]) => spaces.map(({ name }) => graphName(role, name));
    const extras = [...(usesReward ? ["reward"] : []), ...(canSample ? ["sample", "noise"] : [])];
    const { inputNames, outputNames } = this.#session;
    checkNames("inputs", inputNames, [...names("observation", observations), ...names("state", state), ...extras]);
    checkNames("outputs", outputNames, [
      ...names("action", actions),
      ...names("next_state", state),
      ...names("output", outputs),
    ]);
  }
}

function graphName(role: string, member: string): string {
  return member ? `${role}.${member}` : role;
}

function checkNames(role: string, inGraph: readonly string[], inSpec: string[]): void {
  const [found, wanted] = [inGraph, inSpec].map((names) => JSON.stringify([...names].sort()));
  if (found !== wanted) throw badInput(`its graph has the ${role} ${found}, but its spec describes ${wanted}`);
}

function outputBytes(name: string, results: InferenceSession.ReturnType, space: Space, games: number): Uint8Array {
  const { type, dims, data } = results[name];
  const [found, wanted] = [`${type} [${dims.join()}]`, `${space.dtype} [${[games, ...space.shape].join()}]`];
  if (found !== wanted) throw new Error(`it gave "${name}" as ${found}, not ${wanted}`);
  const { buffer, byteOffset } = data as ArrayBufferView;
  return new Uint8Array(buffer, byteOffset, games * bytesOf([space]));
}
