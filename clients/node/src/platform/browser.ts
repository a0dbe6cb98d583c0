import { base64Encode } from "@bufbuild/protobuf/wire";

import { PlaycallError } from "../errors.js";
import type { Platform } from "./transport.js";
import { isWebSocketUrl, refusal, SUBPROTOCOL, webSocketTransport } from "./websocket.js";

const deferred: (() => void)[] = [];
let channel: MessageChannel | undefined;

export const platform: Platform = {
  defaultAddress: "ws://localhost:50052",
  environment: {},

  resolve: (address) => Promise.resolve([{ address }]),

  dial({ address }, { token, tls }, listener) {
    if (!isWebSocketUrl(address)) throw new Error("a browser needs a ws:// or wss:// address");
    if (tls) throw new Error("a browser uses its own certificates, so leave out `tls` and give a wss:// address");
    // A page cannot set a header on the handshake.
    const credentials = token ? [`playcall.token.${base64Encode(new TextEncoder().encode(token), "url")}`] : [];
    return webSocketTransport(new WebSocket(address, [SUBPROTOCOL, ...credentials]), listener, () => explain(address));
  },

  // Browsers hold a nested `setTimeout` back for 4 ms, but not a message.
  defer(callback) {
    if (!channel) {
      channel = new MessageChannel();
      channel.port1.onmessage = () => deferred.shift()!();
    }
    deferred.push(callback);
    channel.port2.postMessage(null);
  },
};

/** A page cannot see why a handshake failed, but the server tells a plain GET whether it refuses this origin. */
async function explain(address: string): Promise<PlaycallError> {
  try {
    const reply = await fetch(address.replace(/^ws/i, "http"), { cache: "no-store" });
    return refusal(reply.status, await reply.text());
  } catch {
    return new PlaycallError("UNAVAILABLE", "the connection failed");
  }
}
