// 192 NPCs at 60 Hz, as tests/languages/README.md describes: node game.mjs POLICY FRAMES POLL_MS ADDRESS...

import { setTimeout as sleep } from "node:timers/promises";

import { connect } from "../../clients/node/dist/index.js";

const NPCS = 192;
const FRAME_MS = 1000 / 60;

const [policy, frames, pollMs, ...addresses] = process.argv.slice(2);
const npcs = Array.from({ length: NPCS }, (_, index) => ({
  key: index,
  lastFrame: index + 60,
  waitingSince: undefined,
  observation: Float32Array.from({ length: 32 }, (_, element) => Math.sin(index + element)),
}));

function think(npc, frame) {
  if (frame >= npc.lastFrame) {
    group.finish(npc.key, 1);
    npc.key += NPCS;
    npc.lastFrame = frame + 120 + (npc.key % 180);
    npc.waitingSince = undefined;
  }
  if (npc.waitingSince === undefined) {
    group.submit(npc.key, npc.observation, 0.1);
    npc.waitingSince = frame;
  }
}

const client = await connect(addresses);
const group = client.group(policy, { sample: true, seed: 0 });
console.log("ready");

const report = { on_time: [], errors: [], client_ms: [], poll_ms: [] };
const start = performance.now();
for (let frame = 0; frame < Number(frames); frame++) {
  await sleep(Math.max(0, start + frame * FRAME_MS - performance.now()));
  const frameStart = performance.now();
  for (let index = frame % 3; index < NPCS; index += 3) think(npcs[index], frame);
  const pollStart = performance.now();
  const decisions = await group.poll(Number(pollMs));
  const end = performance.now();

  let onTime = 0;
  for (const key of decisions.keys()) onTime += frame - npcs[key % NPCS].waitingSince <= 1;
  for (const key of [...decisions.keys(), ...group.errors.keys()]) npcs[key % NPCS].waitingSince = undefined;
  report.on_time.push(onTime);
  report.errors.push(group.errors.size);
  report.client_ms.push(end - frameStart);
  report.poll_ms.push(end - pollStart);
}
await client.close();
console.log(JSON.stringify(report));
