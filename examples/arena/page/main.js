// The page's game loop. Its decisions come from a server, or from the policy file beside the page.

import { PlaycallError } from "playcall";

import { Arena, FRAMES_PER_SECOND } from "../rules.js";
import { ServedNpcs } from "../served.js";
import { Figures, showProblem, showSwitch } from "./panels.js";
import { explain } from "./problems.js";
import { addressWith, chosenSource, start } from "./source.js";
import { View } from "./view.js";

/** @import { Source } from "./source.js" */

const FRAME_MS = 1000 / FRAMES_PER_SECOND;
const POLL_MS = 4;
const RETRY_MS = 1000;
// One agent's error is no reason to cover the arena for long.
const ERROR_SHOWN_MS = 1000;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const arena = new Arena({ seed: Date.now() });
const view = new View(canvas);
const figures = new Figures();
let playing = new AbortController();

/** @param {PointerEvent} event */
function scare(event) {
  arena.scarecrow = event.buttons ? { ...view.locate(event), heading: 0, speed: 0 } : undefined;
}
canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = scare;
canvas.onpointerleave = () => (arena.scarecrow = undefined);
onresize = () => view.draw(arena, 0);

/** The same NPCs go on from where they are, with decisions from the source that the page's address now names. */
function restart() {
  playing.abort();
  playing = new AbortController();
  const source = chosenSource();
  showSwitch(source.place, (place) => {
    history.replaceState(null, "", addressWith({ run: place }));
    restart();
  });
  figures.reset(source.place === "browser" ? source.file : source.policy);
  showProblem(source.place === "browser" ? { title: "Loading the policy…", isWait: true } : undefined);
  void run(source, playing.signal);
}

/** @param {Source} source @param {AbortSignal} signal */
async function run(source, signal) {
  while (!signal.aborted) {
    let client;
    try {
      client = await start(source);
    } catch (error) {
      if (!(error instanceof PlaycallError)) throw error;
      if (!signal.aborted) showProblem(explain(error, source));
      // A server may yet be started, but a missing file stays missing.
      if (source.place === "browser") return;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    await play(client, source, signal).finally(() => client.close(RETRY_MS));
  }
}

/** @param {import("playcall").Client} client @param {Source} source @param {AbortSignal} signal */
async function play(client, source, signal) {
  /** @type {import("playcall").AgentGroup<number>} */
  const group = client.group(source.policy);
  const npcs = new ServedNpcs(arena, group);
  let stepTime = performance.now();
  let errorTime = -Infinity;
  /** @type {import("playcall").Policy[] | undefined} */
  let served;
  for (let now = await nextFrame(); !signal.aborted; now = await nextFrame()) {
    const [replica] = client.replicas;
    if (!client.replicas.some(({ connected }) => connected)) {
      showProblem(explain(replica.error, source, { wasConnected: true }));
      figures.pause();
      errorTime = -Infinity;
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
    if (signal.aborted) return;
    figures.update(npcs, now);
    const [error] = npcs.errors;
    if (now - errorTime < ERROR_SHOWN_MS) continue;
    showProblem(error && explain(error, source, { served }));
    if (!error) continue;
    errorTime = now;
    // The advice lists the server's policies. If it cannot, the next frames will say why.
    client.policies().then(
      (policies) => {
        served = policies;
        if (!signal.aborted) showProblem(explain(error, source, { served }));
      },
      () => {},
    );
  }
}

/** @returns {Promise<number>} */
function nextFrame() {
  return new Promise(requestAnimationFrame);
}

view.draw(arena, 0);
restart();
