// Lets a test work an AgentGroup or an Agents. ../README.md describes the lines that go in and out.

import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { Agents, connect, PlaycallError, Snapshot } from "../../../clients/node/dist/index.js";
import { load } from "../../../clients/node/dist/local/index.js";

let fields, client, group, policy, agents;

const text = () => fields.shift();
const number = () => Number(text());
const flag = () => text() === "1";
const optionalFlag = () => ({ 0: false, 1: true })[text()];
const optionalSeed = (digits = text()) => (digits ? BigInt(digits) : undefined);
const list = (read) => Array.from({ length: number() }, read);
const file = (path) => (path ? readFileSync(path) : undefined);

function observation(Floats = Float32Array) {
  const members = list(() => [text(), (flag() ? Uint8Array : Floats).from(list(number))]);
  if (!members.length) return undefined;
  return members[0][0] === "" ? members[0][1] : Object.fromEntries(members);
}

function options() {
  const [addresses, sample, seed] = [list(text), optionalFlag(), optionalSeed()];
  const [hangTimeoutMs, failoverTimeoutMs] = [number() || undefined, number() || undefined];
  const token = text().replace("\v", "\n");
  const tls = { ca: file(text()), cert: file(text()), key: file(text()) };
  const access = { token, tls: tls.ca && tls, allowPlaintextToken: flag() };
  return { addresses, sample, seed, hangTimeoutMs, failoverTimeoutMs, ...access };
}

const ending = (flagName) => ({ reward: number(), [flagName]: flag(), finalObservation: observation(Array) });
const turn = () => ({ observation: observation(Array), ...ending("episodeStart") });

const mapValues = (entries, change) => Object.fromEntries(Array.from(entries, ([key, value]) => [key, change(value)]));
const flatLists = (members) => mapValues(Object.entries(members), (numbers) => [numbers].flat());
const writeError = ({ reason, message, rows }) => ({ reason, message, rows });

function writeDecision({ action, outputs, version }) {
  const members = typeof action === "number" || Array.isArray(action) ? { "": action } : action;
  return { action: flatLists(members), outputs: flatLists(outputs), version };
}

const commands = {
  async open() {
    policy = text();
    const { addresses, sample, seed, ...settings } = options();
    if (addresses[0]?.endsWith(".onnx")) client = await load({ [policy.split("@")[0]]: addresses[0] });
    else client = await connect(addresses.length ? addresses : undefined, settings);
    group = client.group(policy, { sample, seed });
  },
  async describe() {
    const { name, version, observations, actions, outputs } = await client.describe(policy);
    return { name, version, observations, actions, outputs };
  },
  submit() {
    const [key, seen, reward, outputs, saved] = [text(), observation(), number(), list(text), file(text())];
    group.submit(key, seen, reward, { outputs, snapshot: saved && Snapshot.parse(saved) });
  },
  demonstrate: () => group.submit(text(), observation(), number(), { action: observation(Array), outputs: list(text) }),
  finish: () => group.finish(text(), number(), { finalObservation: observation() }),
  finish_with_stats() {
    const [key, reward, finalObservation] = [text(), number(), observation()];
    group.finish(key, reward, { finalObservation, stats: Object.fromEntries(list(() => [text(), number()])) });
  },
  parameters: () => ({ parameters: group.parameters }),
  async poll() {
    const decisions = mapValues(await group.poll(number()), writeDecision);
    return { decisions, errors: mapValues(group.errors, writeError), skipped: group.skipped };
  },
  async save() {
    const snapshot = await group.snapshot(text());
    writeFileSync(text(), JSON.stringify(snapshot));
  },
  close: () => client.close(),
  async open_agents() {
    agents = await Agents.open(text(), {
      ...options(),
      count: number(),
      snapshotEveryStep: flag(),
      timeoutMs: number(),
    });
  },
  step: async () => (await agents.step(list(turn), list(text))).map(writeDecision),
  close_agents: () => agents.close(list(() => ending("episodeEnd"))),
};

for await (const line of createInterface(process.stdin)) {
  fields = line.split("\t");
  try {
    console.log(JSON.stringify((await commands[text()]()) ?? {}));
  } catch (error) {
    if (!(error instanceof PlaycallError)) throw error;
    console.log(JSON.stringify({ error: writeError(error) }));
  }
}
await client?.close();
await agents?.close();
