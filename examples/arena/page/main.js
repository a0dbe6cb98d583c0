// The game loop. ?server= and ?policy= in the page's address say where the decisions come from.

import { connect, PlaycallError } from "playcall";

import { Arena, FRAMES_PER_SECOND } from "../rules.js";
import { ServedNpcs } from "../served.js";
import { explain, Figures, showProblem } from "./panels.js";
import { View } from "./view.js";

const FRAME_MS = 1000 / FRAMES_PER_SECOND;
const POLL_MS = 4;
const RETRY_MS = 1000;
// One agent's error is no reason to cover the arena for long.
const ERROR_SHOWN_MS = 1000;

const query = new URLSearchParams(location.search);
const server = query.get("server") ?? "ws://127.0.0.1:50052";
const policy = query.get("policy") ?? "arena";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const arena = new Arena({ seed: Date.now() });
const view = new View(canvas);
const figures = new Figures(policy);

/** @param {PointerEvent} event */
function scare(event) {
  arena.scarecrow = event.buttons ? { ...view.locate(event), heading: 0, speed: 0 } : undefined;
}
canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = scare;
canvas.onpointerleave = () => (arena.scarecrow = undefined);
onresize = () => view.draw(arena, 0);

async function connectWhenPossible() {
  for (;;) {
    try {
      return await connect(server);
    } catch (error) {
      if (!(error instanceof PlaycallError)) throw error;
      showProblem(explain(error, { server, policy, wasPlaying: false }));
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** @param {import("playcall").Client} client */
async function play(client) {
  /** @type {import("playcall").AgentGroup<number>} */
  const group = client.group(policy);
  const npcs = new ServedNpcs(arena, group);
  let stepTime = performance.now();
  let errorTime = -Infinity;
  for (;;) {
    /** @type {number} */
    const now = await new Promise(requestAnimationFrame);
    if (!client.replicas.some((replica) => replica.connected)) {
      showProblem(explain(client.replicas[0].error, { server, policy, wasPlaying: true }));
      figures.clear();
      continue;
    }

    // A display that is slower than the arena slows it down: steps in a burst would leave no time for decisions.
    const stepIsDue = now - stepTime > 0.75 * FRAME_MS;
    if (stepIsDue) {
      stepTime = Math.max(stepTime + FRAME_MS, now - FRAME_MS);
      arena.step();
      view.follow(arena);
    }
    view.draw(arena, (now - stepTime) / 1000);
    if (!stepIsDue) continue;

    await npcs.think(POLL_MS);
    figures.update(npcs, now);
    const [error] = group.errors.values();
    if (error) errorTime = now;
    if (error || now - errorTime > ERROR_SHOWN_MS) {
      showProblem(error && explain(error, { server, policy, wasPlaying: true }));
    }
  }
}

view.draw(arena, 0);
await play(await connectWhenPossible());
