import { fileURLToPath } from "node:url";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import { PlaycallError, type Reason } from "./errors.js";
import type { PlayRequest } from "./generated/playcall/v1/PlayRequest.js";
import type { PlayResponse__Output as PlayResponse } from "./generated/playcall/v1/PlayResponse.js";
import type { ProtoGrpcType } from "./generated/policy_service.js";

const contract = loadSync("playcall/v1/policy_service.proto", {
  includeDirs: [fileURLToPath(new URL("protos", import.meta.url))],
  longs: String,
  enums: String,
  defaults: true,
  oneofs: true,
});
const { PolicyService } = (grpc.loadPackageDefinition(contract) as unknown as ProtoGrpcType).playcall.v1;

const CHANNEL_OPTIONS = {
  // The snapshots of many games outgrow the default of 4 MiB.
  "grpc.max_receive_message_length": -1,
  // A shared connection would lead back to the replica that is draining, even through a load balancer.
  "grpc.use_local_subchannel_pool": 1,
};

/** PEM text. Without `ca` the usual public roots are trusted. `cert` and `key` are for servers that ask for them. */
export interface Tls {
  ca?: string | Buffer;
  cert?: string | Buffer;
  key?: string | Buffer;
}

export interface Access {
  tls?: Tls;
  token?: string;
  timeoutMs: number;
}

/** One Play stream on a connection of its own. It takes one call at a time, so replies need no ids. */
export class Stream {
  readonly #client;
  readonly #play;
  readonly #timeoutMs;
  #waiting?: { resolve(response: PlayResponse): void; reject(error: PlaycallError): void };
  #failure?: PlaycallError;

  constructor(
    readonly address: string,
    { tls, token, timeoutMs }: Access,
    onDraining: () => void,
  ) {
    try {
      const metadata = new grpc.Metadata();
      if (token) metadata.set("authorization", bearer(token));
      this.#client = new PolicyService(address, credentials(tls), CHANNEL_OPTIONS);
      this.#play = this.#client.play(metadata);
    } catch (error) {
      throw new PlaycallError("BAD_INPUT", `cannot connect to "${address}": ${(error as Error).message}`);
    }
    this.#timeoutMs = timeoutMs;
    this.#play.on("data", (response: PlayResponse) => {
      if (response.draining) onDraining();
      else this.#waiting?.resolve(response);
    });
    this.#play.on("error", ({ code, details }: grpc.ServiceError) => {
      this.#fail(code === grpc.status.UNAUTHENTICATED ? "UNAUTHENTICATED" : "UNAVAILABLE", details);
    });
    this.#play.on("end", () => this.#fail("UNAVAILABLE", "the server ended the stream"));
  }

  async call(request: PlayRequest): Promise<PlayResponse> {
    if (this.#failure) throw this.#failure;
    const timer = setTimeout(() => this.#fail("UNAVAILABLE", `no answer in ${this.#timeoutMs} ms`), this.#timeoutMs);
    const response = await new Promise<PlayResponse>((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.#play.write(request);
    }).finally(() => clearTimeout(timer));
    if (!response.error) return response;
    const { reason, message, rows } = response.error;
    throw new PlaycallError(String(reason).replace("REASON_", "") as Reason, message, rows);
  }

  /** Ends the stream, and with it any games that are open on it. */
  close(): void {
    this.#play.cancel();
    // The stub's own `close` is hidden by the service's call of that name.
    this.#client.getChannel().close();
  }

  #fail(reason: Reason, cause: string): void {
    this.#failure ??= new PlaycallError(reason, `${this.address}: ${cause}`);
    this.#waiting?.reject(this.#failure);
    this.close();
  }
}

function bearer(token: string): string {
  // Checked here because gRPC's own complaint would quote the secret.
  if (!/^[ -~]+$/.test(token)) throw new Error("the token must be printable ASCII, with no line break");
  return `Bearer ${token}`;
}

function credentials(tls?: Tls): grpc.ChannelCredentials {
  if (!tls) return grpc.credentials.createInsecure();
  const [ca, key, cert] = [tls.ca, tls.key, tls.cert].map((pem) => (pem ? Buffer.from(pem) : null));
  return grpc.credentials.createSsl(ca, key, cert);
}
