"""What the shared tests of local policies leave out: the trainer's own graphs, and a real browser."""

import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest

import playcall_server
from tests.languages.builds import ROOT, run
from tests.languages.node.programs import NODE_CLIENT, node

SEED = 2**63 + 7
STEPS = 12
TRAINED = (
    "server/playcall_server/policies/cartpole-memory.onnx",
    "server/playcall_server/policies/pong.onnx",
    "tests/stored/checkpoint-1/dqn-exported/policy.onnx",
    "tests/stored/checkpoint-2/trading/policy.onnx",
)
PLAY = """async ({ load, Snapshot }, { file, seed, sample, observations, saved }) => {
    const client = await load({ npc: file });
    const group = client.group("npc", { seed: BigInt(seed), sample });
    const decisions = [];
    const outputs = (await client.describe("npc")).outputs.map(({ name }) => name);
    let snapshot = saved && Snapshot.parse(saved);
    for (const observation of observations) {
        group.submit("orc", observation[""] ?? observation, 0.5, { snapshot, outputs });
        decisions.push((await group.poll()).get("orc") ?? group.errors.get("orc").message);
        snapshot = undefined;
    }
    await client.close();
    return decisions;
}"""


def expected_play(path, *, saved=None):
    """The arguments of PLAY, and Python's decisions for them. With `saved`, a path, it resumes a game under way."""
    random = np.random.default_rng(0)
    with playcall_server.load(f"npc={path}") as client:
        spec = client.describe("npc").spec
        play = {"file": str(path), "seed": str(SEED), "sample": spec.noise_size > 0, "observations": []}
        decisions, outputs = [], [space.name for space in spec.outputs]
        with client.agent("npc", sample=play["sample"], seed=SEED) as agent:
            for step in range(STEPS):
                if saved and step == 3:
                    agent.snapshot().save(saved)
                    play, decisions = play | {"saved": saved.read_text(encoding="utf-8"), "observations": []}, []
                seen = {space.name: observe(space, random) for space in spec.observations}
                decisions.append(agent.step(seen.get("", seen), 0.5, outputs=outputs))
                play["observations"].append({name: array.ravel().tolist() for name, array in seen.items()})
    return play, decisions


def observe(space, random):
    numbers = random.integers(256, size=space.shape) if space.dtype == np.uint8 else random.normal(0, 0.1, space.shape)
    return np.clip(numbers, *space.bounds).astype(space.dtype)


def assert_agree(decisions, expected):
    for decision, wanted in zip(decisions, expected, strict=True):
        assert np.ravel(decision["action"]) == pytest.approx(np.ravel(wanted.action), abs=2e-4)
        assert decision["outputs"].keys() == wanted.outputs.keys() != set()
        for name, numbers in wanted.outputs.items():
            bound = 2e-4 * (1 + float(np.abs(numbers).max()))
            assert np.ravel(decision["outputs"][name]) == pytest.approx(np.ravel(numbers), abs=bound)


def test_policies_that_the_trainer_exported_act_in_node_as_they_do_in_python(tmp_path):
    plays, expected = zip(*(expected_play(ROOT / path) for path in TRAINED), strict=True)
    (tmp_path / "plays.json").write_text(json.dumps(plays), encoding="ascii")
    program = f"""
        import * as local from "playcall/local";
        const plays = JSON.parse((await import("node:fs")).readFileSync(process.argv[1]));
        console.log(JSON.stringify(await Promise.all(plays.map((play) => ({PLAY})(local, play)))));"""
    printed = run(node(), "--input-type=module", "-e", program, tmp_path / "plays.json", cwd=NODE_CLIENT)
    for decisions, wanted in zip(json.loads(printed), expected, strict=True):
        assert_agree(decisions, wanted)


def test_a_browser_resumes_a_saved_game_and_samples_as_a_server_does(page, policies, tmp_path):
    node()
    play, expected = expected_play(policies / "recurrent.onnx", saved=tmp_path / "orc.json")
    shutil.copytree(ROOT / "examples/arena/vendor", tmp_path, dirs_exist_ok=True)
    shutil.copy(play["file"], tmp_path / "npc.onnx")
    imports = json.dumps({"imports": {"onnxruntime-web/wasm": "./onnxruntime.js"}})
    (tmp_path / "index.html").write_text(f'<script type="importmap">{imports}</script>', encoding="ascii")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as files:
        Thread(target=files.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{files.server_port}")
        in_page = f'async (play) => ({PLAY})(await import("./playcall.js"), play)'
        assert_agree(page.evaluate(in_page, play | {"file": "npc.onnx"}), expected)
        files.shutdown()
