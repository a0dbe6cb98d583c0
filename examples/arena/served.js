// Lets a served policy play some of an arena's NPCs. The page and Node both use this.

import { FRAMES_PER_DECISION } from "./rules.js";

/** @import { AgentGroup } from "playcall" */
/** @import { Arena, Npc } from "./rules.js" */

export class ServedNpcs {
  /** Decisions that have arrived. */
  decisions = 0;
  /** Turns to think whose decision came by the next frame's poll, and turns whose decision did not. */
  onTime = 0;
  missed = 0;
  /** The policy's version in the latest decision. @type {number | undefined} */
  version;
  #arena;
  #group;
  #isServed;
  /** The NPCs that await a decision, by id. @type {Map<number, { npc: Npc, since: number }>} */
  #waiting = new Map();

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

  /** Call this after each of the arena's steps. By default it waits for every decision. */
  async think(timeoutMs = Infinity) {
    const [arena, group] = [this.#arena, this.#group];
    for (const npc of arena.ended.filter(this.#isServed)) {
      group.finish(npc.id, npc.takeReward(), { finalObservation: npc.caught ? undefined : arena.observe(npc) });
      this.#waiting.delete(npc.id);
    }
    for (const npc of arena.thinking.filter(this.#isServed)) {
      group.submit(npc.id, arena.observe(npc), npc.takeReward());
      if (!this.#waiting.has(npc.id)) this.#waiting.set(npc.id, { npc, since: arena.frame });
    }

    for (const [id, { action, version }] of await group.poll(timeoutMs)) {
      const asked = this.#waiting.get(id);
      this.#waiting.delete(id);
      this.decisions += 1;
      this.version = version;
      // The second decision of an NPC that fell behind may come after the first has cleared its wait.
      const npc = asked?.npc ?? arena.npcs.find((each) => each.id === id);
      npc?.act(/** @type {number[]} */ (action));
      if (asked && arena.frame - asked.since <= 1) this.onTime += 1;
    }
    for (const { since } of this.#waiting.values()) {
      if ((arena.frame - since) % FRAMES_PER_DECISION === 1) this.missed += 1;
    }
  }
}
