import type { Reason__Output } from "./generated/playcall/v1/Reason.js";

type Unprefixed<Name> = Name extends `REASON_${infer Rest}` ? Rest : never;

/** The protocol's reasons, such as "BAD_INPUT", and the two ways in which a stream itself fails. */
export type Reason = Unprefixed<Reason__Output> | "UNAVAILABLE" | "UNAUTHENTICATED";

export class PlaycallError extends Error {
  override readonly name = "PlaycallError";

  constructor(
    readonly reason: Reason,
    message: string,
    /** The games at fault, where the error belongs to some only. */
    readonly rows: readonly number[] = [],
  ) {
    super(message);
  }
}

export function hasReason(error: unknown, ...reasons: Reason[]): error is PlaycallError {
  return error instanceof PlaycallError && reasons.includes(error.reason);
}
