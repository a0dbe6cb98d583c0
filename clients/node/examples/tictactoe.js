// Plays tic-tac-toe for a trainer with `self_play`, until training has finished:
// node examples/tictactoe.js [--policy NAME] [ADDRESS]
// In each game, one side is the policy that is learning, and the other is NAME-opponent, which is one of its past selves.

import { parseArgs } from "node:util";

import { connect, PlaycallError } from "playcall";

const GAMES = 256;
const LINES = ["012", "345", "678", "036", "147", "258", "048", "246"].map((cells) => Array.from(cells, Number));

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { policy: { type: "string", default: "tictactoe-listen" } },
});

class Board {
  /** The side that has taken each cell, if any. @type {(number | undefined)[]} */
  cells = Array(9).fill(undefined);

  /** @param {number} mover The side to move, 0 or 1. */
  constructor(mover) {
    this.mover = mover;
  }

  /** For each cell, whether it is the mover's and whether it is the other side's. */
  observe() {
    return {
      observation: this.cells.flatMap((side) => [side === this.mover, side === 1 - this.mover]),
      action_mask: this.cells.map((side) => side === undefined),
    };
  }

  /** Gives what the move earns, if it ends the game: 1 for a win, and 0 for a draw. @param {number} cell */
  play(cell) {
    const side = (this.cells[cell] = this.mover);
    this.mover = 1 - side;
    if (LINES.some((line) => line.every((each) => this.cells[each] === side))) return 1;
    return this.cells.includes(undefined) ? undefined : 0;
  }
}

/** @param {import("playcall").AgentGroup<number>[]} sides A group for each side. A game's number is its key in both. */
async function play(sides) {
  // Each side moves first in half of the games.
  const boards = Array.from({ length: GAMES }, (_, key) => new Board(key % 2));
  for (;;) {
    boards.forEach((board, key) => sides[board.mover].submit(key, board.observe()));
    const decisions = await Promise.all(sides.map((group) => group.poll()));
    for (const group of sides) for (const error of group.errors.values()) throw error;

    boards.forEach((board, key) => {
      const { mover } = board;
      const reward = board.play(Number(decisions[mover].get(key)?.action));
      if (reward === undefined) return;
      sides[mover].finish(key, reward, { stats: { drawn: reward === 0 } });
      sides[1 - mover].finish(key, -reward, { stats: { drawn: reward === 0 } });
      boards[key] = new Board(key % 2);
    });
  }
}

const client = await connect(positionals[0]);
try {
  await play([client.group(options.policy), client.group(`${options.policy}-opponent`)]);
} catch (error) {
  if (!(error instanceof PlaycallError)) throw error;
  console.error(error.message);
  process.exitCode = Number(!error.message.includes("training has finished"));
} finally {
  await client.close();
}
