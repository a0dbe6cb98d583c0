// Lets a group play some of an arena's NPCs, whether its policy is served, local or learning. The page and Node both use this.

import { FRAMES_PER_DECISION } from "./rules.js";

/** @import { AgentGroup, PlaycallError } from "playcall" */
/** @import { Arena, Npc } from "./rules.js" */

export class ServedNpcs {
  /** Decisions that have arrived. */
  decisions = 0;
  /** Turns to think whose decision came by the next frame's poll, and turns whose decision did not. */
  onTime = 0;
  missed = 0;
  /** The errors of the last poll that the NPCs cannot recover from by themselves. @type {PlaycallError[]} */
  errors = [];
  /** Chooses the actions while it is set, so that the steps are demonstrations. @type {((observation: Float32Array) => number[]) | undefined} */
  teacher;
  #arena;
  #group;
  #isServed;
  /** The NPCs that await a decision, by id. @type {Map<number, { npc: Npc, since: number }>} */
  #waiting = new Map();
  /** The version that plays each NPC's life. @type {WeakMap<Npc, number>} */
  #versions = new WeakMap();

  /**
   * @param {Arena} arena
   * @param {AgentGroup<number>} group
   * @param {(npc: Npc) => boolean} isServed
   */
  constructor(arena, group, isServed = () => true) {
    this.#arena = arena;
    this.#group = group;
    this.#isServed = isServed;
  }

  /** The policy's versions that the living NPCs play. After a release, the old one plays on until its last NPC dies. */
  get versions() {
    const versions = new Set(this.#arena.npcs.flatMap((npc) => this.#versions.get(npc) ?? []));
    return [...versions].sort((one, other) => one - other);
  }

  /** Call this after each of the arena's steps. By default it waits for every decision. */
  async think(timeoutMs = Infinity) {
    const [arena, group] = [this.#arena, this.#group];
    for (const npc of arena.ended.filter(this.#isServed)) {
      group.finish(npc.id, npc.takeReward(), { finalObservation: npc.caught ? undefined : arena.observe(npc) });
      this.#waiting.delete(npc.id);
    }
    for (const npc of arena.thinking.filter(this.#isServed)) {
      const observation = arena.observe(npc);
      group.submit(npc.id, observation, npc.takeReward(), { action: this.teacher?.(observation) });
      if (!this.#waiting.has(npc.id)) this.#waiting.set(npc.id, { npc, since: arena.frame });
    }

    for (const [id, { action, version }] of await group.poll(timeoutMs)) {
      const asked = this.#waiting.get(id);
      this.#waiting.delete(id);
      this.decisions += 1;
      // The second decision of an NPC that fell behind may come after the first has cleared its wait.
      const npc = asked?.npc ?? arena.npcs.find((each) => each.id === id);
      if (!npc) continue;
      npc.act(/** @type {number[]} */ (action));
      this.#versions.set(npc, version);
      if (asked && arena.frame - asked.since <= 1) this.onTime += 1;
    }
    this.errors = [];
    for (const [id, error] of group.errors) {
      // The file that played this life is gone. At its next turn, the NPC starts an episode with the current one.
      if (error.reason === "VERSION_GONE") group.finish(id);
      else this.errors.push(error);
    }
    for (const { since } of this.#waiting.values()) {
      if ((arena.frame - since) % FRAMES_PER_DECISION === 1) this.missed += 1;
    }
  }
}
