// What the tests that all languages share leave out. test_client.py starts the servers and runs this.
// The adder's action is the sum of every observation and reward so far, so a step lost or taken twice shows.

import assert from "node:assert/strict";
import dns from "node:dns/promises";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import { Agents, connect, Snapshot, TimedOut } from "../../../clients/node/dist/index.js";
import { load } from "../../../clients/node/dist/local/index.js";

const { server, limited, named, policies, ca } = JSON.parse(process.env.SERVERS);

const SIGHT = { self: [1, 2], action_mask: [1, 1, 1] };

const turns = (count, number = 1) => Array.from({ length: count }, () => ({ observation: [number, number] }));
const sums = (decisions) => Array.from(decisions.values(), (decision) => decision.action[0]);

async function open(t, options) {
  const agents = await Agents.open("adder", { addresses: [server.grpc], ...options });
  t.after(() => agents.close());
  return agents;
}

async function connected(t, addresses, options) {
  const client = await connect(addresses, options);
  t.after(() => client.close());
  return client;
}

async function whilePaused({ pid }, work) {
  process.kill(pid, "SIGSTOP");
  try {
    await sleep(50);
    return await work();
  } finally {
    process.kill(pid, "SIGCONT");
  }
}

async function until(condition) {
  while (!(await condition())) await sleep(20);
}

async function openGames({ metrics }) {
  const page = await (await fetch(`http://${metrics}/metrics`)).text();
  return Number(/^playcall_open_games\{policy="adder"\} (\S+)/m.exec(page)[1]);
}

describe("Agents", () => {
  test("a step that times out is taken once, whether or not it is sent again", async (t) => {
    const agents = await open(t, { timeoutMs: 1500, hangTimeoutMs: 60_000 });
    await whilePaused(server, () => assert.rejects(agents.step(turns(1, 1)), TimedOut));
    assert.deepEqual(sums(await agents.step(turns(1, 1))), [1]);
    await whilePaused(server, () => assert.rejects(agents.step(turns(1, 10)), { reason: "UNAVAILABLE" }));
    assert.deepEqual(sums(await agents.step(turns(1, 100))), [111]);
  });

  test("a step that fails after it timed out is reported, and leaves no gap unheard of", async (t) => {
    const agents = await open(t, { timeoutMs: 1500, hangTimeoutMs: 60_000 });
    await whilePaused(server, () => assert.rejects(agents.step(turns(1, 1), ["wisdom"]), TimedOut));
    await assert.rejects(agents.step(turns(1, 10)), /has since failed.*wisdom/);
    assert.deepEqual(sums(await agents.step(turns(1, 10))), [10]);
  });

  test("a vector spreads, outlives a hang, and spreads again", async (t) => {
    const agents = await open(t, { addresses: [server.grpc, limited.websocket], count: 20, hangTimeoutMs: 1000 });
    await until(async () => (await openGames(limited)) === 10);
    await agents.step(turns(20));
    await whilePaused(limited, async () => assert.deepEqual(sums(await agents.step(turns(20))), Array(20).fill(2)));
    await until(async () => (await openGames(server)) === 10);
    assert.deepEqual(sums(await agents.step(turns(20))), Array(20).fill(3));
  });

  test("a step of many messages advances every game or none", async (t) => {
    const agents = await open(t, { addresses: [limited.grpc], count: 100 });
    const overflowing = turns(100).with(77, { observation: [3e38, 0] });
    await agents.step(overflowing);
    await assert.rejects(agents.step(overflowing), { reason: "POLICY_FAILED", rows: [77] });
    assert.deepEqual(sums(await agents.step(turns(100))).toSpliced(77, 1), Array(99).fill(2));
  });

  test("saved games resume where they were", async (t) => {
    const agents = await open(t, { count: 3, sample: true, seed: 2n ** 63n });
    await agents.step(turns(3));
    const snapshot = Snapshot.parse(JSON.stringify(await agents.snapshot()));
    const resumed = await open(t, { snapshot });
    assert.deepEqual(await resumed.step(turns(3)), await agents.step(turns(3)));
    await assert.rejects(open(t, { snapshot, count: 2 }), /holds 3 games, not 2/);
  });
});

describe("AgentGroup", () => {
  test("the game may overwrite its arrays as soon as it has submitted them", async (t) => {
    const group = (await connected(t, server.grpc)).group("adder");
    const arrays = [[1, 1], Float32Array.of(2, 2), Buffer.of(3, 3), Uint8ClampedArray.of(4, 4)];
    arrays.forEach((array, key) => group.submit(key, array));
    arrays.forEach((array) => array.fill(99));
    const decisions = await group.poll();
    assert.deepEqual(
      [0, 1, 2, 3].map((key) => decisions.get(key).action[0]),
      [1, 2, 3, 4],
    );
  });

  test("anything at all as an observation is only that agent's error", async (t) => {
    const group = (await connected(t, server.grpc)).group("adder");
    const junk = [
      undefined,
      null,
      "ab",
      {},
      [
        [1, 2],
        [3, 4],
      ],
      [1, undefined],
      [1, Symbol()],
      [1, null],
      [1, 1e39],
    ];
    junk.forEach((observation, key) => group.submit(key, observation));
    group.submit("orc", [1, 1]);
    assert.deepEqual([...(await group.poll()).keys()], ["orc"]);
    for (const key of junk.keys())
      assert.match(group.errors.get(key).message, RegExp(`^agent ${key}: the observation`));
  });

  test("an object among the members is refused, even if it is empty", async (t) => {
    const group = (await connected(t, server.grpc)).group("miner");
    group.submit("orc", { coin: [1, 2], "stats.mine": [3, 4], stats: { mana: 1 } });
    group.submit("elf", { coin: [1, 2], "stats.mine": [3, 4], bag: {} });
    await group.poll();
    assert.match(group.errors.get("orc").message, /"stats" is not one that the policy takes/);
    assert.match(group.errors.get("elf").message, /"bag" is not one that the policy takes/);
  });

  test("a list takes rows of any kind of array, which the game may then overwrite", async (t) => {
    const group = (await connected(t, server.grpc)).group("scout");
    const submit = (key, enemies) => group.submit(key, { ...SIGHT, enemies }, 0, { outputs: ["seen"] });
    const rows = [[1, 2], Float32Array.of(3, 4)];
    submit("rows", rows);
    rows.forEach((row) => row.fill(99));
    submit("none", undefined);
    submit("ragged", [[1, 2, 3], [4]]);
    submit("objects", [{ x: 1, y: 2 }]);
    group.submit("counted", { ...SIGHT, enemies: [1, 2], "enemies.count": 0 });
    const seen = Array.from(await group.poll(), ([key, { outputs }]) => [key, outputs.seen]);
    assert.deepEqual(Object.fromEntries(seen), { rows: [3, 10, 2], none: [3, 0, 0] });
    assert.match(group.errors.get("ragged").message, /"enemies" needs a flat array of 2 numbers as its row 0/);
    assert.match(group.errors.get("objects").message, /"enemies" needs a flat array/);
    assert.match(group.errors.get("counted").message, /"enemies.count" is filled in by the client/);
  });

  test("a demonstration may be the choice 0, and statistics are an object of numbers and booleans", async (t) => {
    const group = (await connected(t, server.grpc)).group("chooser");
    const stats = [{ won: true, coins: 2 }, new Map([["won", 1]]), { won: "yes" }, 1];
    for (const key of stats.keys()) {
      group.submit(key, { scores: [1, 3, 2], action_mask: [1, 1, 1], level: 1 }, 0, { action: 0 });
    }
    assert.equal((await group.poll()).get(0).action, 0);
    stats.forEach((each, key) => group.finish(key, 0, { stats: each }));
    await group.poll();
    assert.deepEqual([...group.errors.keys()], [1, 2, 3]);
  });

  test("a mistake in the call itself throws, and spawns nothing", async (t) => {
    const client = await connected(t, server.grpc);
    const group = client.group("adder");
    const snapshot = Snapshot.parse(readFileSync(new URL("../../stored/saved-game-1/adder.json", import.meta.url)));
    assert.throws(() => group.submit({}, [1, 1]), /a key is a string or an integer/);
    assert.throws(() => group.submit("orc", [1, 1], 0, { outputs: "value" }), /`outputs` is a list/);
    assert.throws(() => group.submit("orc", [1, 1], 0, { snapshot: "saved" }), /Snapshot.parse/);
    assert.throws(() => client.group("chooser").submit("orc", [1, 1], 0, { snapshot }), /of policy "adder"/);
    assert.throws(() => client.group("adder", { seed: 0.5 }), /`seed` must be a whole number/);
    await assert.rejects(group.poll(-1), /`timeoutMs`/);
    assert.deepEqual([(await group.poll()).size, group.errors.size], [0, 0]);
    await group.close();
    assert.throws(() => group.submit("orc", [1, 1]), /closed/);
  });

  test("groups of different policies share a client", async (t) => {
    const client = await connected(t, `${server.websocket}, ${limited.grpc}`);
    assert.ok((await client.policies()).some((policy) => policy.name === "chooser" && !policy.canSample));
    const [adders, choosers] = [client.group("adder"), client.group("chooser")];
    adders.submit("orc", [1, 2]);
    choosers.submit("orc", { scores: [1, 3, 2], action_mask: [true, false, true], level: 4 });
    const [added, chosen] = await Promise.all([adders.poll(), choosers.poll()]);
    assert.deepEqual([added.get("orc").action, chosen.get("orc").action], [[1, 2], 2]);
  });

  for (const transport of ["grpc", "websocket"]) {
    test(`a new DNS record takes its share, under the name's certificate, over ${transport}`, async (t) => {
      const records = [{ address: "127.0.0.1" }];
      t.mock.method(dns, "lookup", async () => records);
      const client = await connected(t, named[transport], { tls: { ca } });
      const group = client.group("adder");
      const step = () => {
        for (let key = 0; key < 8; key++) group.submit(key, [1, 1]);
        return group.poll();
      };
      await step();
      // The same server, in another spelling.
      records.push({ address: "::ffff:127.0.0.1" });
      await until(() => client.replicas[1]?.agents === 4);
      assert.deepEqual(sums(await step()), Array(8).fill(2));

      const stranger = named[transport].replace("replicas.test", "stranger.test");
      await assert.rejects(connect(stranger, { tls: { ca } }), /stranger\.test.*(altnames|certificate)/);
    });
  }
});

describe("load", () => {
  const adder = `${policies}/adder.onnx`;

  test("it takes paths, URLs and bytes, and its clients run side by side", async (t) => {
    const bytes = readFileSync(adder);
    const url = `data:;base64,${bytes.toString("base64")}`;
    const sources = [adder, pathToFileURL(adder), url, bytes, new Uint8Array(bytes).buffer];
    const clients = await Promise.all(sources.map((source) => load({ one: source, other: source })));
    t.after(() => Promise.all(clients.map((client) => client.close())));
    const groups = clients.flatMap((client) => [client.group("one"), client.group("other@1")]);
    // Long enough for the log of each agent to be replaced by a snapshot.
    for (let step = 1; step <= 70; step++) {
      groups.forEach((group, index) => group.submit("orc", [index, 0]));
      const polls = await Promise.all(groups.map((group) => group.poll()));
      assert.deepEqual(
        polls.flatMap(sums),
        Array.from(groups.keys(), (index) => step * index),
      );
    }
    assert.deepEqual(
      (await clients[0].policies()).map(({ name }) => name),
      ["one", "other"],
    );
    await assert.rejects(clients[0].describe("one@2"), { reason: "UNKNOWN_POLICY", message: /"one@1", "other@1"/ });
  });

  test("a file that it cannot run is named, with the cause", async () => {
    const bytes = readFileSync(adder);
    const edited = (from, to) => Buffer.from(bytes.toString("latin1").replaceAll(from, to), "latin1");
    const causes = [
      [`${policies}/nothing.onnx`, /nothing.onnx.*ENOENT/],
      [`http://${server.metrics}/nothing.onnx`, /HTTP 404/],
      [Buffer.from("<!doctype html><title>Not found</title>"), /not an ONNX file/],
      [bytes.subarray(0, -10), /damaged/],
      [new URL("../../foreign/sb3_ppo_cartpole.onnx", import.meta.url), /not a policy file/],
      [edited('"format_version": 1', '"format_version": 3'), /format version 3, but this Playcall reads 1 and 2/],
      [edited('"uses_reward"', '"uses_remark"'), /its graph has the inputs .*"reward"/],
      [edited("Add", "Odd"), /onnxruntime-web could not start it.*Odd/],
      [7, /takes a URL/],
    ];
    for (const [npc, cause] of causes) {
      await assert.rejects(load({ fine: adder, npc }), {
        message: RegExp(`^cannot load policy "npc".*${cause.source}`),
      });
    }
    for (const given of [undefined, adder, [adder], {}]) await assert.rejects(load(given), /a file for each name/);
    await assert.rejects(load({ "npc@2": adder }), /cannot be empty or contain "@"/);
  });
});

test("a bad address says what is wrong with it", async (t) => {
  t.mock.method(dns, "lookup", () => Promise.reject(new Error("ENOTFOUND")));
  await assert.rejects(connect("nowhere.test:50051"), { reason: "UNAVAILABLE", message: /nowhere.test:50051: ENOTF/ });
  await assert.rejects(connect(`http://${server.grpc}`), { reason: "BAD_INPUT", message: /HOST:PORT/ });
  await assert.rejects(connect(server.websocket, { tls: {} }), { reason: "BAD_INPUT", message: /wss:/ });
  await assert.rejects(connect(`ws://${server.metrics}/nothing`), { reason: "UNAVAILABLE", message: /HTTP \d+/ });
});

test("no name but localhost is trusted with an unencrypted token, or even looked up", async (t) => {
  const lookup = t.mock.method(dns, "lookup", () => Promise.reject(new Error("ENOTFOUND")));
  const addresses = ["localhost.test:1", "127.0.0.1.test:1", "127.0.0.256:1", "ws://localhost:1@replicas.test"];
  for (const address of addresses) await assert.rejects(connect(address, { token: "secret" }), /allowPlaintextToken/);
  assert.equal(lookup.mock.callCount(), 0);
  await assert.rejects(connect("wss://replicas.test", { token: "secret" }), /ENOTFOUND/);
  await assert.rejects(connect("replicas.test:1", { token: "secret", tls: {} }), /ENOTFOUND/);
  await assert.rejects(connect("replicas.test:1"), /ENOTFOUND/);
});

test("a damaged saved game says what is wrong with it", () => {
  const saved = { format: "playcall.snapshot", format_version: 1, policy: "adder", sample: false, games: [{}] };
  assert.equal(Snapshot.parse(saved).games[0].seed, 0n);
  assert.throws(() => Snapshot.parse({ ...saved, format_version: 3 }), /format version 3/);
  for (const game of [null, [], { seed: "-1" }, { seed: `${2n ** 64n}` }, { version: 1.5 }, { state: "?" }, { x: 1 }]) {
    assert.throws(() => Snapshot.parse({ ...saved, games: [game] }), { reason: "BAD_INPUT", message: /damaged/ });
  }
});
