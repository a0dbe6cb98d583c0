// Plays the scripted NPC for clone.py: node demonstrate.js SECONDS
// It writes whole lives to stdout, one row of 32-bit floats for each step: observation, action, and 1 if it is the last.

import { Arena, FRAMES_PER_SECOND } from "./rules.js";
import { scripted } from "./scripted.js";

// Not the seed that score.js plays.
const arena = new Arena({ seed: 1000 });
/** @type {number[][]} */
const lives = arena.npcs.map(() => []);
while (arena.frame < Number(process.argv[2]) * FRAMES_PER_SECOND) {
  for (const npc of arena.thinking) {
    const observation = arena.observe(npc);
    const action = scripted(observation);
    npc.act(action);
    lives[npc.slot].push(...observation, ...action, 0);
  }
  arena.step();
  for (const { slot } of arena.ended) {
    const rows = Float32Array.from(lives[slot]).fill(1, -1);
    process.stdout.write(new Uint8Array(rows.buffer));
    lives[slot] = [];
  }
}
