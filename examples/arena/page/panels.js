// The switch, the figures, and the panel that says what is wrong.

/** @import { ServedNpcs } from "../served.js" */
/** @import { Problem } from "./problems.js" */
/** @import { Place } from "./source.js" */

const SAMPLE_MS = 250;
const SAMPLES = 12;
// A gap between frames that is this long is a pause, such as that of a laptop that slept.
const PAUSE_MS = 1000;

/** @param {string} selector */
const element = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** Text that is set again would be read out again, and lose the reader's selection. @param {string} selector */
function setText(selector, text = "") {
  if (element(selector).textContent !== text) element(selector).textContent = text;
}

/** @param {Place} place @param {(place: Place) => void} onChange */
export function showSwitch(place, onChange) {
  for (const input of element("#switch").querySelectorAll("input")) {
    input.checked = input.value === place;
    input.onchange = () => onChange(/** @type {Place} */ (input.value));
  }
}

/** Shows the figures of the last few seconds of play. */
export class Figures {
  /** @type {{ time: number, decisions: number, onTime: number, missed: number }[]} */
  #samples = [];
  #lastFrameTime = -Infinity;

  constructor() {
    // A hidden tab gets no frames, and that time must not count against the rate.
    document.addEventListener("visibilitychange", () => (this.#samples = []));
  }

  /** @param {string} policy */
  reset(policy) {
    this.#samples = [];
    setText("#policy", policy);
    for (const figure of ["#version", "#rate", "#missed"]) setText(figure, "–");
  }

  /** @param {ServedNpcs} npcs @param {number} time */
  update(npcs, time) {
    if (time - this.#lastFrameTime > PAUSE_MS) this.#samples = [];
    this.#lastFrameTime = time;
    if (time - (this.#samples.at(-1)?.time ?? -Infinity) < SAMPLE_MS) return;
    const { decisions, onTime, missed } = npcs;
    this.#samples = [...this.#samples.slice(-SAMPLES), { time, decisions, onTime, missed }];
    setText("#version", npcs.versions.join(" + ") || "–");
    if (this.#samples.length < 2) return;
    const [first] = this.#samples;
    const turns = onTime - first.onTime + missed - first.missed;
    setText("#rate", Math.round((1000 * (decisions - first.decisions)) / (time - first.time)).toLocaleString("en"));
    setText("#missed", turns ? `${((100 * (missed - first.missed)) / turns).toFixed(1)}%` : "–");
  }

  pause() {
    this.#samples = [];
    setText("#rate", "0");
    setText("#missed", "–");
  }
}

/** @param {Problem | undefined} problem */
export function showProblem(problem) {
  element("#problem").hidden = !problem;
  element("#problem").classList.toggle("wait", Boolean(problem?.isWait));
  setText("#problem h2", problem?.title);
  setText("#problem .advice", problem?.advice);
  setText("#problem .command", problem?.command);
  setText("#problem .details", problem?.details);

  const nav = element("#problem nav");
  const links = (problem?.links ?? []).map(({ text, href }) =>
    Object.assign(document.createElement("a"), { text, href }),
  );
  // A link that is replaced between a press and its release gets no click.
  const isShown = links.length === nav.children.length && links.every((link, at) => link.isEqualNode(nav.children[at]));
  if (!isShown) nav.replaceChildren(...links);
}
