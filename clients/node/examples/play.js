// Plays CartPole with the bundled policy, and prints each episode's return: node examples/play.js [HOST:PORT]...

import { Agents, PlaycallError } from "playcall";

import { CartPole } from "./cartpole.js";

const GAMES = 8;
const EPISODES = 16;

/**
 * This policy sees no velocities, and has to remember its way to them.
 * @param {CartPole} game
 */
const observe = (game) => [game.position, 0, game.angle, 0];

/** @param {Agents} agents */
async function play(agents) {
  const games = Array.from({ length: GAMES }, () => new CartPole());
  /** @type {import("playcall").Turn[]} */
  let turns = games.map((game) => ({ observation: observe(game) }));
  let episodes = 0;
  while (episodes < EPISODES) {
    const decisions = await agents.step(turns);
    turns = games.map((game, row) => {
      game.push(decisions[row].action === 1);
      if (!game.fallen && !game.outOfTime) return { observation: observe(game), reward: 1 };

      console.log(`episode ${++episodes}: return ${game.steps}`);
      games[row] = new CartPole();
      const finalObservation = game.fallen ? undefined : observe(game);
      return { observation: observe(games[row]), reward: 1, episodeStart: true, finalObservation };
    });
  }
  await agents.close(turns.map((turn) => ({ ...turn, episodeEnd: turn.episodeStart })));
}

try {
  const addresses = process.argv.length > 2 ? process.argv.slice(2) : undefined;
  await play(await Agents.open("cartpole-memory", { addresses, count: GAMES }));
} catch (error) {
  if (!(error instanceof PlaycallError)) throw error;
  console.error(error.message);
  process.exit(1);
}
