// Why the NPCs get no decisions, and what to do about it. The title is always the cause.

import { OBSERVATION_SIZE, STEERING } from "../rules.js";
import { addressWith, BUNDLED } from "./source.js";

/** @import { PlaycallError, Policy } from "playcall" */
/** @import { Source } from "./source.js" */
/** @typedef {{ text: string, href: string }} Link */
/**
 * @typedef {object} Problem
 * @property {string} title
 * @property {string} [advice]
 * @property {string} [command]
 * @property {Link[]} [links]
 * @property {string} [details] The client's own message.
 * @property {boolean} [isWait] Nothing is wrong, and it will pass.
 */

// Only a plain loopback address may reach a command that someone will paste, because the address comes from a link.
const LOOPBACK = /^ws:\/\/(?:127\.0\.0\.1|localhost):(\d{1,5})\/?$/;

/**
 * @param {PlaycallError | undefined} error
 * @param {Source} source
 * @param {{ wasConnected?: boolean, served?: Policy[] }} context `served` is the server's policies, if they are known.
 * @returns {Problem}
 */
export function explain(error, source, { wasConnected = false, served } = {}) {
  const message = error?.message.replace(/^agent \d+: /, "") ?? "";
  const asTitle = message.replace(/^./, (letter) => letter.toUpperCase());
  if (source.place === "browser") return { title: asTitle };

  const problem = serverProblem(error?.reason, source, wasConnected, served);
  const inBrowser = { text: "Run in this browser instead", href: addressWith({ run: "browser" }) };
  if (!problem) return { title: asTitle, links: [inBrowser] };
  return { ...problem, links: [...(problem.links ?? []), inBrowser], details: message };
}

/**
 * @param {import("playcall").Reason | undefined} reason
 * @param {Source} source
 * @param {boolean} wasConnected
 * @param {Policy[]} [served]
 * @returns {Problem | undefined}
 */
function serverProblem(reason, { server, policy }, wasConnected, served) {
  const allowThisPage = `--allow-origin ${location.origin}`;
  switch (reason) {
    case "PERMISSION_DENIED":
      return {
        title: "The server refuses this page",
        advice: "It takes only the origins that it was started with. Restart it with this flag:",
        command: allowThisPage,
      };
    case "UNAUTHENTICATED":
      return { title: "The server wants a token", advice: "This page has none. Use a server without --token-file." };
    case "UNKNOWN_POLICY":
      return { title: `The server has no policy “${policy}”`, ...alternatives(served) };
    case "BAD_INPUT": {
      const chosen = served?.find(({ name }) => name === policy.split("@")[0]);
      if (!chosen || fitsArena(chosen)) return undefined;
      return { title: `The policy “${policy}” is for another game`, ...alternatives(served) };
    }
    case undefined:
    case "UNAVAILABLE":
    case "DRAINING": {
      if (wasConnected) {
        return {
          title: "The server has gone away",
          advice: `The arena is paused. It will go on from this moment when a server is back at ${server}.`,
        };
      }
      const title = `No server answers at ${server}`;
      const port = LOOPBACK.exec(server)?.[1];
      if (!port || policy !== BUNDLED.policy) return { title, advice: "The arena will start as soon as one does." };
      // Another server may hold the default ports for gRPC and metrics.
      const ports = `--websocket-listen 127.0.0.1:${port} --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0`;
      return {
        title,
        advice: "The arena will start as soon as one does. To start one, run this in Playcall's folder:",
        command: `.venv/bin/playcall-server examples/arena/${BUNDLED.file} ${ports} ${allowThisPage}`,
      };
    }
  }
}

/** @param {Policy[]} [served] @returns {Partial<Problem>} */
function alternatives(served) {
  if (!served) return {};
  const fitting = served.filter(fitsArena);
  const links = fitting.map(({ name }) => ({ text: `Play “${name}”`, href: addressWith({ policy: name }) }));
  if (links.length) return { advice: "Choose one of its policies for the arena:", links };
  const names = served.map(({ name }) => `“${name}”`).join(", ");
  return { advice: names ? `None of its policies is for the arena. It has ${names}.` : "It has no policies yet." };
}

/** @param {Policy} policy */
function fitsArena({ observations: [observation], actions: [action] }) {
  const choices = action.discrete && !action.name && action.high.map((high) => high + 1);
  return (
    !observation.name && `${observation.shape}` === `${OBSERVATION_SIZE}` && `${choices}` === `${[STEERING.length, 2]}`
  );
}
