// The entry point "playcall/local". It also has all of "playcall", so that a page needs only one bundle.

import { runtime } from "#runtime";

import { Client } from "../client.js";
import { ReplicaPool } from "../core/pool.js";
import { badInput, PlaycallError } from "../errors.js";
import { Model } from "./model.js";
import { localNetwork } from "./transport.js";

export * from "../index.js";

/** A policy file's URL or bytes, or in Node its path. */
export type PolicySource = string | URL | Uint8Array | ArrayBuffer;

/**
 * Gives a client that runs policy files inside the game, with the actions and saved games that a server would give.
 *
 *     const client = await load({ npc: "npc.onnx" });
 *     const group = client.group("npc");
 */
export async function load(policies: Readonly<Record<string, PolicySource>>): Promise<Client> {
  const isObject = typeof policies === "object" && policies && !(Symbol.iterator in policies);
  if (!isObject || !Object.keys(policies).length) {
    throw badInput('`load` takes a file for each name, such as { npc: "npc.onnx" }');
  }
  const results = await Promise.allSettled(Object.entries(policies).map(([name, source]) => loadModel(name, source)));
  const models = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
  const failure = results.find((result) => result.status === "rejected");
  if (failure) {
    for (const model of models) model.release();
    throw failure.reason;
  }
  const pool = new ReplicaPool(["local"], { hangTimeoutMs: Infinity }, localNetwork(models));
  await pool.connected("the local policies did not start");
  return new Client(pool);
}

async function loadModel(name: string, source: PolicySource): Promise<Model> {
  if (!name || name.includes("@")) throw badInput(`a policy's name cannot be empty or contain "@", unlike "${name}"`);
  const isAddress = typeof source === "string" || source instanceof URL;
  try {
    if (isAddress) return await Model.load(name, await runtime.read(source));
    if (source instanceof Uint8Array || source instanceof ArrayBuffer)
      return await Model.load(name, new Uint8Array(source));
    throw badInput("it takes a URL, a Uint8Array or an ArrayBuffer");
  } catch (error) {
    const reason = error instanceof PlaycallError ? error.reason : "UNAVAILABLE";
    const from = isAddress ? ` from ${`${source}`.slice(0, 200)}` : "";
    throw new PlaycallError(reason, `cannot load policy "${name}"${from}: ${(error as Error).message}`);
  }
}
