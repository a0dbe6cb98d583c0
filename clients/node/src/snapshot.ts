import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";

import { badInput } from "./errors.js";
import { withoutVersion } from "./policy.js";

const FORMAT = "playcall.snapshot";
// That of a byte order mark. Any other file is UTF-8.
const UTF16_BY_FIRST_BYTE: Partial<Record<number, string>> = { 0xff: "utf-16le", 0xfe: "utf-16be" };

/** Whether to sample actions. With null, each episode is played as its version was scored. */
export type Sampling = boolean | null;

/** The protocol's `Snapshot`: one game. Empty `state` stands for the start of an episode. */
export interface GameSnapshot {
  version: number;
  seed: bigint;
  stepNumber: bigint;
  episodeReturn: number;
  state: Uint8Array;
}

/**
 * A saved game: all that any Playcall client needs to resume one or more sessions.
 *
 *     const text = JSON.stringify(await group.snapshot(key));
 *     group.submit(newKey, observation, 0, { snapshot: Snapshot.parse(text) });
 */
export class Snapshot {
  constructor(
    readonly policy: string,
    readonly sample: Sampling,
    readonly games: readonly GameSnapshot[],
  ) {}

  /** Takes the JSON as text, as a file's bytes, or already parsed. */
  static parse(saved: string | Uint8Array | object): Snapshot {
    const { format, format_version: version, policy, sample, games } = fieldsOf(saved);
    if (format !== FORMAT) throw badInput("the snapshot is damaged, or is not a Playcall snapshot");
    if (version !== 1 && version !== 2) {
      throw badInput(`the snapshot has format version ${String(version)}, but this Playcall reads 1 and 2`);
    }
    const isSampling = typeof sample === "boolean" || (version === 2 && sample === null);
    if (typeof policy !== "string" || !isSampling || !Array.isArray(games) || !games.length) {
      throw badInput("the snapshot is damaged: it needs a policy, a sampling flag and at least one game");
    }
    try {
      return new Snapshot(policy, sample, games.map(readGame));
    } catch (error) {
      throw badInput(`the snapshot is damaged: ${(error as Error).message}`);
    }
  }

  toJSON(): object {
    const games = this.games.map(({ version, seed, stepNumber, episodeReturn, state }) => ({
      version,
      seed: `${seed}`,
      step_number: `${stepNumber}`,
      episode_return: episodeReturn,
      state: base64Encode(state),
    }));
    return { format: FORMAT, format_version: 2, policy: this.policy, sample: this.sample, games };
  }
}

/** Refuses a snapshot that cannot resume `count` games of `policy`. */
export function checkSnapshot(snapshot: Snapshot, policy: string, count: number): void {
  if (!(snapshot instanceof Snapshot)) throw badInput("`snapshot` must be a Snapshot; see Snapshot.parse");
  if (snapshot.policy !== withoutVersion(policy)) {
    throw badInput(`the snapshot is of policy "${snapshot.policy}", not of "${policy}"`);
  }
  if (snapshot.games.length !== count)
    throw badInput(`the snapshot holds ${snapshot.games.length} games, not ${count}`);
}

/** The caller's choice, or else that of the saved game. */
export function sampling(sample?: boolean, snapshot?: Snapshot): Sampling {
  return sample == null ? (snapshot?.sample ?? null) : Boolean(sample);
}

/** Gives the nth new game, which has the seed `seed + n`, or with no `seed` a random one. */
export function newGames(seed?: number | bigint): (n: number) => GameSnapshot {
  if (seed !== undefined && !/^-?\d+$/.test(`${seed}`)) throw badInput(`\`seed\` must be a whole number, not ${seed}`);
  // 53 bits survive any language that reads numbers as doubles.
  const first = seed === undefined ? crypto.getRandomValues(new BigUint64Array(1))[0] >> 12n : BigInt(seed);
  return (n) => episodeStart(BigInt.asUintN(64, first + BigInt(n)));
}

/** Version 0 stands for whichever is current. */
export function episodeStart(seed: bigint, stepNumber = 0n, version = 0): GameSnapshot {
  return { version, seed, stepNumber, episodeReturn: 0, state: new Uint8Array() };
}

function fieldsOf(saved: unknown): Record<string, unknown> {
  try {
    const text = saved instanceof Uint8Array ? new TextDecoder(UTF16_BY_FIRST_BYTE[saved[0]]).decode(saved) : saved;
    // Trimming also removes a byte order mark.
    return Object(typeof text === "string" ? JSON.parse(text.trim()) : text) as Record<string, unknown>;
  } catch {
    return {};
  }
}

/** Protobuf's JSON, which leaves out a field that is zero. */
function readGame(game: Record<string, unknown>): GameSnapshot {
  if (typeof game !== "object" || !game || Array.isArray(game)) throw new Error("a game is not an object");
  const { version = 0, seed = 0, step_number = 0, episode_return = 0, state = "", ...unknown } = game;
  if (Object.keys(unknown).length) throw new Error(`a game has the unknown field "${Object.keys(unknown)[0]}"`);
  if (typeof episode_return !== "number") throw new Error("`episode_return` is not a number");
  if (typeof state !== "string") throw new Error("`state` is not base64 text");
  return {
    version: Number(unsigned("version", version, 32)),
    seed: unsigned("seed", seed, 64),
    stepNumber: unsigned("step_number", step_number, 64),
    episodeReturn: episode_return,
    state: base64Decode(state),
  };
}

function unsigned(field: string, value: unknown, bits: number): bigint {
  const digits = typeof value === "string" || Number.isSafeInteger(value) ? String(value) : "";
  if (!/^\d+$/.test(digits) || BigInt(digits) >> BigInt(bits)) {
    throw new Error(`\`${field}\` is not a whole number of ${bits} bits`);
  }
  return BigInt(digits);
}
