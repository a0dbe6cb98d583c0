// Between one value for each game, and the wire's one tensor for each member.

import type { StepResponse } from "./generated/playcall/v1/policy_service.js";
import type { Tensor } from "./generated/playcall/v1/tensor.js";
import { dtypeFromWire, dtypeToWire, sizeOf, type Space } from "./policy.js";

export type Action = number | number[] | Record<string, number | number[]>;

export interface Decision {
  action: Action;
  outputs: Record<string, number | number[]>;
  /** The version of the policy that answered. */
  version: number;
}

/** One game's observation, action or state: the bytes of each member, in the spec's order. */
export type Encoded = readonly Uint8Array[];

// Typed arrays have the machine's byte order, which is the wire's on x86 and ARM.
export const ARRAYS = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function stack(spaces: Space[], games: Encoded[]): Tensor[] {
  return spaces.map(({ name, dtype, shape }, member) => {
    const size = games[0][member].length;
    const data = new Uint8Array(games.length * size);
    games.forEach((game, row) => data.set(game[member], row * size));
    return { name, dtype: dtypeToWire(dtype), shape: [games.length, ...shape], data, values: [] };
  });
}

export function decode({ actions, outputs, versions }: StepResponse): Decision[] {
  const extras = unstack(outputs, versions.length);
  return unstack(actions, versions.length).map((members, row) => ({
    action: members[""] ?? members,
    outputs: extras[row],
    version: versions[row],
  }));
}

export function numbersOf(dtype: Space["dtype"], data: Uint8Array): number[] {
  // Copied, because a typed array cannot start at any byte of a message.
  const array = new ARRAYS[dtype](new Uint8Array(data).buffer);
  return Array.from<number | bigint, number>(array, Number);
}

/** The size of one game's arrays. */
export function bytesOf(spaces: Space[]): number {
  return spaces.reduce((bytes, { dtype, shape }) => bytes + sizeOf(shape) * ARRAYS[dtype].BYTES_PER_ELEMENT, 0);
}

function unstack(tensors: Tensor[], count: number): Record<string, number | number[]>[] {
  const games = Array.from({ length: count }, (): Record<string, number | number[]> => ({}));
  for (const { name, dtype, shape, data } of tensors) {
    const numbers = numbersOf(dtypeFromWire(dtype), data);
    const size = sizeOf(shape.slice(1));
    games.forEach((game, row) => {
      game[name] = shape.length === 1 ? numbers[row] : numbers.slice(row * size, (row + 1) * size);
    });
  }
  return games;
}
