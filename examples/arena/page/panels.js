// The figures, and what is wrong when the NPCs get no decisions.

/** @import { PlaycallError } from "playcall" */
/** @import { ServedNpcs } from "../served.js" */
/** @typedef {{ title: string, advice: string, command?: string, cause?: string }} Problem */

const SAMPLE_MS = 250;
const SAMPLES = 12;

/** @param {string} selector */
const element = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** Text that is set again would be read out again, and lose the reader's selection. @param {string} selector */
function setText(selector, text = "") {
  if (element(selector).textContent !== text) element(selector).textContent = text;
}

/** Shows the figures of the last few seconds. */
export class Figures {
  /** @type {{ time: number, decisions: number, onTime: number, missed: number }[]} */
  #samples = [];

  /** @param {string} policy */
  constructor(policy) {
    setText("#policy", policy);
  }

  /** @param {ServedNpcs} npcs @param {number} time */
  update({ decisions, onTime, missed, version }, time) {
    if (time - (this.#samples.at(-1)?.time ?? -Infinity) < SAMPLE_MS) return;
    this.#samples = [...this.#samples.slice(-SAMPLES), { time, decisions, onTime, missed }];
    const [first] = this.#samples;
    const turns = onTime - first.onTime + missed - first.missed;
    const rate = (1000 * (decisions - first.decisions)) / (time - first.time || 1);
    setText("#version", `${version ?? "–"}`);
    setText("#rate", Math.round(rate).toLocaleString("en"));
    setText("#missed", turns ? `${((100 * (missed - first.missed)) / turns).toFixed(1)}%` : "–");
  }

  clear() {
    this.#samples = [];
    setText("#rate", "0");
    setText("#missed", "–");
  }
}

/** @param {Problem | undefined} problem */
export function showProblem(problem) {
  element("#problem").hidden = !problem;
  setText("#problem h2", problem?.title);
  setText("#problem .advice", problem?.advice);
  setText("#problem .command", problem?.command);
  setText("#problem .cause", problem?.cause);
}

/**
 * @param {PlaycallError | undefined} error
 * @param {{ server: string, policy: string, wasPlaying: boolean }} context
 * @returns {Problem}
 */
export function explain(error, { server, policy, wasPlaying }) {
  const cause = error?.message;
  const allowThisPage = `--allow-origin ${location.origin}`;
  switch (error?.reason) {
    case "PERMISSION_DENIED":
      return {
        title: "The server refuses this page",
        advice: "It takes only the origins that it was started with. Restart it with this flag:",
        command: allowThisPage,
        cause,
      };
    case "UNAUTHENTICATED":
      return {
        title: "The server wants a token",
        advice: "This page has none. Use a server without --token-file.",
        cause,
      };
    case "UNKNOWN_POLICY":
      return {
        title: `The server has no policy “${policy}”`,
        advice: "Give it examples/arena/arena.onnx, or name another policy with ?policy= in this page's address.",
        cause,
      };
    case undefined:
    case "UNAVAILABLE":
    case "DRAINING": {
      // Only a plain host and port may reach a command that someone will paste: the address comes from a link.
      const listen = /^ws:\/\/([\w.-]+:\d+)\/?$/.exec(server)?.[1] ?? "HOST:PORT";
      return {
        title: wasPlaying ? "The server has gone away" : `No server answers at ${server}`,
        advice: wasPlaying
          ? "The arena is paused, and will go on from this moment when the server is back. To start it again:"
          : "The arena will start as soon as one does. Run make arena, or:",
        command: `playcall-server examples/arena/arena.onnx --websocket-listen ${listen} ${allowThisPage}`,
        cause,
      };
    }
    default:
      return {
        title: "The NPCs get no decisions",
        advice: "Check the ?server= and ?policy= in this page's address.",
        cause,
      };
  }
}
