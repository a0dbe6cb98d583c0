// Answers a client's calls in the game's own process, so that local policies use the same groups as served ones.

import { SerialQueue } from "../core/queue.js";
import { expected, PlaycallError } from "../errors.js";
import type * as wire from "../generated/playcall/v1/policy_service.js";
import type { Listener, Network, Transport } from "../platform/transport.js";
import type { Model } from "./model.js";
import { openSessions, stepSessions, type Session } from "./sessions.js";

// This bounds the size of a batch, because WebAssembly keeps the memory of its largest run for good.
const MAX_MESSAGE_BYTES = 2 ** 24;

export function localNetwork(models: Model[]): Network {
  return {
    resolve: (address) => Promise.resolve([{ address }]),
    dial: (_target, _access, listener) => new LocalTransport(models, listener),
  };
}

/** Takes the calls that groups make, as objects. Nothing is serialised. */
class LocalTransport implements Transport {
  readonly #models;
  readonly #listener;
  readonly #sessions = new Map<string, Session>();
  readonly #queue = new SerialQueue();
  #opened = 0;

  constructor(models: Model[], listener: Listener) {
    this.#models = models;
    this.#listener = listener;
  }

  send(request: wire.PlayRequest): void {
    void this.#queue.run(async () => {
      const result = await this.#answer(request).catch((error: unknown) => ({ error: errorToWire(expected(error)) }));
      this.#listener.receive({ id: request.id, ...result });
    });
  }

  close(): void {
    for (const model of this.#models) model.release();
  }

  async #answer({ step, open, close, getPolicy }: wire.PlayRequest): Promise<Omit<wire.PlayResponse, "id">> {
    if (step) {
      const sessions = step.handles.map((handle) => this.#sessions.get(handle)!);
      return { step: await stepSessions(sessions, step) };
    }
    if (open) return { open: this.#open(open) };
    if (close) {
      for (const handle of close.handles) this.#sessions.delete(handle);
      return { close: { snapshots: [] } };
    }
    if (getPolicy) {
      const policy = this.#find(getPolicy.policy).description;
      return { getPolicy: { policy, maxMessageBytes: MAX_MESSAGE_BYTES, parameters: {} } };
    }
    return { listPolicies: { policies: this.#models.map((model) => model.description) } };
  }

  #open(request: wire.OpenRequest): wire.OpenResponse {
    const model = this.#find(request.policy);
    const handles = openSessions(model, request).map((session) => {
      const handle = `${this.#opened++}`;
      this.#sessions.set(handle, session);
      return handle;
    });
    return { handles, policy: model.description, seeds: [], maxMessageBytes: MAX_MESSAGE_BYTES, parameters: {} };
  }

  #find(wanted: string): Model {
    const model = this.#models.find(({ policy: { name, version } }) => [name, `${name}@${version}`].includes(wanted));
    if (model) return model;
    const loaded = this.#models.map(({ policy }) => `"${policy.name}@${policy.version}"`).join(", ");
    throw new PlaycallError("UNKNOWN_POLICY", `no policy "${wanted}" was loaded; this client has ${loaded}`);
  }
}

function errorToWire({ reason, message, rows }: PlaycallError): wire.CallError {
  return { reason: `REASON_${reason}` as wire.Reason, message, rows: [...rows] };
}
