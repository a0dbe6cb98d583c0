// What `trainer train --launch` tells each copy of a game. A browser has no environment variables.

import { platform } from "#platform";

import { badInput } from "../errors.js";

const SEED_STRIDE = 2n ** 32n;

/** From a list, from text with commas, or else from the environment. */
export function addressList(addresses?: string | readonly string[]): readonly string[] {
  const { PLAYCALL_SERVER, PLAYCALL_WEBSOCKET } = platform.environment;
  addresses ??= PLAYCALL_SERVER || PLAYCALL_WEBSOCKET || platform.defaultAddress;
  return typeof addresses === "string" ? addresses.split(",").map((address) => address.trim()) : addresses;
}

/** Seeds for the groups that have none of their own. They are far apart, because a group's agents count up from its seed. */
export class DefaultSeeds {
  #taken = 0n;

  /** Undefined stands for a random seed. */
  next(): bigint | undefined {
    const text = platform.environment.PLAYCALL_SEED;
    if (!text) return undefined;
    if (!/^\d+$/.test(text) || BigInt(text) >> 64n) {
      throw badInput(`PLAYCALL_SEED must be a whole number from 0 to 2^64 - 1, not "${text}"`);
    }
    return BigInt(text) + SEED_STRIDE * this.#taken++;
  }
}
