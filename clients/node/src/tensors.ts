// Between one value for each game, and the wire's one tensor for each member.

import { PlaycallError } from "./errors.js";
import type { Space__Output as Space } from "./generated/playcall/v1/Space.js";
import type { Tensor, Tensor__Output } from "./generated/playcall/v1/Tensor.js";

/** A number, or an array flattened row by row. A Uint8Array travels as bytes, which suits frames. */
export type Numbers = number | readonly number[] | Uint8Array | Int32Array | Float32Array | Float64Array;
/** A dictionary space takes its members by their dotted names. */
export type Observation = Numbers | { readonly [member: string]: Numbers };
export type Action = number | number[] | Record<string, number | number[]>;

// Typed arrays have the machine's byte order, which is the wire's on x86 and ARM.
const ARRAYS = {
  DATA_TYPE_UNSPECIFIED: Uint8Array,
  DATA_TYPE_BOOL: Uint8Array,
  DATA_TYPE_UINT8: Uint8Array,
  DATA_TYPE_INT32: Int32Array,
  DATA_TYPE_INT64: BigInt64Array,
  DATA_TYPE_FLOAT32: Float32Array,
  DATA_TYPE_FLOAT64: Float64Array,
};

/** `observations` maps each game's row, which errors name, to what it sees. */
export function encode(spaces: Space[], observations: Map<number, Observation>): Tensor[] {
  return spaces.map((space) => {
    const members = Array.from(observations, ([row, observation]) => memberOf(observation, space, row));
    const dtype = wireType(space, members);
    const size = sizeOf(space.shape);
    const array = new ARRAYS[dtype](members.length * size);
    members.forEach((member, index) => array.set(member, index * size));
    return { name: space.name, dtype, shape: [members.length, ...space.shape], data: Buffer.from(array.buffer) };
  });
}

/** Each game's share of the tensors, by name. */
export function decode(tensors: Tensor__Output[], count: number): Record<string, number | number[]>[] {
  const games = Array.from({ length: count }, (): Record<string, number | number[]> => ({}));
  for (const { name, dtype, shape, data } of tensors) {
    // Copied, because a typed array cannot start at any byte of the message.
    const numbers = Array.from<number | bigint, number>(new ARRAYS[dtype](new Uint8Array(data).buffer), Number);
    const size = sizeOf(shape.slice(1));
    games.forEach((game, row) => {
      game[name] = shape.length === 1 ? numbers[row] : numbers.slice(row * size, (row + 1) * size);
    });
  }
  return games;
}

function memberOf(observation: Observation, space: Space, row: number): ArrayLike<number> {
  const member = isNumbers(observation) ? (space.name === "" ? observation : undefined) : observation?.[space.name];
  const refusal = (fault: string) => {
    const what = space.name ? `observation "${space.name}"` : "the observation";
    return new PlaycallError("BAD_INPUT", `${what} in row ${row} ${fault}; the policy takes [${space.shape}]`, [row]);
  };
  if (!isNumbers(member)) throw refusal("is missing, or is not a number or a flat array");
  const numbers = typeof member === "number" ? [member] : member;
  if (numbers.length !== sizeOf(space.shape)) throw refusal(`has ${numbers.length} numbers`);
  return numbers;
}

function wireType(space: Space, members: ArrayLike<number>[]) {
  if (members.every((member) => member instanceof Uint8Array)) return "DATA_TYPE_UINT8";
  // An integer array would round and wrap in silence. Sent as float64, such a number is refused by the server.
  return space.dtype === "DATA_TYPE_FLOAT32" ? "DATA_TYPE_FLOAT32" : "DATA_TYPE_FLOAT64";
}

function isNumbers(value: unknown): value is Numbers {
  return typeof value === "number" || Array.isArray(value) || ArrayBuffer.isView(value);
}

function sizeOf(shape: number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}
