// Plays arenas for a trainer, as fast as it answers, until training has finished:
// node train.js [--seed N] [--show STEPS] [ADDRESS]
// The policy plays half of every tribe, and the script the rest. With --show, the script first plays that many steps for
// the policy's half too, as demonstrations.

import { parseArgs } from "node:util";

import { connect, PlaycallError } from "../../clients/node/dist/index.js";
import { Arena } from "./rules.js";
import { scripted } from "./scripted.js";
import { ServedNpcs } from "./served.js";

// Together they fill a batch that is worth a run of the network.
const ARENAS = 16;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string", default: "0" }, show: { type: "string", default: "0" } },
});
const [seed, shownSteps] = [Number(options.seed), Number(options.show)];
if (![seed, shownSteps].every((number) => Number.isInteger(number) && number >= 0)) {
  console.error("--seed and --show take whole numbers");
  process.exit(1);
}

/** @param {import("./rules.js").Npc} npc */
const isLearner = (npc) => npc.slot % 2 === 0;

/** @param {import("playcall").AgentGroup<number>} group @param {number} seed */
async function play(group, seed) {
  const arena = new Arena({ seed });
  const npcs = new ServedNpcs(arena, group, isLearner);
  for (;;) {
    arena.step();
    for (const npc of arena.thinking) if (!isLearner(npc)) npc.act(scripted(arena.observe(npc)));
    npcs.teacher = npcs.decisions < shownSteps / ARENAS ? scripted : undefined;
    await npcs.think();
    for (const error of npcs.errors) throw error;
  }
}

// Seeds under 1000 are left for score.js.
const firstSeed = 1000 + ARENAS * seed;
/** @type {import("playcall").Client | undefined} */
let client;
try {
  const connected = (client = await connect(positionals[0]));
  await Promise.all(Array.from({ length: ARENAS }, (_, index) => play(connected.group("arena"), firstSeed + index)));
} catch (error) {
  if (!(error instanceof PlaycallError)) throw error;
  console.error(error.message);
  process.exitCode = Number(!error.message.includes("training has finished"));
} finally {
  await client?.close();
}
