// The arena's rules, with no page and no server. Three tribes each hunt the next and flee the one before.
// An NPC earns 1 for each catch, and -1 for being caught, which ends its life. Another is born at once.

export const FRAMES_PER_SECOND = 60;
export const FRAMES_PER_DECISION = 3;
export const TRIBES = 3;
/** The edges wrap round. */
export const WIDTH = 1600;
export const HEIGHT = 900;
export const SIGHT = 240;
export const CATCH_DISTANCE = 13;
export const MAX_AGE = 20 * FRAMES_PER_SECOND;

/** In units a second. A dash uses stamina up, and turns less sharply. */
export const SPEED = { cruise: 95, dash: 190 };
/** In radians a second, at full lock. */
export const TURN_RATE = { cruise: 4.5, dash: 3 };
/** The change a second, of a stamina from 0 to 1. */
export const STAMINA_RATE = { cruise: 0.25, dash: -1 };
const ACCELERATION = 8;

/** An action is [steering, dash]: an index into this, from hard left to hard right, and 0 or 1. */
export const STEERING = [-1, -0.35, 0, 0.35, 1];

/**
 * An observation is stamina and speed, then the nearest prey and the nearest predators, nearest first. Each of those is
 * its closeness, then its direction and its velocity, both ahead and to the right and both times that closeness.
 * Speeds are in units of a dash. Where there are fewer in sight, the rest is zeros.
 */
export const NEIGHBOURS = 3;
export const NEIGHBOUR_SIZE = 5;
export const PREY_AT = 2;
export const PREDATORS_AT = PREY_AT + NEIGHBOURS * NEIGHBOUR_SIZE;
export const OBSERVATION_SIZE = PREDATORS_AT + NEIGHBOURS * NEIGHBOUR_SIZE;
/** Closeness falls exponentially with distance. What is far hardly matters, and at full size it slows learning. */
export const CLOSENESS = { touching: 5, falloff: 35 };

/** @typedef {{ x: number, y: number, heading: number, speed: number }} Body */

export class Npc {
  speed = SPEED.cruise;
  stamina = 1;
  steering = 0;
  dashing = false;
  /** In frames. */
  age = 0;
  catches = 0;
  caught = false;
  #reported = 0;

  /**
   * @param {number} id Never used twice.
   * @param {number} slot Its place in `Arena.npcs`, which its successor takes.
   * @param {number} tribe
   * @param {{ x: number, y: number }} position
   * @param {number} heading
   */
  constructor(id, slot, tribe, { x, y }, heading) {
    this.id = id;
    this.slot = slot;
    this.tribe = tribe;
    this.x = x;
    this.y = y;
    this.heading = heading;
  }

  get return() {
    return this.catches - Number(this.caught);
  }

  /** It goes on doing this until its next action. @param {readonly number[]} action */
  act([steering, dash]) {
    this.steering = STEERING[steering];
    this.dashing = dash === 1;
  }

  /** What it has earned since this was last called. */
  takeReward() {
    const reward = this.return - this.#reported;
    this.#reported = this.return;
    return reward;
  }

  /** @param {number} seconds */
  move(seconds) {
    this.dashing &&= this.stamina > 0;
    const pace = this.dashing ? "dash" : "cruise";
    this.stamina = Math.min(1, this.stamina + STAMINA_RATE[pace] * seconds);
    this.speed += (SPEED[pace] - this.speed) * ACCELERATION * seconds;
    this.heading += this.steering * TURN_RATE[pace] * seconds;
    this.x = (this.x + Math.cos(this.heading) * this.speed * seconds + WIDTH) % WIDTH;
    this.y = (this.y + Math.sin(this.heading) * this.speed * seconds + HEIGHT) % HEIGHT;
    this.age += 1;
  }
}

export class Arena {
  frame = 0;
  /** The NPCs whose lives ended in the last frame: caught, or out of time. @type {Npc[]} */
  ended = [];
  /** Something that every tribe sees as a predator, such as the pointer. It catches nobody. @type {Body | undefined} */
  scarecrow;
  #random;
  #born = 0;
  #perTribe;

  constructor({ seed = 0, perTribe = 64 } = {}) {
    this.#random = seededRandom(seed);
    this.#perTribe = perTribe;
    /** Tribe by tribe. @type {Npc[]} */
    this.npcs = [];
    for (let slot = 0; slot < TRIBES * perTribe; slot++) this.npcs.push(this.#spawn(slot));
  }

  /** The NPCs whose turn it is to decide. They take turns, so that every frame has the same work. */
  get thinking() {
    return this.npcs.filter((npc) => (npc.slot + this.frame) % FRAMES_PER_DECISION === 0);
  }

  step() {
    this.frame += 1;
    for (const npc of this.npcs) npc.move(1 / FRAMES_PER_SECOND);
    const tribes = Array.from({ length: TRIBES }, (_, tribe) => this.#members(tribe - 1));
    for (const npc of this.npcs) {
      const [hunter] = nearest(npc, tribes[npc.tribe], CATCH_DISTANCE, 1);
      if (!hunter) continue;
      hunter.body.catches += 1;
      npc.caught = true;
    }
    this.ended = this.npcs.filter((npc) => npc.caught || npc.age >= MAX_AGE);
    for (const { slot } of this.ended) this.npcs[slot] = this.#spawn(slot);
  }

  /** @param {Npc} npc */
  observe(npc) {
    const observation = new Float32Array(OBSERVATION_SIZE);
    observation.set([npc.stamina, npc.speed / SPEED.dash]);
    const [cos, sin] = [Math.cos(npc.heading), Math.sin(npc.heading)];
    /** @param {Body[]} bodies @param {number} at */
    const write = (bodies, at) => {
      for (const { body, dx, dy, distance } of nearest(npc, bodies, SIGHT, NEIGHBOURS)) {
        const [angle, speed] = [body.heading - npc.heading, body.speed / SPEED.dash];
        const closeness = CLOSENESS.touching * Math.exp(-distance / CLOSENESS.falloff);
        observation[at++] = closeness;
        observation[at++] = (closeness * (dx * cos + dy * sin)) / (distance || 1);
        observation[at++] = (closeness * (dy * cos - dx * sin)) / (distance || 1);
        observation[at++] = closeness * speed * Math.cos(angle);
        observation[at++] = closeness * speed * Math.sin(angle);
      }
    };
    const predators = this.#members(npc.tribe - 1);
    write(this.#members(npc.tribe + 1), PREY_AT);
    write(this.scarecrow ? [this.scarecrow, ...predators] : predators, PREDATORS_AT);
    return observation;
  }

  /** @param {number} tribe */
  #members(tribe) {
    const first = ((tribe + TRIBES) % TRIBES) * this.#perTribe;
    return this.npcs.slice(first, first + this.#perTribe);
  }

  /** At the safest of a few random places. @param {number} slot */
  #spawn(slot) {
    const tribe = Math.floor(slot / this.#perTribe);
    const predators = this.#members(tribe - 1);
    const places = Array.from({ length: 4 }, () => {
      const place = { x: this.#random() * WIDTH, y: this.#random() * HEIGHT };
      return { ...place, safety: nearest(place, predators, SIGHT, 1)[0]?.distance ?? SIGHT };
    });
    const safest = places.reduce((best, place) => (place.safety > best.safety ? place : best));
    return new Npc(this.#born++, slot, tribe, safest, this.#random() * 2 * Math.PI);
  }
}

/** Numbers from 0 to 1, by a linear congruential generator. @param {number} seed */
export function seededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/**
 * At most `count` of the bodies within `range`, nearest first.
 * @template {Body} Kind
 * @param {{ x: number, y: number }} from
 * @param {Kind[]} bodies
 * @param {number} range
 * @param {number} count
 */
function nearest({ x, y }, bodies, range, count) {
  /** @type {{ body: Kind, dx: number, dy: number, distance: number }[]} */
  const found = [];
  for (const body of bodies) {
    const across = Math.abs(body.x - x);
    // Most are far away, and this loop is most of a frame's work.
    if (Math.abs(across - WIDTH / 2) <= WIDTH / 2 - range) continue;
    const dx = shortest(body.x - x, WIDTH);
    const dy = shortest(body.y - y, HEIGHT);
    if (dx * dx + dy * dy >= range * range) continue;
    const distance = Math.sqrt(dx * dx + dy * dy);
    let rank = Math.min(found.length, count - 1);
    for (; rank > 0 && found[rank - 1].distance > distance; rank--) found[rank] = found[rank - 1];
    found[rank] = { body, dx, dy, distance };
    if (found.length === count) range = found[count - 1].distance;
  }
  return found;
}

/** The way there may be over the edge. @param {number} difference @param {number} size */
function shortest(difference, size) {
  return difference - size * Math.floor(difference / size + 0.5);
}
