// What Node and browsers each supply, as the module "#platform".

import type { PlaycallError } from "../errors.js";
import type { PlayRequest, PlayResponse } from "../generated/playcall/v1/policy_service.js";

/** PEM text. Without `ca` the usual public roots are trusted. `cert` and `key` are for servers that ask for them. */
export interface Tls {
  ca?: string | Uint8Array;
  cert?: string | Uint8Array;
  key?: string | Uint8Array;
}

export interface Access {
  /** Node only: a browser has its own certificates, and takes a wss:// address. */
  tls?: Tls;
  /** For a server with `--token-file`. */
  token?: string;
  /** Send the token beyond loopback even without TLS, on a network that is trusted. */
  allowPlaintextToken?: boolean;
}

/** One replica. */
export interface Target {
  /** As the caller gave it. */
  address: string;
  /** Which of its DNS records to dial. */
  ip?: string;
}

/** One Play stream on a connection of its own. It may be sent to at once. */
export interface Transport {
  send(request: PlayRequest): void;
  close(): void;
}

export interface Listener {
  receive(response: PlayResponse): void;
  /** May be called more than once. */
  end(cause: PlaycallError): void;
}

/** How a pool reaches its replicas. */
export interface Network {
  /** The replicas that an address stands for now. */
  resolve(address: string): Promise<Target[]>;
  /** Throws only for an address or a certificate that is malformed. */
  dial(target: Target, access: Access, listener: Listener): Transport;
}

export interface Platform extends Network {
  defaultAddress: string;
  environment: Partial<Record<string, string>>;
  /** Calls back in the event loop's next turn, without a timer's delay. */
  defer(callback: () => void): void;
}
