// The baseline: a scripted NPC, which sees only what a policy sees.
// Prey pull it toward where they are going, and predators push it away. The numbers were tuned by an evolution strategy.

import { CLOSENESS, NEIGHBOUR_SIZE, NEIGHBOURS, PREDATORS_AT, PREY_AT, STEERING } from "./rules.js";

/** How far the force reaches, how strong it is, and how far ahead of the other it aims, for each unit of distance. */
const PREY = { reach: 49, weight: 1, lead: 0.82 };
const PREDATOR = { reach: 23, weight: -2.1, lead: 0.62 };
/** Prey that is behind is worth less, since turning round takes time. */
const PREFERENCE_FOR_AHEAD = 0.54;
const MOMENTUM = 0.019;
const STEERING_GAIN = 4.8;
/** It dashes at prey that is this near and this straight ahead, while it has stamina left for an escape. */
const ATTACK = { distance: 59, cosine: 0.67, stamina: 0.29 };
const ESCAPE_DISTANCE = 37;

/** @param {Float32Array} observation */
export function scripted(observation) {
  const prey = targets(observation, PREY_AT, PREY);
  const predators = targets(observation, PREDATORS_AT, PREDATOR);

  let [ahead, right] = [MOMENTUM, 0];
  for (const { force, cosine, sine } of [...prey, ...predators]) {
    const weight = force > 0 ? force * Math.exp(PREFERENCE_FOR_AHEAD * (cosine - 1)) : force;
    ahead += weight * cosine;
    right += weight * sine;
  }
  const wanted = STEERING_GAIN * Math.atan2(right, ahead);
  const misses = STEERING.map((steering) => Math.abs(steering - wanted));

  const attacks = prey.some(({ distance, cosine }) => distance < ATTACK.distance && cosine > ATTACK.cosine);
  const escapes = predators.some(({ distance, behind }) => distance < ESCAPE_DISTANCE && behind);
  return [misses.indexOf(Math.min(...misses)), Number(escapes || (attacks && observation[0] > ATTACK.stamina))];
}

/**
 * The neighbours in sight, each with the direction and the force of where it is about to be.
 * @param {Float32Array} observation
 * @param {number} at
 * @param {typeof PREY} kind
 */
function targets(observation, at, { reach, weight, lead }) {
  const found = [];
  for (; found.length < NEIGHBOURS && observation[at] > 0; at += NEIGHBOUR_SIZE) {
    const closeness = observation[at];
    const distance = CLOSENESS.falloff * Math.log(CLOSENESS.touching / closeness);
    const ahead = ((observation[at + 1] + observation[at + 3] * lead) / closeness) * distance;
    const right = ((observation[at + 2] + observation[at + 4] * lead) / closeness) * distance;
    const length = Math.sqrt(ahead * ahead + right * right) || 1;
    const force = weight * Math.exp(-length / reach);
    found.push({ distance, force, cosine: ahead / length, sine: right / length, behind: observation[at + 1] < 0 });
  }
  return found;
}
