// Plays CartPole while a trainer learns from the server's recordings: node examples/learn.js [HOST:PORT]...
// It ends once the recent episodes are good. docs/recorded-play.md has the other two commands.

import { setTimeout as pause } from "node:timers/promises";

import { Agents, PlaycallError } from "playcall";

import { CartPole } from "./cartpole.js";

const GAMES = 16;
const FRAME_MS = 8;
const RECENT = 32;
const GOAL = 480;

/** @param {CartPole} game */
const observe = (game) => [game.position, game.velocity, game.angle, game.spin];

/** @param {Agents} agents */
async function play(agents) {
  const games = Array.from({ length: GAMES }, () => new CartPole());
  /** @type {import("playcall").Turn[]} */
  let turns = games.map((game) => ({ observation: observe(game) }));
  const recent = Array(RECENT).fill(0);
  const mean = () => recent.reduce((sum, steps) => sum + steps) / RECENT;
  let newest = 1;
  while (mean() < GOAL) {
    const [decisions] = await Promise.all([agents.step(turns), pause(FRAME_MS)]);
    turns = games.map((game, row) => {
      const { action, version } = decisions[row];
      if (version > newest) console.log(`version ${(newest = version)} takes over at a mean return of ${mean()}`);
      game.push(action === 1);
      if (!game.fallen && !game.outOfTime) return { observation: observe(game), reward: 1 };

      recent.shift();
      recent.push(game.steps);
      games[row] = new CartPole();
      const finalObservation = game.fallen ? undefined : observe(game);
      return { observation: observe(games[row]), reward: 1, episodeStart: true, finalObservation };
    });
  }
  console.log(`mean return ${mean()} over the last ${RECENT} episodes`);
  await agents.close(turns.map((turn) => ({ ...turn, episodeEnd: turn.episodeStart })));
}

try {
  const addresses = process.argv.length > 2 ? process.argv.slice(2) : undefined;
  // Sampling is what lets the games try something new.
  await play(await Agents.open("cartpole-remote", { addresses, count: GAMES, sample: true }));
} catch (error) {
  if (!(error instanceof PlaycallError)) throw error;
  console.error(error.message);
  process.exit(1);
}
