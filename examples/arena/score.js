// Scores players against the scripted NPC: node score.js [--seconds N] [--server ADDRESS] PLAYER...
// A player is "random", "scripted" or a served policy's name. It plays half of every tribe, and the script the rest.

import { parseArgs } from "node:util";

import { connect, PlaycallError } from "../../clients/node/dist/index.js";
import { Arena, FRAMES_PER_SECOND, seededRandom, STEERING } from "./rules.js";
import { scripted } from "./scripted.js";
import { ServedNpcs } from "./served.js";

/** @import { Npc } from "./rules.js" */

const { values: options, positionals: players } = parseArgs({
  allowPositionals: true,
  options: {
    server: { type: "string", default: "ws://127.0.0.1:50052" },
    seconds: { type: "string", default: "120" },
    seed: { type: "string", default: "0" },
  },
});
const [seconds, seed] = [Number(options.seconds), Number(options.seed)];

const random = seededRandom(seed + 1);
/** @type {Map<string, (observation: Float32Array) => number[]>} */
const LOCAL_PLAYERS = new Map([
  ["scripted", scripted],
  ["random", () => [Math.floor(random() * STEERING.length), Math.floor(random() * 2)]],
]);

/** @param {Npc} npc */
const isContender = (npc) => npc.slot % 2 === 0;

/**
 * Gives every life of a contender. Those still under way count as they stand, since they are the longest and the best.
 * @param {Arena} arena
 * @param {() => unknown} think Lets the contenders decide.
 */
async function play(arena, think) {
  const lives = [];
  while (arena.frame < seconds * FRAMES_PER_SECOND) {
    arena.step();
    lives.push(...arena.ended.filter(isContender));
    for (const npc of arena.thinking) if (!isContender(npc)) npc.act(scripted(arena.observe(npc)));
    await think();
  }
  return [...lives, ...arena.npcs.filter(isContender)];
}

/** @param {string} player */
async function livesOf(player) {
  const arena = new Arena({ seed });
  const decide = LOCAL_PLAYERS.get(player);
  if (decide) {
    return play(arena, () => arena.thinking.filter(isContender).forEach((npc) => npc.act(decide(arena.observe(npc)))));
  }
  const client = await connect(options.server);
  try {
    /** @type {import("playcall").AgentGroup<number>} */
    const group = client.group(player, { seed });
    const npcs = new ServedNpcs(arena, group, isContender);
    return await play(arena, async () => {
      await npcs.think();
      for (const error of npcs.errors) throw error;
    });
  } finally {
    await client.close();
  }
}

/** @param {string} player @param {Npc[]} lives */
function report(player, lives) {
  /** @param {(npc: Npc) => number} measure */
  const mean = (measure) => lives.reduce((sum, npc) => sum + measure(npc), 0) / lives.length;
  const score = mean((npc) => npc.return);
  const error = Math.sqrt(mean((npc) => (npc.return - score) ** 2) / lives.length);
  const [catches, age] = [mean((npc) => npc.catches), mean((npc) => npc.age / FRAMES_PER_SECOND)];
  const details = `${catches.toFixed(2)} catches and ${age.toFixed(1)} s a life, over ${lives.length} lives`;
  console.log(`${player}: mean return ${score.toFixed(2)} ± ${error.toFixed(2)}; ${details}`);
}

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exit(1);
}

if (!(seconds > 0) || !Number.isInteger(seed)) fail("--seconds must be above 0, and --seed a whole number");
try {
  for (const player of players.length ? players : ["random", "scripted", "arena"])
    report(player, await livesOf(player));
} catch (error) {
  if (!(error instanceof PlaycallError)) throw error;
  fail(error.message);
}
