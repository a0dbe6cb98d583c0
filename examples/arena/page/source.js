// Where the decisions come from, which the page's address says: ?run=browser, or ?run=server with ?server= and ?policy=.

import { connect } from "playcall";
import { load } from "playcall/local";

/** @typedef {"browser" | "server"} Place */
/** @typedef {{ place: Place, server: string, policy: string, file: string }} Source */

export const BUNDLED = { policy: "arena", file: "arena.onnx" };
const DEFAULT_SERVER = "ws://127.0.0.1:50052";

/** An address that names neither a server nor a policy needs no server. @returns {Source} */
export function chosenSource() {
  const query = new URLSearchParams(location.search);
  const run = query.get("run") ?? (query.has("server") || query.has("policy") ? "server" : "browser");
  const server = query.get("server") || DEFAULT_SERVER;
  if (run !== "server") return { ...BUNDLED, place: "browser", server };
  return { ...BUNDLED, place: "server", server, policy: query.get("policy") || BUNDLED.policy };
}

/** This is all that differs between a served game and a shipped one. @param {Source} source */
export function start({ place, server, policy, file }) {
  return place === "server" ? connect(server) : load({ [policy]: file });
}

/** The page's address with these parts of its query changed. @param {Record<string, string>} changes */
export function addressWith(changes) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) address.searchParams.set(name, value);
  return address.href;
}
