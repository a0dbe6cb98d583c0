import type { Reason as WireReason } from "./generated/playcall/v1/policy_service.js";

type Unprefixed<Name> = Name extends `REASON_${infer Rest}` ? Rest : never;

/** The protocol's reasons, such as "BAD_INPUT", and the ways in which a connection itself fails. */
export type Reason = Unprefixed<WireReason> | "UNAVAILABLE" | "UNAUTHENTICATED" | "PERMISSION_DENIED";

/** Any failure that Playcall reports. Branch on `reason`, and show `message` to people. */
export class PlaycallError extends Error {
  override readonly name = "PlaycallError";

  constructor(
    readonly reason: Reason,
    message: string,
    /** The rows at fault, if the error concerns only some of the sessions of an `Agents`. */
    readonly rows: readonly number[] = [],
  ) {
    super(message);
  }
}

/** The caller has stopped waiting, but the call goes on. A step that timed out is still taken, once. */
export class TimedOut extends PlaycallError {
  constructor(message: string) {
    super("UNAVAILABLE", message);
  }
}

export function hasReason(error: unknown, ...reasons: Reason[]): boolean {
  return error instanceof PlaycallError && reasons.includes(error.reason);
}

export function badInput(message: string, rows?: readonly number[]): PlaycallError {
  return new PlaycallError("BAD_INPUT", message, rows);
}

/** For a `catch`: anything but our own error is a bug, and is thrown on. */
export function expected(error: unknown): PlaycallError {
  if (error instanceof PlaycallError) return error;
  throw error;
}
