// Checks what a game gives against a policy's spaces, and turns it into bytes.

import { badInput } from "./errors.js";
import { sizeOf, type Policy, type Space } from "./policy.js";
import { ARRAYS, type Action, type Encoded } from "./tensors.js";

type TypedArray = Uint8Array | Uint8ClampedArray | Int32Array | Float32Array | Float64Array;

/** A number, or an array flattened row by row. */
export type Numbers = number | readonly number[] | readonly boolean[] | TypedArray;
/** A list of entities takes an array of rows, or all of their numbers in one flat array. */
type Member = Numbers | readonly Numbers[];
/** A dictionary space takes its members by their dotted names. */
export type Observation = Member | { readonly [member: string]: Member | undefined };
/** An action as a decision gives it, or with typed arrays. */
export type DemonstratedAction = Action | Numbers | { readonly [member: string]: Numbers };

type Members = Readonly<Record<string, unknown>>;
type Refusal = (member: string, fault: string) => Error;

/** A copy that the game cannot overwrite. It never fails: encoding finds what is wrong. */
export function copy<Value extends Observation>(value: Value): Value {
  if (isNumbers(value)) return copyMember(value) as Value;
  return Object.fromEntries(Object.entries(value ?? {}).map(([name, member]) => [name, copyMember(member)])) as Value;
}

/** `role` and `row` say whose it is in an error. */
export function encodeObservation(policy: Policy, observation: Observation, role = "observation", row?: number) {
  const { observations: spaces, criticOnly } = policy;
  const refusal = refusalOf(role, row);
  const hasLists = spaces.some((space) => space.count);
  return encode(spaces, hasLists ? withPaddedLists(spaces, observation, refusal) : observation, criticOnly, refusal);
}

export function encodeAction(policy: Policy, action: DemonstratedAction): Encoded {
  return encode(policy.actions, action, [], refusalOf("action"));
}

export function isReward(reward: number): boolean {
  return typeof reward === "number" && Number.isFinite(Math.fround(reward));
}

function refusalOf(role: string, row?: number): Refusal {
  return (name, fault) => {
    const what = name ? `${role} "${name}"` : `the ${role}`;
    return row === undefined ? badInput(`${what} ${fault}`) : badInput(`${what} in row ${row} ${fault}`, [row]);
  };
}

function encode(spaces: Space[], value: Member | Members, ignored: Space[], refusal: Refusal): Encoded {
  const members = spaces.map((space): Uint8Array => {
    const member = isNumbers(value) ? (space.name === "" ? value : undefined) : value?.[space.name];
    const result = encodeMember(space, member);
    if (typeof result === "string") throw refusal(space.name, result);
    return result;
  });
  if (isNumbers(value)) return members;
  const isAmong = (among: Space[], name: string) => among.some((space) => space.name === name);
  const unknown = Object.keys(value).find((name) => !isAmong(spaces, name) && !isAmong(ignored, name));
  if (unknown !== undefined) throw refusal(unknown, "is not one that the policy takes");
  return members;
}

/** The member's bytes, or what is wrong with it. */
function encodeMember({ dtype, shape }: Space, member: unknown): Uint8Array | string {
  if (!isNumbers(member)) return `is missing, or is not a number or a flat array; the policy takes [${shape.join()}]`;
  const numbers = elementsOf(member);
  if (numbers.length !== sizeOf(shape)) return `has ${numbers.length} numbers; the policy takes [${shape.join()}]`;
  if (dtype === "uint8" && member instanceof Uint8Array) return new Uint8Array(member);

  const array = new ARRAYS[dtype](numbers.length);
  const isFloat = dtype === "float32" || dtype === "float64";
  for (let index = 0; index < numbers.length; index++) {
    const element = numbers[index];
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

/** The observation's members, with each list padded with zeros to its full size, beside the count of its rows. */
function withPaddedLists(spaces: Space[], observation: Observation, refusal: Refusal): Members {
  const members = new Map<string, unknown>(
    isNumbers(observation) ? [["", observation]] : Object.entries(observation ?? {}),
  );
  for (const { name, shape, count } of spaces.filter((space) => space.count)) {
    if (members.has(count)) throw refusal(count, "is filled in by the client, so give only the list's rows");
    const rowSize = sizeOf(shape.slice(1));
    const numbers = flatRows(members.get(name) ?? [], rowSize);
    if (typeof numbers === "string") throw refusal(name, numbers);
    const rows = numbers.length / rowSize;
    if (rows > shape[0]) throw refusal(name, `has ${rows} rows, but the policy takes up to ${shape[0]}`);
    members.set(name, numbers.concat(Array(sizeOf(shape) - numbers.length).fill(0))).set(count, rows);
  }
  return Object.fromEntries(members);
}

/** The numbers of a list's rows, end to end, or what is wrong with them. */
function flatRows(list: unknown, rowSize: number): unknown[] | string {
  if (!isNumbers(list) || typeof list === "number") return "is a list, so it takes an array of rows";
  const items = Array.from(elementsOf(list));
  if (typeof items[0] !== "object") {
    return items.length % rowSize
      ? `has ${items.length} numbers, which is not a whole number of rows of ${rowSize}`
      : items;
  }
  const numbers = [];
  for (const [index, row] of items.entries()) {
    const elements = isNumbers(row) ? elementsOf(row) : [];
    if (elements.length !== rowSize) return `needs a flat array of ${rowSize} numbers as its row ${index}`;
    for (let at = 0; at < rowSize; at++) numbers.push(elements[at]);
  }
  return numbers;
}

function copyMember(member: unknown): unknown {
  // A Node Buffer's own `slice` makes a view, not a copy.
  if (member instanceof Uint8Array) return new Uint8Array(member);
  if (Array.isArray(member) && typeof member[0] === "object") return member.map(copyMember);
  return isNumbers(member) && typeof member !== "number" ? member.slice() : member;
}

function isNumbers(value: unknown): value is Member {
  return typeof value === "number" || Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

function elementsOf(member: Member): ArrayLike<unknown> {
  return typeof member === "number" ? [member] : member;
}
