import { platform } from "#platform";

import { expected, hasReason, PlaycallError } from "../errors.js";
import type { PlayResponse } from "../generated/playcall/v1/policy_service.js";
import type { Call, Request } from "./calls.js";

// With two, the server works on one while the next is on its way. Rows that have to wait go on merging.
const MAX_IN_FLIGHT = 2;
const ROW_NUMBERS = / in rows? \d+(, \d+)*( and \d+ more)?/;

interface Sender {
  readonly maxMessageBytes: number;
  call(request: Request): Promise<PlayResponse>;
}

interface Entry<Row, Result> {
  row: Row;
  key: string;
  atomic: boolean;
  /** The most rows that its message may have. */
  maxRows: number;
  resolve(result: Result): void;
  reject(error: PlaycallError): void;
}

/** Gathers the rows that are added in one turn of the event loop, and sends them in as few messages as fit. */
export class Batcher<Row, Result> {
  readonly #call;
  readonly #sender;
  #queue: Entry<Row, Result>[] = [];
  #inFlight = 0;
  #scheduled = false;

  constructor(call: Call<Row, Result>, sender: Sender) {
    this.#call = call;
    this.#sender = sender;
  }

  get idle(): boolean {
    return !this.#queue.length && !this.#inFlight;
  }

  /** An error has `rows` of [0] if this very row was at fault. */
  add(row: Row, atomic = false): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ row, key: this.#call.key(row), atomic, maxRows: Infinity, resolve, reject });
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#scheduled || !this.#queue.length) return;
    this.#scheduled = true;
    platform.defer(() => {
      this.#scheduled = false;
      while (this.#queue.length && this.#inFlight < MAX_IN_FLIGHT) void this.#send(this.#takeBatch());
    });
  }

  #takeBatch(): Entry<Row, Result>[] {
    const [first, ...others] = this.#queue;
    const batch = [first];
    let room = this.#sender.maxMessageBytes - this.#call.fixedBytes(first.row) - this.#call.rowBytes(first.row);
    this.#queue = others.filter((entry) => {
      if (entry.key !== first.key || batch.length >= first.maxRows) return true;
      room -= this.#call.rowBytes(entry.row);
      if (room >= 0) batch.push(entry);
      return room < 0;
    });
    return batch;
  }

  async #send(batch: Entry<Row, Result>[]): Promise<void> {
    this.#inFlight += 1;
    try {
      const response = await this.#sender.call(this.#call.request(batch.map((entry) => entry.row)));
      const results = this.#call.results(response);
      batch.forEach((entry, row) => entry.resolve(results[row]));
    } catch (error) {
      this.#refused(batch, expected(error));
    }
    this.#inFlight -= 1;
    this.#schedule();
  }

  /** A refused message has advanced nothing, so the rows that were not at fault can go again. */
  #refused(batch: Entry<Row, Result>[], error: PlaycallError): void {
    // The caller never saw this message, so its row numbers would only mislead.
    const message = error.message.replace(ROW_NUMBERS, "");
    const [ofOthers, ofThisRow] = [[], [0]].map((rows) => new PlaycallError(error.reason, message, rows));
    const atFault = new Set(error.rows);
    // Fewer rows may fit under a limit, and halving finds an invalid row that the error does not name.
    const halve = !atFault.size && batch.length > 1 && hasReason(error, "OVER_LIMIT", "POLICY_FAILED", "BAD_INPUT");
    const again = batch.filter((entry, row) => {
      if (halve) entry.maxRows = Math.ceil(batch.length / 2);
      if ((halve || atFault.size) && !atFault.has(row) && !entry.atomic) return true;
      entry.reject(atFault.has(row) ? ofThisRow : ofOthers);
      return false;
    });
    this.#queue = again.concat(this.#queue);

    // Where not even one row fits, neither do the ones that were halved with it.
    if (batch.length === 1 && error.reason === "OVER_LIMIT") {
      const halved = (entry: Entry<Row, Result>) => entry.key === batch[0].key && entry.maxRows < Infinity;
      for (const entry of this.#queue.filter(halved)) entry.reject(ofOthers);
      this.#queue = this.#queue.filter((entry) => !halved(entry));
    }
  }
}
