// Draws an arena on a canvas.

import { FRAMES_PER_SECOND, HEIGHT, SPEED, WIDTH } from "../rules.js";

/** @import { Arena, Body, Npc } from "../rules.js" */

const TRIBE_NAMES = ["ember", "moss", "tide"];
const TRAIL_POINTS = 14;
const BIRTH_FRAMES = 24;
const BURST_FRAMES = 36;
const SPARKS = 9;
const GLOW_PIXELS = 64;

export class View {
  #canvas;
  #context;
  #colours;
  #glows;
  /** Where each NPC has been, newest first. @type {WeakMap<Npc, { x: number, y: number }[]>} */
  #trails = new WeakMap();
  /** @type {{ npc: Npc, frame: number }[]} */
  #bursts = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#colours = TRIBE_NAMES.map((name) => getComputedStyle(canvas).getPropertyValue(`--${name}`).trim());
    this.#glows = this.#colours.map(glow);
  }

  /** Call this after each of the arena's steps. @param {Arena} arena */
  follow({ npcs, ended, frame }) {
    this.#bursts = this.#bursts.filter((burst) => frame - burst.frame < BURST_FRAMES);
    this.#bursts.push(...ended.map((npc) => ({ npc, frame })));
    if (frame % 2) return;
    for (const npc of npcs) {
      this.#trails.set(npc, [{ x: npc.x, y: npc.y }, ...(this.#trails.get(npc) ?? []).slice(0, TRAIL_POINTS - 1)]);
    }
  }

  /** Where a point of the page is in the arena. @param {MouseEvent} event */
  locate({ clientX, clientY }) {
    const point = new DOMPoint(clientX * devicePixelRatio, clientY * devicePixelRatio);
    const { x, y } = this.#camera().inverse().transformPoint(point);
    return { x, y };
  }

  /**
   * @param {Arena} arena
   * @param {number} seconds How long ago its last step was due, so that a faster display still shows smooth motion.
   * It is negative for a step that was taken early.
   */
  draw(arena, seconds) {
    const [canvas, context] = [this.#canvas, this.#context];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.reset();
    context.setTransform(this.#camera());
    context.globalCompositeOperation = "lighter";
    for (const { npc, frame } of this.#bursts) {
      const progress = (arena.frame + seconds * FRAMES_PER_SECOND - frame) / BURST_FRAMES;
      this.#drawBurst(npc, Math.min(1, Math.max(0, progress)));
    }
    for (const npc of arena.npcs) this.#drawNpc(npc, seconds);
    if (arena.scarecrow) this.#drawScarecrow(arena.scarecrow, arena.frame);
  }

  /** The arena fills the canvas. Its edges wrap round, so cropping them hides no wall. */
  #camera() {
    const { width, height } = this.#canvas;
    const scale = Math.max(width / WIDTH, height / HEIGHT);
    return new DOMMatrix([scale, 0, 0, scale, (width - WIDTH * scale) / 2, (height - HEIGHT * scale) / 2]);
  }

  /** @param {Npc} npc @param {number} seconds */
  #drawNpc(npc, seconds) {
    const context = this.#context;
    const x = npc.x + Math.cos(npc.heading) * npc.speed * seconds;
    const y = npc.y + Math.sin(npc.heading) * npc.speed * seconds;
    const grown = Math.min(1, (npc.age + 4) / BIRTH_FRAMES);
    // A hunter grows with its catches, in the picture only.
    const size = grown * (5 + Math.min(npc.catches, 5) * 0.9);
    const effort = (npc.speed - SPEED.cruise) / (SPEED.dash - SPEED.cruise);
    context.fillStyle = context.strokeStyle = this.#colours[npc.tribe];

    context.globalAlpha = 0.3 + 0.3 * effort;
    this.#fillTrail([{ x, y }, ...(this.#trails.get(npc) ?? []).slice(1)], size * 0.6);
    context.globalAlpha = 0.45 + 0.55 * effort;
    context.drawImage(this.#glows[npc.tribe], x - 4 * size, y - 4 * size, 8 * size, 8 * size);
    if (grown < 1) this.#ring(x, y, 26 * (1 - grown), 0.6 * grown);

    context.save();
    context.translate(x, y);
    context.rotate(npc.heading);
    context.scale(size, size);
    context.globalAlpha = 1;
    context.fill(BODY);
    context.fillStyle = "#fff";
    context.globalAlpha = 0.35 + 0.65 * effort;
    context.fill(EYE);
    context.restore();
  }

  /** A ribbon that tapers to nothing. @param {{ x: number, y: number }[]} points @param {number} halfWidth */
  #fillTrail(points, halfWidth) {
    const [left, right] = [/** @type {number[][]} */ ([]), /** @type {number[][]} */ ([])];
    for (let index = 0; index + 1 < points.length; index++) {
      const [{ x, y }, next] = [points[index], points[index + 1]];
      const length = Math.hypot(next.x - x, next.y - y);
      // A long leap is a crossing of the edge.
      if (length > HEIGHT / 2) break;
      const scale = (halfWidth * (1 - index / (points.length - 2 || 1))) / (length || 1);
      left.push([x + (next.y - y) * scale, y - (next.x - x) * scale]);
      right.unshift([x - (next.y - y) * scale, y + (next.x - x) * scale]);
    }
    this.#context.beginPath();
    for (const [x, y] of [...left, ...right]) this.#context.lineTo(x, y);
    this.#context.fill();
  }

  /** Sparks for a catch, and only a fading glow for old age. @param {Npc} npc @param {number} progress */
  #drawBurst({ x, y, tribe, heading, caught }, progress) {
    const context = this.#context;
    const radius = 44 * (1 - (1 - progress) ** 3);
    context.strokeStyle = this.#colours[tribe];
    context.globalAlpha = (1 - progress) ** 2;
    const glowRadius = caught ? 30 + radius : 24;
    context.drawImage(this.#glows[tribe], x - glowRadius, y - glowRadius, 2 * glowRadius, 2 * glowRadius);
    if (!caught) return;
    this.#ring(x, y, radius * 0.7, 0.5 * (1 - progress) ** 2);
    context.globalAlpha = 1 - progress;
    context.beginPath();
    for (let spark = 0; spark < SPARKS; spark++) {
      const angle = heading + (2 * Math.PI * spark) / SPARKS;
      const from = radius * (spark % 2 ? 1 : 0.75);
      const to = from + 10 * (1 - progress);
      context.moveTo(x + from * Math.cos(angle), y + from * Math.sin(angle));
      context.lineTo(x + to * Math.cos(angle), y + to * Math.sin(angle));
    }
    context.stroke();
  }

  /** @param {Body} scarecrow @param {number} frame */
  #drawScarecrow({ x, y }, frame) {
    this.#context.strokeStyle = "#fff";
    for (const offset of [0, 1 / 3, 2 / 3]) {
      const progress = (frame / FRAMES_PER_SECOND + offset) % 1;
      this.#ring(x, y, 70 * progress, 0.8 * (1 - progress));
    }
  }

  /** @param {number} x @param {number} y @param {number} radius @param {number} alpha */
  #ring(x, y, radius, alpha) {
    const context = this.#context;
    context.globalAlpha = alpha;
    context.lineWidth = 1.5;
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();
  }
}

const BODY = new Path2D("M1.7 0 Q0.6 1 -1.2 1.1 Q-0.5 0.4 -0.6 0 Q-0.5 -0.4 -1.2 -1.1 Q0.6 -1 1.7 0");
const EYE = new Path2D("M1.1 0 L0.1 0.38 L-0.2 0 L0.1 -0.38 Z");

/** A soft spot of light, drawn once, since a canvas's own blur is too slow for every frame. @param {string} colour */
function glow(colour) {
  const sprite = new OffscreenCanvas(GLOW_PIXELS, GLOW_PIXELS);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (sprite.getContext("2d"));
  const centre = GLOW_PIXELS / 2;
  const gradient = context.createRadialGradient(centre, centre, 0, centre, centre, centre);
  gradient.addColorStop(0, `${colour}aa`);
  gradient.addColorStop(0.4, `${colour}30`);
  gradient.addColorStop(1, `${colour}00`);
  context.fillStyle = gradient;
  context.fillRect(0, 0, GLOW_PIXELS, GLOW_PIXELS);
  return sprite;
}
