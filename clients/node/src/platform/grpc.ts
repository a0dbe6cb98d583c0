import * as grpc from "@grpc/grpc-js";

import { PlaycallError } from "../errors.js";
import * as wire from "../generated/playcall/v1/policy_service.js";
import type { Access, Listener, Tls, Transport } from "./transport.js";

const SERVICE = "/playcall.v1.PolicyService";

const CHANNEL_OPTIONS = {
  // The snapshots of many games outgrow the default of 4 MiB.
  "grpc.max_receive_message_length": -1,
  // A shared connection would lead back to the replica that is draining, even through a load balancer.
  "grpc.use_local_subchannel_pool": 1,
};

const REASONS: Partial<Record<grpc.status, wire.Reason>> = {
  [grpc.status.NOT_FOUND]: wire.Reason.UNKNOWN_POLICY,
  [grpc.status.INVALID_ARGUMENT]: wire.Reason.BAD_INPUT,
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

  const end = ({ code, details }: grpc.ServiceError) => {
    listener.end(new PlaycallError(code === grpc.status.UNAUTHENTICATED ? "UNAUTHENTICATED" : "UNAVAILABLE", details));
  };
  const play = client.makeBidiStreamRequest(
    `${SERVICE}/Play`,
    encoder(wire.PlayRequest),
    decoder(wire.PlayResponse),
    metadata,
  );
  play.on("data", (response: wire.PlayResponse) => listener.receive(response));
  play.on("error", end);
  play.on("end", () => listener.end(new PlaycallError("UNAVAILABLE", "the server ended the stream")));

  /** Older servers list and describe policies only in unary calls. The reply is handed on as if it came on the stream. */
  function unary<Request>(
    id: bigint,
    method: string,
    type: wire.MessageFns<Request>,
    request: Request,
    read: (bytes: Buffer) => Partial<wire.PlayResponse>,
  ): void {
    client.makeUnaryRequest(`${SERVICE}/${method}`, encoder(type), read, request, metadata, (error, reply) => {
      if (!error) return listener.receive({ id, ...reply });
      const reason = REASONS[error.code];
      if (reason) listener.receive({ id, error: { reason, message: error.details, rows: [] } });
      else end(error);
    });
  }

  return {
    send(request) {
      if (request.getPolicy) {
        const read = (bytes: Buffer) => ({ getPolicy: wire.GetPolicyResponse.decode(bytes) });
        unary(request.id, "GetPolicy", wire.GetPolicyRequest, request.getPolicy, read);
      } else if (request.listPolicies) {
        const read = (bytes: Buffer) => ({ listPolicies: wire.ListPoliciesResponse.decode(bytes) });
        unary(request.id, "ListPolicies", wire.ListPoliciesRequest, request.listPolicies, read);
      } else {
        play.write(request);
      }
    },
    close() {
      play.cancel();
      client.close();
    },
  };
}

function encoder<Message>(type: wire.MessageFns<Message>): (message: Message) => Buffer {
  return (message) => Buffer.from(type.encode(message).finish());
}

function decoder<Message>(type: wire.MessageFns<Message>): (bytes: Buffer) => Message {
  return (bytes) => type.decode(bytes);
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
