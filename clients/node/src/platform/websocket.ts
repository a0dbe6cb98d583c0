import { PlaycallError } from "../errors.js";
import { PlayRequest, PlayResponse } from "../generated/playcall/v1/policy_service.js";
import type { Listener, Transport } from "./transport.js";

export const SUBPROTOCOL = "playcall.v1";
const TOKEN_REFUSED = 4401;

export function isWebSocketUrl(address: string): boolean {
  return /^wss?:\/\//i.test(address);
}

/** The Play stream on a standard WebSocket. `explain` says why one that never opened did not. */
export function webSocketTransport(
  socket: WebSocket,
  listener: Listener,
  explain: () => PlaycallError | Promise<PlaycallError>,
): Transport {
  let unsent: Uint8Array<ArrayBuffer>[] | undefined = [];
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    for (const message of unsent!) socket.send(message);
    unsent = undefined;
  };
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
    let response;
    try {
      response = PlayResponse.decode(new Uint8Array(data));
    } catch {
      return listener.end(new PlaycallError("UNAVAILABLE", "its reply is not a PlayResponse"));
    }
    listener.receive(response);
  };
  socket.onclose = async ({ code, reason }) => {
    const cause = reason || `the connection was lost (code ${code})`;
    if (unsent) listener.end(await explain());
    else listener.end(new PlaycallError(code === TOKEN_REFUSED ? "UNAUTHENTICATED" : "UNAVAILABLE", cause));
  };
  return {
    send(request) {
      const message = PlayRequest.encode(request).finish();
      if (unsent) unsent.push(message);
      else socket.send(message);
    },
    close() {
      socket.onclose = null;
      socket.close();
    },
  };
}

/** The error for an HTTP reply that came in place of the upgrade. */
export function refusal(status: number, body: string): PlaycallError {
  const reason = status === 401 ? "UNAUTHENTICATED" : status === 403 ? "PERMISSION_DENIED" : "UNAVAILABLE";
  return new PlaycallError(reason, `HTTP ${status}: ${body.trim().split("\n")[0].slice(0, 300)}`);
}
