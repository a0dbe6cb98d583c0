import * as grpc from "@grpc/grpc-js";

import { PlaycallError } from "../errors.js";
import * as wire from "../generated/playcall/v1/policy_service.js";
import type { Access, Listener, Tls, Transport } from "./transport.js";

const CHANNEL_OPTIONS = {
  // The snapshots of many sessions outgrow the default of 4 MiB.
  "grpc.max_receive_message_length": -1,
  // A shared connection would lead back to the replica that is draining, even through a load balancer.
  "grpc.use_local_subchannel_pool": 1,
};

/** `authority` is the HOST:PORT that `address` was resolved from. The server's certificate must have that host. */
export function grpcTransport(
  address: string,
  authority: string | undefined,
  { tls, token, allowPlaintextToken }: Access,
  listener: Listener,
): Transport {
  const metadata = new grpc.Metadata();
  if (token) metadata.set("authorization", `Bearer ${token}`);
  const host = authority?.replace(/:\d+$/, "");
  const names = authority && { "grpc.default_authority": authority, "grpc.ssl_target_name_override": host };
  // Such a token is bound for loopback, and a proxy would take it off this machine.
  const direct = token && !tls && !allowPlaintextToken && { "grpc.enable_http_proxy": 0 };
  const client = new grpc.Client(address, credentials(tls), { ...CHANNEL_OPTIONS, ...names, ...direct });

  const play = client.makeBidiStreamRequest(
    "/playcall.v1.PolicyService/Play",
    (request: wire.PlayRequest) => Buffer.from(wire.PlayRequest.encode(request).finish()),
    (bytes) => wire.PlayResponse.decode(bytes),
    metadata,
  );
  play.on("data", (response: wire.PlayResponse) => listener.receive(response));
  play.on("error", ({ code, details }: grpc.ServiceError) => {
    listener.end(new PlaycallError(code === grpc.status.UNAUTHENTICATED ? "UNAUTHENTICATED" : "UNAVAILABLE", details));
  });
  play.on("end", () => listener.end(new PlaycallError("UNAVAILABLE", "the server ended the stream")));

  return {
    send(request) {
      play.write(request);
    },
    close() {
      play.cancel();
      client.close();
    },
  };
}

function credentials(tls?: Tls): grpc.ChannelCredentials {
  if (!tls) return grpc.credentials.createInsecure();
  const { ca, key, cert } = pemBuffers(tls);
  return grpc.credentials.createSsl(ca, key, cert);
}

export function pemBuffers(tls: Tls): { ca?: Buffer; key?: Buffer; cert?: Buffer } {
  const [ca, key, cert] = [tls.ca, tls.key, tls.cert].map((pem) => (pem?.length ? Buffer.from(pem) : undefined));
  return { ca, key, cert };
}
