import { badInput } from "./errors.js";

const MAX_STATISTICS = 64;
const MAX_NAME_BYTES = 128;

/** What a game reports about an episode, such as `{ won: true, coins: 3 }`. */
export type Statistics = Readonly<Record<string, number | boolean>>;
export type CheckedStatistics = readonly (readonly [name: string, value: number])[];

/** Checks and copies them. A server would refuse the whole Close, and so lose the end of the episode. */
export function checkStatistics(stats: Statistics): CheckedStatistics {
  if (typeof stats !== "object" || Symbol.iterator in stats) throw badInput("`stats` is an object, such as { won: 1 }");
  const entries = Object.entries(stats);
  if (entries.length > MAX_STATISTICS) {
    throw badInput(`there are ${entries.length} statistics, but the limit is ${MAX_STATISTICS} for an episode`);
  }
  return entries.map(([name, value]) => {
    const bytes = new TextEncoder().encode(name);
    if (!bytes.length || bytes.length > MAX_NAME_BYTES || bytes.some((byte) => byte < 0x20 || byte === 0x7f)) {
      const rule = `1 to ${MAX_NAME_BYTES} bytes, with no control character`;
      throw badInput(`the name of a statistic needs ${rule}, unlike ${JSON.stringify(name.slice(0, 40))}`);
    }
    if (typeof value !== "boolean" && !Number.isFinite(value)) {
      throw badInput(`the statistic "${name}" is ${String(value)}, which is not a finite number`);
    }
    return [name, Number(value)];
  });
}
