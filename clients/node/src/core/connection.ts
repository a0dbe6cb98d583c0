import { badInput, PlaycallError, type Reason } from "../errors.js";
import type { PlayResponse } from "../generated/playcall/v1/policy_service.js";
import type { Access, Network, Target, Transport } from "../platform/transport.js";
import { Batcher } from "./batcher.js";
import { CLOSE, OPEN, PROBE, STEP, type Request } from "./calls.js";

// Often enough that a proxy does not end the stream as idle.
const IDLE_PROBE_MS = 15_000;
const SHARE_OF_HANG_BEFORE_PROBE = 0.2;

export interface ConnectionOptions extends Access {
  network: Network;
  hangTimeoutMs: number;
}

/** An agent, as its connection and the balancer see it. */
export interface Resident {
  /** Takes a snapshot and leaves, because its replica is draining. */
  evacuate(): Promise<void>;
  /** Gives whether it could move. If it could not, it is where it was. */
  moveTo(connection: Connection): Promise<boolean>;
}

/** One Play stream to one replica. Once it has ended, every call on it fails as UNAVAILABLE. */
export class Connection {
  readonly opens = new Batcher(OPEN, this);
  readonly steps = new Batcher(STEP, this);
  readonly closes = new Batcher(CLOSE, this);
  /** The agents that are open here, or are about to be. */
  readonly agents = new Set<Resident>();
  /** Small enough for any server, until the first Open tells the real limit. */
  maxMessageBytes = 256;
  answered = false;
  draining = false;
  failure?: PlaycallError;

  readonly #name;
  readonly #hangTimeoutMs;
  readonly #onChange;
  readonly #transport?: Transport;
  readonly #pending = new Map<bigint, { resolve(response: PlayResponse): void; reject(error: Error): void }>();
  #lastId = 0n;
  #probing = false;
  #silentMs = 0;
  #idleMs = 0;

  /** `onChange` is called when the replica first answers, and when the connection ends. */
  constructor(target: Target, options: ConnectionOptions, onChange: () => void) {
    this.#name = nameOf(target);
    this.#hangTimeoutMs = options.hangTimeoutMs;
    this.#onChange = onChange;
    try {
      this.#transport = options.network.dial(target, options, this);
      this.#probe();
    } catch (error) {
      this.failure = badInput(`cannot connect to "${target.address}": ${(error as Error).message}`);
    }
  }

  get usable(): boolean {
    return this.answered && !this.draining && !this.failure;
  }

  call(request: Request): Promise<PlayResponse> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.#lost());
      this.#pending.set(++this.#lastId, { resolve, reject });
      this.#transport!.send({ id: this.#lastId, ...request });
    });
  }

  receive(response: PlayResponse): void {
    if (this.failure) return;
    const { id, error, draining, open } = response;
    this.#probing = false;
    this.#silentMs = this.#idleMs = 0;
    if (open) this.maxMessageBytes = open.maxMessageBytes;
    if (draining || error?.reason === "REASON_DRAINING") this.#drain();

    const call = this.#pending.get(id);
    this.#pending.delete(id);
    if (!error) call?.resolve(response);
    else call?.reject(new PlaycallError(error.reason.replace("REASON_", "") as Reason, error.message, error.rows));

    if (!this.answered) {
      this.answered = true;
      this.#onChange();
    }
  }

  /** Time is counted in ticks, so that a game which was itself held up does not blame its servers. */
  tick(ms: number): void {
    if (this.failure) return;
    if (this.#pending.size || this.#probing) this.#silentMs += ms;
    else this.#idleMs += ms;

    if (this.#silentMs > this.#hangTimeoutMs) {
      this.end(new PlaycallError("UNAVAILABLE", `no answer in ${this.#hangTimeoutMs} ms`));
    } else if (this.draining && !this.agents.size && !this.#pending.size && this.closes.idle) {
      this.end(new PlaycallError("DRAINING", "the server is shutting down"));
    } else if (this.#silentMs > SHARE_OF_HANG_BEFORE_PROBE * this.#hangTimeoutMs || this.#idleMs > IDLE_PROBE_MS) {
      if (!this.#probing) this.#probe();
    }
  }

  end(cause: PlaycallError): void {
    if (this.failure) return;
    this.failure = new PlaycallError(cause.reason, `${this.#name}: ${cause.message}`);
    this.#transport!.close();
    for (const call of this.#pending.values()) call.reject(this.#lost());
    this.#pending.clear();
    this.#onChange();
  }

  #probe(): void {
    this.#probing = true;
    this.#transport!.send({ id: 0n, ...PROBE });
  }

  #drain(): void {
    if (this.draining) return;
    this.draining = true;
    for (const agent of this.agents) void agent.evacuate();
  }

  #lost(): PlaycallError {
    return new PlaycallError("UNAVAILABLE", this.failure!.message);
  }
}

export function nameOf({ address, ip }: Target): string {
  return ip ? `${address} (${ip})` : address;
}
