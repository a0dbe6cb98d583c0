"""What the shared tests of local policies leave out: the trainer's own graphs, and a real browser."""

import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
import torch

import playcall_server
from playcall.formats.spec import without_counts
from playcall_trainer.export.writing import export_policy
from tests.languages.builds import ROOT, run
from tests.languages.node.programs import NODE_CLIENT, node
from tests.trainer.patched_games import as_if_trained, stated

SEED = 2**63 + 7
STEPS = 12
TRAINED = (
    "server/playcall_server/policies/cartpole-memory.onnx",
    "server/playcall_server/policies/pong.onnx",
    "tests/stored/checkpoint-1/dqn-exported/policy.onnx",
    "tests/stored/checkpoint-2/trading/policy.onnx",
)
PLAY = """async ({ load, Snapshot }, { file, seed, sample, steps, saved }) => {
    const client = await load({ npc: file });
    const group = client.group("npc", { seed: BigInt(seed), sample });
    const decisions = [];
    const outputs = (await client.describe("npc")).outputs.map(({ name }) => name);
    let snapshot = saved && Snapshot.parse(saved);
    for (const { observation, action } of steps) {
        group.submit("orc", observation[""] ?? observation, 0.5, { snapshot, outputs, action: action?.[""] ?? action });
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
        play = {"file": str(path), "seed": str(SEED), "sample": spec.noise_size > 0, "steps": []}
        decisions, outputs = [], [space.name for space in spec.outputs]
        with client.agent("npc", sample=play["sample"], seed=SEED) as agent:
            for step in range(STEPS):
                if saved and step == 3:
                    agent.snapshot().save(saved)
                    play, decisions = play | {"saved": saved.read_text(encoding="utf-8"), "steps": []}, []
                seen = draw(without_counts(spec.observations + spec.critic_only), random)
                shown = draw(spec.actions, random) if step % 4 == 1 else None
                action = shown and shown.get("", shown)
                decisions.append(agent.step(seen.get("", seen), 0.5, outputs=outputs, action=action))
                play["steps"].append({"observation": flat(seen), "action": shown and flat(shown)})
    return play, decisions


def draw(spaces, random):
    members = {}
    for space in spaces:
        spread = 0.1 if space.dtype.kind == "f" else 100
        numbers = np.clip(random.normal(0, spread, space.shape), *space.bounds).astype(space.dtype)
        members[space.name] = numbers[: random.integers(len(numbers) + 1)] if space.count else numbers
    return members


def flat(members):
    members = members if isinstance(members, dict) else {"": members}
    return {name: np.ravel(numbers).tolist() for name, numbers in members.items()}


def write_hunter(path):
    """Has entity attention, a critic-only member and a memory, and remembers its last action of either kind."""
    torch.manual_seed(0)
    seen = {"self": {"shape": [3]}, "foes": {"shape": [5], "up_to": 4}, "hidden": {"shape": [2], "critic_only": True}}
    actions = {"aim": {"shape": [2], "low": [-2, 0], "high": [1, 3]}, "move": {"choices": [2, 4]}}
    policy = as_if_trained(stated(seen, actions, network={"memory": "lstm", "last_action": True})[1])
    export_policy(policy, policy.spec(), path)
    return path


def assert_agree(decisions, expected):
    for decision, wanted in zip(decisions, expected, strict=True):
        action = {name: pytest.approx(numbers, abs=2e-4) for name, numbers in flat(wanted.action).items()}
        assert flat(decision["action"]) == action
        assert decision["outputs"].keys() == wanted.outputs.keys() != set()
        for name, numbers in wanted.outputs.items():
            bound = 2e-4 * (1 + float(np.abs(numbers).max()))
            assert np.ravel(decision["outputs"][name]) == pytest.approx(np.ravel(numbers), abs=bound)


def test_policies_that_the_trainer_exported_act_in_node_as_they_do_in_python(tmp_path):
    files = [*(ROOT / path for path in TRAINED), write_hunter(tmp_path / "hunter.onnx")]
    plays, expected = zip(*map(expected_play, files), strict=True)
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
