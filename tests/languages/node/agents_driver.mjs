// Lets a test work the Node client's Agents. ../agents_driver.py describes the lines that go in and out.

import { createInterface } from "node:readline";

import { Agents, PlaycallError } from "../../../clients/node/dist/index.js";

const revive = (_, value) => (value?.bytes ? Uint8Array.from(value.bytes) : (value ?? undefined));

let agents;
const commands = {
  open: async (policy, options) => {
    agents = await Agents.open(policy, { ...options, seed: BigInt(options.seed) });
  },
  step: (turns, outputs) => agents.step(turns, outputs),
  close: (endings) => agents.close(endings),
};

for await (const line of createInterface(process.stdin)) {
  const [command, ...args] = JSON.parse(line, revive);
  try {
    console.log(JSON.stringify((await commands[command](...args)) ?? []));
  } catch (error) {
    if (!(error instanceof PlaycallError)) throw error;
    console.log(JSON.stringify({ reason: error.reason, message: error.message, rows: error.rows }));
  }
}
await agents?.close();
