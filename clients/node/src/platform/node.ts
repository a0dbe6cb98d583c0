import dns from "node:dns/promises";
import { isIP, isIPv6 } from "node:net";
import { text } from "node:stream/consumers";
import NodeWebSocket from "ws";

import { PlaycallError } from "../errors.js";
import { grpcTransport, pemBuffers } from "./grpc.js";
import type { Access, Listener, Platform, Target, Transport } from "./transport.js";
import { isWebSocketUrl, refusal, SUBPROTOCOL, webSocketTransport } from "./websocket.js";

const HOST_AND_PORT = /^(?!unix:)([^:/]+):(\d+)$/;

export const platform: Platform = {
  defaultAddress: "localhost:50051",
  environment: process.env,

  async resolve(address) {
    const host = hostToResolve(address);
    if (!host || isIP(host) || host === "localhost") return [{ address }];
    return (await dns.lookup(host, { all: true })).map((record) => ({ address, ip: record.address }));
  },

  dial(target, access, listener) {
    const { address, ip } = target;
    if (isWebSocketUrl(address)) return dialWebSocket(target, access, listener);
    if (/^https?:\/\//i.test(address)) throw new Error("an address is HOST:PORT for gRPC, or a ws:// or wss:// URL");
    if (!ip) return grpcTransport(address, undefined, access, listener);
    return grpcTransport(address.replace(HOST_AND_PORT, `${asHost(ip)}:$2`), address, access, listener);
  },

  defer: setImmediate,
};

/** gRPC's own forms, such as `unix:PATH`, are left to gRPC, and so is every name if it would go through a proxy. */
function hostToResolve(address: string): string | undefined {
  if (isWebSocketUrl(address)) return URL.canParse(address) ? /^[^[]*/.exec(new URL(address).hostname)![0] : undefined;
  const { grpc_proxy, https_proxy, http_proxy } = process.env;
  return grpc_proxy || https_proxy || http_proxy ? undefined : HOST_AND_PORT.exec(address)?.[1];
}

function dialWebSocket({ address, ip }: Target, { tls, token }: Access, listener: Listener): Transport {
  const url = new URL(address);
  if (tls && url.protocol === "ws:") throw new Error("`tls` needs a wss:// address");
  const headers = { host: url.host, ...(token && { authorization: `Bearer ${token}` }) };
  // The certificate must have the name, though one of its records is dialled.
  const servername = ip && url.hostname;
  if (ip) url.hostname = asHost(ip);
  const options = { headers, servername, perMessageDeflate: false, maxPayload: 0, ...(tls && pemBuffers(tls)) };
  const socket = new NodeWebSocket(url, SUBPROTOCOL, options);

  let failure: PlaycallError | undefined;
  socket.on("error", (error: NodeJS.ErrnoException) => {
    failure ??= new PlaycallError("UNAVAILABLE", (error.message || `${error.code}`).trim());
  });
  socket.on("unexpected-response", (_, response) => {
    void text(response)
      .catch(() => "")
      .then((body) => listener.end(refusal(response.statusCode!, body)));
  });
  const transport = webSocketTransport(socket as unknown as WebSocket, listener, () => failure!);
  return {
    send: (request) => transport.send(request),
    close() {
      transport.close();
      // Waiting for a hung server's closing frame would keep the process alive.
      socket.terminate();
    },
  };
}

function asHost(ip: string): string {
  return isIPv6(ip) ? `[${ip}]` : ip;
}
