// Times a policy that runs inside Node, and prints the median microseconds of one decision as a line of JSON:
// node decide.mjs POLICY.onnx SECONDS
// `group_us` is one sampling agent's submit and poll, and `batch_us` is each agent's share when 64 step together.

import { load } from "../../clients/node/dist/local/index.js";

const BATCH = 64;

const [file, seconds] = process.argv.slice(2);
const client = await load({ timed: file });
const [{ shape }] = (await client.describe("timed")).observations;
const observation = Float32Array.from({ length: shape.reduce((size, length) => size * length, 1) }, (_, at) =>
  Math.sin(at),
);

async function medianMicroseconds(agents) {
  const group = client.group("timed", { sample: true, seed: 0 });
  const times = [];
  for (const end = performance.now() + 1000 * Number(seconds); performance.now() < end;) {
    const start = performance.now();
    for (let key = 0; key < agents; key++) group.submit(key, observation);
    await group.poll();
    times.push((1000 * (performance.now() - start)) / agents);
    for (const error of group.errors.values()) throw error;
  }
  await group.close();
  // The first half is left to the compiler's warm-up.
  const steady = times.slice(times.length >> 1).sort((one, other) => one - other);
  return steady[steady.length >> 1];
}

console.log(JSON.stringify({ group_us: await medianMicroseconds(1), batch_us: await medianMicroseconds(BATCH) }));
await client.close();
