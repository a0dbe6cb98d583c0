// Between one value for each game, and the wire's one tensor for each member.

import { badInput } from "./errors.js";
import type { StepResponse } from "./generated/playcall/v1/policy_service.js";
import type { Tensor } from "./generated/playcall/v1/tensor.js";
import { dtypeFromWire, dtypeToWire, type Space } from "./policy.js";

type TypedArray = Uint8Array | Uint8ClampedArray | Int32Array | Float32Array | Float64Array;

/** A number, or an array flattened row by row. */
export type Numbers = number | readonly number[] | readonly boolean[] | TypedArray;
/** A dictionary space takes its members by their dotted names. */
export type Observation = Numbers | { readonly [member: string]: Numbers };
export type Action = number | number[] | Record<string, number | number[]>;

export interface Decision {
  action: Action;
  outputs: Record<string, number | number[]>;
  /** The version of the policy that answered. */
  version: number;
}

/** One game's observation as the policy takes it: the bytes of each member, in the spec's order. */
export type EncodedObservation = readonly Uint8Array[];

// Typed arrays have the machine's byte order, which is the wire's on x86 and ARM.
const ARRAYS = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** A copy that the game cannot overwrite. It never fails: `encode` finds what is wrong. */
export function copy(observation: Observation): Observation {
  if (isNumbers(observation)) return copyNumbers(observation);
  return Object.fromEntries(Object.entries(observation ?? {}).map(([name, member]) => [name, copyNumbers(member)]));
}

/** Checks and copies an observation. `role` and `row` say whose it is in an error. */
export function encode(spaces: Space[], observation: Observation, role = "observation", row?: number) {
  const refusal = (name: string, fault: string) => {
    const what = name ? `${role} "${name}"` : `the ${role}`;
    return row === undefined ? badInput(`${what} ${fault}`) : badInput(`${what} in row ${row} ${fault}`, [row]);
  };
  const members = spaces.map((space): Uint8Array => {
    const member = isNumbers(observation) ? (space.name === "" ? observation : undefined) : observation?.[space.name];
    const result = encodeMember(space, member);
    if (typeof result === "string") throw refusal(space.name, result);
    return result;
  });
  if (isNumbers(observation)) return members;
  const unknown = Object.keys(observation).find((name) => !spaces.some((space) => space.name === name));
  if (unknown !== undefined) throw refusal(unknown, "is not one that the policy takes");
  return members;
}

export function isReward(reward: number): boolean {
  return typeof reward === "number" && Number.isFinite(Math.fround(reward));
}

export function stack(spaces: Space[], observations: EncodedObservation[]): Tensor[] {
  return spaces.map(({ name, dtype, shape }, member) => {
    const size = observations[0][member].length;
    const data = new Uint8Array(observations.length * size);
    observations.forEach((observation, row) => data.set(observation[member], row * size));
    return { name, dtype: dtypeToWire(dtype), shape: [observations.length, ...shape], data, values: [] };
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

/** The size of one game's arrays. */
export function bytesOf(spaces: Space[]): number {
  return spaces.reduce((bytes, { dtype, shape }) => bytes + sizeOf(shape) * ARRAYS[dtype].BYTES_PER_ELEMENT, 0);
}

/** The member's bytes, or what is wrong with it. */
function encodeMember({ dtype, shape }: Space, member: unknown): Uint8Array | string {
  if (!isNumbers(member)) return `is missing, or is not a number or a flat array; the policy takes [${shape.join()}]`;
  const numbers = typeof member === "number" ? [member] : (member as ArrayLike<number>);
  if (numbers.length !== sizeOf(shape)) return `has ${numbers.length} numbers; the policy takes [${shape.join()}]`;
  if (dtype === "uint8" && member instanceof Uint8Array) return new Uint8Array(member);

  const array = new ARRAYS[dtype](numbers.length);
  const isFloat = dtype === "float32" || dtype === "float64";
  for (let index = 0; index < numbers.length; index++) {
    const element: unknown = numbers[index];
    const number = typeof element === "object" || typeof element === "symbol" ? NaN : Number(element);
    if (array instanceof BigInt64Array) array[index] = Number.isInteger(number) ? BigInt(number) : 0n;
    else array[index] = dtype === "bool" ? Number(number !== 0) : number;
    // A typed array rounds, wraps and overflows in silence.
    if (isFloat ? !Number.isFinite(array[index]) : Number(array[index]) !== number) {
      return `has ${number} at index ${index}, which is not a ${isFloat ? "finite" : "valid"} ${dtype}`;
    }
  }
  return new Uint8Array(array.buffer);
}

function unstack(tensors: Tensor[], count: number): Record<string, number | number[]>[] {
  const games = Array.from({ length: count }, (): Record<string, number | number[]> => ({}));
  for (const { name, dtype, shape, data } of tensors) {
    // Copied, because a typed array cannot start at any byte of the message.
    const array = new ARRAYS[dtypeFromWire(dtype)](new Uint8Array(data).buffer);
    const numbers = Array.from<number | bigint, number>(array, Number);
    const size = sizeOf(shape.slice(1));
    games.forEach((game, row) => {
      game[name] = shape.length === 1 ? numbers[row] : numbers.slice(row * size, (row + 1) * size);
    });
  }
  return games;
}

function copyNumbers(numbers: Numbers): Numbers {
  // A Node Buffer's own `slice` makes a view, not a copy.
  if (numbers instanceof Uint8Array) return new Uint8Array(numbers);
  return isNumbers(numbers) && typeof numbers !== "number" ? numbers.slice() : numbers;
}

function isNumbers(value: unknown): value is Numbers {
  return typeof value === "number" || Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

function sizeOf(shape: number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}
