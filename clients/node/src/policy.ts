import type * as wire from "./generated/playcall/v1/policy_service.js";
import type { Space as WireSpace } from "./generated/playcall/v1/policy_spec.js";

/** One named array of one game. A space that is not a dictionary has the empty name, and a single choice no shape. */
export interface Space {
  name: string;
  dtype: "bool" | "uint8" | "int32" | "int64" | "float32" | "float64";
  shape: number[];
  /** Inclusive bounds: none, one for all elements, or one for each. */
  low: number[];
  high: number[];
  /** The elements are choices rather than quantities. */
  discrete: boolean;
  /** Not empty for a list, whose first axis is the most rows that it can have. It names the member that counts them. */
  count: string;
  /** Only a listening trainer's critic reads it. */
  criticOnly: boolean;
}

/** One version of a policy. */
export interface Policy {
  name: string;
  version: number;
  observations: Space[];
  /** Observations that only the critic read in training. A game may still send them, and they are ignored. */
  criticOnly: Space[];
  actions: Space[];
  /** What the policy remembers from step to step. */
  state: Space[];
  /** The extras that a step can ask for, such as "value". */
  outputs: Space[];
  canSample: boolean;
  usesReward: boolean;
  /** For people: the algorithm, the steps trained, the score. */
  about: Record<string, string>;
}

export function policyFromWire({ name, version, spec }: wire.Policy): Policy {
  const { observations, criticOnly, actions, state, outputs, noiseSize, usesReward, about } = spec!;
  return {
    name,
    version,
    observations: observations.map(spaceFromWire),
    criticOnly: criticOnly.map(spaceFromWire),
    actions: actions.map(spaceFromWire),
    state: state.map(spaceFromWire),
    outputs: outputs.map(spaceFromWire),
    canSample: noiseSize > 0,
    usesReward,
    about,
  };
}

/** "pong" for both "pong" and "pong@3". */
export function withoutVersion(policy: string): string {
  return policy.split("@")[0];
}

export function sizeOf(shape: number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}

export function dtypeFromWire(dtype: WireSpace["dtype"]): Space["dtype"] {
  return dtype.replace("DATA_TYPE_", "").toLowerCase() as Space["dtype"];
}

export function dtypeToWire(dtype: Space["dtype"]): WireSpace["dtype"] {
  return `DATA_TYPE_${dtype.toUpperCase()}` as WireSpace["dtype"];
}

function spaceFromWire(space: WireSpace): Space {
  return { ...space, dtype: dtypeFromWire(space.dtype) };
}
