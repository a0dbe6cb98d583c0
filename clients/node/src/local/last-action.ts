import { sizeOf, type Policy } from "../policy.js";
import type { Encoded } from "../tensors.js";
import { actionElements, choicesOf, view } from "./checks.js";

// A bound beyond this stands for no bound.
const LARGEST_BOUND = 1e30;

/** The state as it would be had the policy itself chosen this action. docs/policy-file.md gives the encoding. */
export function withLastAction(policy: Policy, state: Encoded, action: Encoded): Encoded {
  const member = policy.state.findIndex(({ name, dtype }) => name === "last_action" && dtype === "float32");
  if (member < 0) return state;
  const elements = actionElements(policy).map((element) => {
    const value = Number(view(element.space, action[element.member])[element.index]);
    return { ...element, value };
  });
  const choices = elements.filter(({ space }) => space.discrete);
  const amounts = elements.filter(({ space }) => !space.discrete);
  const width = choices.reduce((most, element) => Math.max(most, choicesOf(element)), 0);

  const features = new Float32Array(choices.length * width + amounts.length);
  if (features.length !== sizeOf(policy.state[member].shape)) return state;
  choices.forEach(({ value, low }, index) => (features[index * width + value - low] = 1));
  features.set(amounts.map(scaled), choices.length * width);
  return state.with(member, new Uint8Array(features.buffer));
}

function scaled({ value, low, high }: { value: number; low: number; high: number }): number {
  if (Math.max(Math.abs(low), Math.abs(high)) >= LARGEST_BOUND) return value;
  return low === high ? 0 : (value - (low + high) / 2) / ((high - low) / 2);
}
