// Plays CartPole against a trainer or a server alike, until training has finished or the episodes have been played:
// node examples/poles.js [--policy NAME] [--episodes N] [--hide-velocities] [ADDRESS]

import { parseArgs } from "node:util";

import { connect, PlaycallError } from "playcall";

import { CartPole } from "./cartpole.js";

const GAMES = 16;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    policy: { type: "string", default: "cartpole-listen" },
    episodes: { type: "string", default: "Infinity" },
    "hide-velocities": { type: "boolean", default: false },
  },
});
const shown = Number(!options["hide-velocities"]);

/** @param {CartPole} game */
const observe = (game) => [game.position, shown * game.velocity, game.angle, shown * game.spin];

/** @param {import("playcall").AgentGroup<number>} group @param {number} episodes */
async function play(group, episodes) {
  /** @type {CartPole[]} */
  const games = [];
  const returns = [];
  let begun = 0;
  /** @param {number} key */
  const begin = (key) => begun++ < episodes && group.submit(key, observe((games[key] = new CartPole())));
  for (let key = 0; key < GAMES; key++) begin(key);
  while (returns.length < episodes) {
    for (const [key, { action }] of await group.poll(1000)) {
      const game = games[key];
      game.push(action === 1);
      if (!game.fallen && !game.outOfTime) {
        group.submit(key, observe(game), 1);
        continue;
      }
      group.finish(key, 1, { finalObservation: game.fallen ? undefined : observe(game) });
      returns.push(game.steps);
      begin(key);
    }
    for (const error of group.errors.values()) throw error;
  }
  console.log(`mean return ${returns.reduce((sum, steps) => sum + steps) / episodes} over ${episodes} episodes`);
}

const client = await connect(positionals[0]);
try {
  await play(client.group(options.policy), Number(options.episodes));
} catch (error) {
  if (!(error instanceof PlaycallError)) throw error;
  console.error(error.message);
  process.exitCode = Number(!error.message.includes("training has finished"));
} finally {
  await client.close();
}
