// A server's checks on the numbers in a batch. The client has already checked names, sizes and types.

import { PlaycallError, type Reason } from "../errors.js";
import { sizeOf, type Policy, type Space } from "../policy.js";
import { ARRAYS } from "../tensors.js";
import type { Batch, ModelOutputs } from "./model.js";

const ACTION_MASK = "action_mask";

/** One element of a discrete or a continuous action. */
export interface ActionElement {
  space: Space;
  member: number;
  index: number;
  low: number;
  high: number;
}

/** In the spec's order, which for the discrete ones is also the order of a mask. */
export function actionElements({ actions }: Policy): ActionElement[] {
  return actions.flatMap((space, member) =>
    Array.from({ length: sizeOf(space.shape) }, (_, index) => {
      const [low, high] = [bound(space.low, index, -Infinity), bound(space.high, index, Infinity)];
      return { space, member, index, low, high };
    }),
  );
}

export function choicesOf({ low, high }: ActionElement): number {
  return high - low + 1;
}

/** The elements of a member's bytes, which must be aligned. */
export function view({ dtype }: Space, bytes: Uint8Array): ArrayLike<number | bigint> {
  const Elements = ARRAYS[dtype];
  return new Elements(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / Elements.BYTES_PER_ELEMENT);
}

export function checkObservations(policy: Policy, observations: Batch, games: number): void {
  policy.observations.forEach((space, member) => {
    if (!space.discrete) return;
    const rows = failingRows(space, observations[member], (value, index) => isWithinBounds(space, value, index));
    refuse("BAD_INPUT", rows, () => `${label("observation", space)} is outside its choices, ${range(space)}`);
  });
  const masks = masksOf(policy, observations);
  if (!masks) return;
  const rows = Array.from({ length: games }, (_, row) => row).filter((row) =>
    masks(row).some((mask) => !mask.includes(true)),
  );
  refuse("BAD_INPUT", rows, () => `observation "${ACTION_MASK}" allows nothing; each action needs a choice`);
}

/** `actions` has one row for each of `rows`, which are rows of `observations`. */
export function checkDemonstrations(policy: Policy, observations: Batch, rows: number[], actions: Batch): void {
  policy.actions.forEach((space, member) => {
    const outside = failingRows(space, actions[member], (value, index) => isWithinBounds(space, value, index));
    const fault = () => `the demonstrated ${label("action", space)} is outside its bounds, ${range(space)}`;
    refuse(
      "BAD_INPUT",
      outside.map((entry) => rows[entry]),
      fault,
    );
  });
  const masks = masksOf(policy, observations);
  if (!masks) return;
  const branches = actionElements(policy).filter(({ space }) => space.discrete);
  const forbidden = rows.filter((row, entry) =>
    masks(row).some((mask, branch) => {
      const { space, member, index, low } = branches[branch];
      return !mask[Number(view(space, actions[member])[entry * sizeOf(space.shape) + index]) - low];
    }),
  );
  refuse("BAD_INPUT", forbidden, () => `the demonstrated action is forbidden by "${ACTION_MASK}"`);
}

export function checkOutputs(policy: Policy, { actions, state, outputs }: ModelOutputs): void {
  const check = (role: string, spaces: Space[], batch: Batch, isValid: (value: number) => boolean) =>
    spaces.forEach((space, member) => {
      const fault = () => `policy "${policy.name}" gave NaN or infinity as ${label(role, space)}; nothing advanced`;
      if (space.dtype.startsWith("float")) refuse("POLICY_FAILED", failingRows(space, batch[member], isValid), fault);
    });
  check("action", policy.actions, actions, Number.isFinite);
  check("state", policy.state, state, Number.isFinite);
  // Even those not asked for: NaN logits still yield a valid-looking choice. Masked ones may be infinite.
  check("output", policy.outputs, outputs, (value) => !Number.isNaN(value));
}

export function failingRows(space: Space, bytes: Uint8Array, isValid: (value: number, index: number) => boolean) {
  const [elements, size] = [view(space, bytes), sizeOf(space.shape)];
  const rows: number[] = [];
  for (let row = 0; row * size < elements.length; row++) {
    let index = 0;
    while (index < size && isValid(Number(elements[row * size + index]), index)) index++;
    if (index < size) rows.push(row);
  }
  return rows;
}

/** If the policy takes a mask, this gives a row's allowed choices for each discrete element of the action. */
function masksOf(policy: Policy, observations: Batch): ((row: number) => boolean[][]) | undefined {
  const member = policy.observations.findIndex(({ name }) => name === ACTION_MASK);
  if (member < 0) return undefined;
  const space = policy.observations[member];
  const elements = view(space, observations[member]);
  const branches = actionElements(policy).filter(({ space }) => space.discrete);
  return (row) => {
    let at = row * sizeOf(space.shape);
    return branches.map((branch) => Array.from({ length: choicesOf(branch) }, () => Boolean(elements[at++])));
  };
}

function isWithinBounds({ dtype, low, high }: Space, value: number, index: number): boolean {
  const [lowest, highest] = [bound(low, index, -Infinity), bound(high, index, Infinity)];
  // The float32 nearest to 0.1 is above 0.1, and is still within that bound.
  if (dtype === "float32") return Math.fround(lowest) <= value && value <= Math.fround(highest);
  return lowest <= value && value <= highest;
}

function bound(bounds: number[], index: number, unbounded: number): number {
  return bounds[index] ?? bounds[0] ?? unbounded;
}

function range({ low, high }: Space): string {
  const text = (bounds: number[], none: number) =>
    new Set(bounds).size > 1 ? `[${bounds.join(", ")}]` : bound(bounds, 0, none);
  return `${text(low, -Infinity)} to ${text(high, Infinity)}`;
}

function label(role: string, { name }: Space): string {
  return name ? `${role} "${name}"` : role;
}

function refuse(reason: Reason, rows: number[], fault: () => string): void {
  if (rows.length) throw new PlaycallError(reason, fault(), rows);
}
