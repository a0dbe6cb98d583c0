// Lists the episodes of a report, and draws the chosen one. Whatever comes from a recording is only ever set as text.

/**
 * @typedef {[number, string | null, number | null, number | null, number, string]} Episode
 *   Its number, key, start time, version, steps and return.
 * @typedef {{ name: string, size: number, width: number, values: string, used?: number[] | null }} Numbers
 * @typedef {{ name: string, picture: string, steps: number[], aspect: number }} Picture
 * @typedef {{ input: string, member: string, element: number | null, share: number, box: number[] | null }} Influence
 * @typedef {{ step: number, size: number, inputs: Influence[] }} Fall
 * @typedef {{ title: string, range: [number, number] | null, lines: { name: string, values: string }[] }} Plot
 * @typedef {{ first: number, count: number, plots: Plot[], marks: Record<string, number[]>, falls: Fall[],
 *   observations: (Numbers | Picture)[], actions: Record<string, Numbers[]> }} Timeline
 * @typedef {{ episodes: Episode[], plotted: Record<number, Timeline>, opened: number | null,
 *   drifted: [string, number | null][], other: string | null }} Report
 */

const ROWS = 15;
const PLOT_HEIGHT = 70;
const SVG = "http://www.w3.org/2000/svg";

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");
/** @type {Record<string, string>} */
const MARKS = {
  shown: "Demonstrated",
  policy: "The policy would have acted otherwise",
  other: `${report.other} would have acted otherwise`,
};
const clock = new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium" });
const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
let opened = report.opened;
let rowsShown = ROWS;

/**
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function tag(name, attributes = {}, ...children) {
  const drawn = ["svg", "path", "line", "text"].includes(name);
  const element = drawn ? document.createElementNS(SVG, name) : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

/** @param {string} text @param {() => void} action */
function button(text, action) {
  const element = tag("button", {}, text);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} packed */
const unpack = (packed) => new Float32Array(Uint8Array.from(atob(packed), (byte) => byte.charCodeAt(0)).buffer);
/** @param {number} value */
const figure = (value) =>
  value && Math.abs(Math.log10(Math.abs(value)) - 2) > 7 ? value.toExponential(2) : digits.format(value + 0);
/** @param {number | null} seconds */
const time = (seconds) => (seconds === null ? "" : clock.format(seconds * 1000));

/** A word with a colon or a dash may be part of the time. Any word may be the key, or a whole word of it. */
function matching() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  return report.episodes.filter(([, key, began]) => {
    const name = (key ?? "").toLowerCase();
    /** @param {string} word */
    const inKey = (word) => (/^\d+$/.test(word) ? name.split(/\D+/).includes(word) : name.includes(word));
    return words.every((word) => inKey(word) || (/[:-]/.test(word) && ` ${time(began)}`.includes(` ${word}`)));
  });
}

function drawList() {
  const found = matching();
  const zone = clock.resolvedOptions().timeZone;
  const headings = ["Episode", "Key", `Began, ${zone}`, "Version", "Steps", "Return"];
  const rows = found.slice(0, rowsShown).map(([number, key, began, version, steps, total]) => {
    const link = number in report.plotted ? button(String(number), () => open(number, true)) : String(number);
    const cells = [link, key ?? "", time(began), String(version ?? ""), steps.toLocaleString("en"), total];
    const columns = cells.map((cell, at) => tag("td", { "data-heading": headings[at] ?? "" }, cell));
    return tag("tr", { class: number === opened ? "open" : "" }, ...columns);
  });
  const more = button("Show more", () => {
    rowsShown *= 4;
    drawList();
  });
  const count = `${rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}. `;
  byId("list").replaceChildren(
    tag("table", { class: "blocks" }, tag("tr", {}, ...headings.map((text) => tag("th", {}, text))), ...rows),
    tag("p", {}, ...(found.length ? [count, rows.length < found.length ? more : ""] : ["No episode matches."])),
  );
}

/** @param {Timeline} timeline @param {number} at A step among those that are drawn. */
const across = (timeline, at) => `${(100 * at) / Math.max(timeline.count - 1, 1)}%`;

/** A strip that stretches with the page, with the falls and the cursor over its paths.
 * @param {Timeline} timeline @param {number} height @param {Element[]} paths */
function strip(timeline, height, paths) {
  const viewBox = `0 0 ${Math.max(timeline.count - 1, 1)} ${height}`;
  /** @param {string} kind @param {string} x */
  const upright = (kind, x) => tag("line", { class: kind, x1: x, x2: x, y1: 0, y2: height });
  return tag(
    "svg",
    { height },
    ...[0, height].map((y) => tag("line", { class: "rule", x1: 0, x2: "100%", y1: y, y2: y })),
    tag("svg", { viewBox, preserveAspectRatio: "none" }, ...paths),
    ...timeline.falls.map((fall) => upright("fall", across(timeline, fall.step - timeline.first))),
    upright("cursor", "0"),
  );
}

/** @param {Timeline} timeline @param {Plot} plot */
function drawPlot(timeline, plot) {
  const lines = plot.lines.map((line) => unpack(line.values));
  const finite = lines.flatMap((values) => [...values.filter(Number.isFinite)]);
  const [low, high] = plot.range ?? [Math.min(...finite), Math.max(...finite)];
  /** @param {number} value */
  const y = (value) => (high > low ? (high - value) / (high - low) : 0.5) * PLOT_HEIGHT;
  const paths = lines.map((values, index) => {
    const moves = Array.from(values, (value, at) =>
      Number.isFinite(value) ? `${Number.isFinite(values[at - 1]) ? "L" : "M"}${at} ${y(value).toFixed(1)}` : "",
    );
    return tag("path", { class: `line${index}`, d: moves.join("") });
  });
  const chart = strip(timeline, PLOT_HEIGHT, paths);
  for (const value of new Set(finite.length ? [low, high] : [])) {
    chart.append(tag("text", { x: -6, y: y(value) + 4, "text-anchor": "end" }, figure(Number(value.toPrecision(3)))));
  }
  const legends = lines.map((_, index) => tag("span", { class: `legend line${index}` }));
  /** @param {number} at */
  const show = (at) =>
    legends.forEach((legend, index) => {
      const [name, value] = [plot.lines[index]?.name, lines[index]?.[at] ?? NaN];
      legend.textContent = `${lines.length > 1 ? `${name}: ` : ""}${Number.isFinite(value) ? figure(value) : "none"}`;
    });
  return { nodes: [tag("h3", {}, plot.title, ...legends.flatMap((legend) => [" ", legend])), chart], show };
}

/** @param {Timeline} timeline */
function drawMarks(timeline) {
  return Object.entries(timeline.marks).flatMap(([kind, steps]) => {
    if (!steps.length) return [];
    const ticks = strip(timeline, 12, [tag("path", { class: kind, d: steps.map((at) => `M${at} 0v12`).join("") })]);
    ticks.classList.add("marks");
    return [tag("h3", { class: kind }, `${MARKS[kind]}: ${steps.length} of ${timeline.count} steps`), ticks];
  });
}

/** @param {Numbers} member @param {number} at */
function row(member, at) {
  const values = unpack(member.values).subarray(at * member.width, (at + 1) * member.width);
  return [...values.subarray(0, member.used?.[at])];
}

/** @param {Numbers} member @param {number} at @param {Influence[]} inputs */
function drawNumbers(member, at, inputs) {
  const cells = row(member, at).map((value, element) => {
    const mattered = inputs.some((input) => (input.element ?? element) === element);
    const drifted = report.drifted.some(([name, index]) => name === member.name && index === element);
    const label = tag("span", { class: drifted ? "faint bad" : "faint" }, `[${element}]${drifted ? " drifted" : ""}`);
    return tag("div", { class: mattered ? "mattered" : "" }, label, figure(value));
  });
  const cut = member.width < member.size ? `, the first ${member.width} of ${member.size} numbers` : "";
  return [tag("h3", {}, (member.name || "Observation") + cut), tag("div", { class: "numbers" }, ...cells)];
}

/** @param {Timeline} timeline @param {Picture} member @param {number} at @param {Influence[]} inputs */
function drawPicture(timeline, member, at, inputs) {
  const frame = member.steps.findLastIndex((step) => step <= at);
  const step = member.steps[frame] ?? 0;
  const boxes = inputs.map(({ box }) => {
    const [left, top, width, height] = (box ?? []).map((part) => `${100 * part}%`);
    return tag("div", { style: `left: ${left}; top: ${top}; width: ${width}; height: ${height}` });
  });
  const image = tag("img", { src: member.picture, alt: "The observation", style: `top: ${-100 * frame}%` });
  const earlier = step === at ? "" : `, as it was at step ${timeline.first + step}`;
  const picture = tag("div", { class: "picture", style: `aspect-ratio: ${member.aspect}` }, image, ...boxes);
  return [tag("h3", {}, (member.name || "Observation") + earlier), picture];
}

/** @param {Timeline} timeline @param {number} at */
function drawStep(timeline, at) {
  /** @param {string} whose */
  const action = (whose) =>
    (timeline.actions[whose] ?? [])
      .map((member) => `${member.name && `${member.name} = `}${row(member, at).map(figure).join(", ")}`)
      .join("; ");
  /** @param {string} kind */
  const marked = (kind) => timeline.marks[kind]?.includes(at);
  const sentences = [
    `The action was ${action("recorded")}${marked("shown") ? ", which was demonstrated" : ""}.`,
    marked("policy") ? ` The policy would have taken ${action("policy")}.` : "",
    marked("other") ? ` ${report.other} would have taken ${action("other")}.` : "",
  ];
  const fall = timeline.falls.find((each) => each.step === timeline.first + at);
  const members = timeline.observations.flatMap((member) => {
    const inputs = fall?.inputs.filter((input) => input.member === member.name) ?? [];
    return "picture" in member ? drawPicture(timeline, member, at, inputs) : drawNumbers(member, at, inputs);
  });
  return [tag("p", {}, tag("strong", {}, `Step ${timeline.first + at}. `), ...sentences), ...members];
}

/** @param {Fall} fall @param {() => void} choose */
function describeFall(fall, choose) {
  const inputs = fall.inputs.map((each) => `${each.input} (${Math.min(Math.round(100 * each.share), 100)}%)`);
  const cause = inputs.length ? `What mattered most: ${inputs.join("; ")}.` : "No one input accounts for it.";
  return tag("li", {}, `The value fell by ${figure(fall.size)} at `, button(`step ${fall.step}`, choose), `. ${cause}`);
}

/** @param {number} number @param {boolean} scroll */
function open(number, scroll) {
  const [timeline, episode] = [report.plotted[number], report.episodes.find((each) => each[0] === number)];
  if (!timeline || !episode) return;
  const [, key, began, version, steps, total] = episode;
  const [section, step] = [byId("episode"), tag("div", { id: "step" })];
  const plots = timeline.plots.map((plot) => drawPlot(timeline, plot));
  const slider = tag("input", { type: "range", max: timeline.count - 1, "aria-label": "Step" });
  const chosen = /** @type {HTMLInputElement} */ (slider);

  /** @param {number} at */
  const choose = (at) => {
    chosen.value = String(at);
    for (const cursor of section.querySelectorAll(".cursor")) {
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, across(timeline, chosen.valueAsNumber));
    }
    for (const plot of plots) plot.show(chosen.valueAsNumber);
    step.replaceChildren(...drawStep(timeline, chosen.valueAsNumber));
  };

  const last = timeline.first + timeline.count - 1;
  const facts = [
    key && `Key ${key}`,
    time(began),
    version && `version ${version}`,
    `${steps} steps`,
    `return ${total}`,
  ];
  const part = timeline.count < steps ? `. Only steps ${timeline.first} to ${last} are drawn` : "";
  section.replaceChildren(
    tag("h2", {}, `Episode ${number}`),
    tag("p", { class: "faint" }, facts.filter(Boolean).join(" · ") + part),
    tag("ul", {}, ...timeline.falls.map((fall) => describeFall(fall, () => choose(fall.step - timeline.first)))),
    ...plots.flatMap((plot) => plot.nodes),
    ...drawMarks(timeline),
    slider,
    tag("div", { class: "faint ends" }, ...[timeline.first, last].map((end) => tag("span", {}, `step ${end}`))),
    step,
  );
  slider.addEventListener("input", () => choose(chosen.valueAsNumber));
  for (const chart of section.querySelectorAll(":scope > svg")) {
    chart.addEventListener("click", (event) => {
      const { left, width } = chart.getBoundingClientRect();
      const { clientX } = /** @type {MouseEvent} */ (event);
      choose(Math.round(((clientX - left) / width) * (timeline.count - 1)));
    });
  }
  choose((timeline.falls[0]?.step ?? last) - timeline.first);
  opened = number;
  drawList();
  if (scroll) section.scrollIntoView();
}

byId("search").addEventListener("input", drawList);
drawList();
if (opened !== null) open(opened, false);
