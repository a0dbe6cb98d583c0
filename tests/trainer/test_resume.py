import resource
import shutil
import signal
from pathlib import Path

import pytest
import torch

from playcall.errors import BadInput, PolicyFailed
from playcall.formats.spec import GameSpec
from playcall.games import capped
from playcall_trainer.runs.storage.checkpoints import Checkpoint
from playcall_trainer.runs.storage.folder import RunFolder
from playcall_trainer.runs.storage.logs import read_metrics
from tests.support.processes import python
from tests.trainer.commands import TRAINER, learn, running, settings, trainer

COMMON = settings(evaluation="{episodes: 2, every: 1000}", checkpoints="{every: 500, keep: 9}", steps=3000)
REPLAY = settings(agent__start=200, agent__updates=1, agent__replay__batch=16, agent__replay__capacity=700)
RECIPES = {
    "recurrent ppo": ["cartpole-memory", *settings(game__copies=4, agent__epochs=2, agent__rewards__normalise=True)],
    "prioritised dqn": ["cartpole-dqn", *REPLAY, *settings(agent__replay__prioritised=True, network__frames=2)],
    "sac": ["pendulum-sac", *REPLAY],
    "ddpg": ["pendulum-ddpg", *REPLAY],
}
RECIPES = {name: [*arguments, *COMMON] for name, arguments in RECIPES.items()}
PPO = RECIPES["recurrent ppo"]


def assert_same_run(first, second):
    for load in (RunFolder.load_last, RunFolder.load_best):
        torch.testing.assert_close(load(first).weights, load(second).weights, rtol=0, atol=0)
    logs = [[row | {"seconds": 0} for row in read_metrics(folder.metrics)] for folder in (first, second)]
    assert logs[0] == logs[1]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return learn(PPO, tmp_path_factory.mktemp("unbroken"))


@pytest.fixture
def copy(unbroken, tmp_path):
    return RunFolder(Path(shutil.copytree(unbroken.path, tmp_path / "copy")))


@pytest.mark.parametrize("name", RECIPES)
def test_a_killed_run_resumes_to_the_same_weights_bit_for_bit(tmp_path, name):
    killed = RunFolder(tmp_path / "killed")
    with running("train", *RECIPES[name], "--out", killed.path, until=lambda: len(killed.checkpoints()) >= 3):
        pass
    assert killed.load_last().steps < 2900
    assert_same_run(learn(RECIPES[name], killed.path, resume=True), learn(RECIPES[name], tmp_path / "unbroken"))


RESEARCH = {
    "fourrooms-sil": settings(agent__auxiliary="{batch: 2}", agent__self_imitation__replay__prioritised=True),
    "fourrooms-nec": settings(agent__start=100),
    "fourrooms-hierarchical": settings(agent__start=100, agent__updates=1),
    "hydra-dqn": settings(agent__start=100, agent__updates=1),
    "flappy-maml": settings(agent__inner__rollout=8),
}


@pytest.mark.parametrize("name", RESEARCH)
def test_a_research_agent_resumes_to_the_same_weights_bit_for_bit(tmp_path, name):
    brief = settings(game__copies=4, steps=900, evaluation="{episodes: 0}", checkpoints="{every: 500}")
    arguments = [name, *RESEARCH[name], *brief]
    whole = learn(arguments, tmp_path)
    expected = whole.load_last().weights
    whole.checkpoints()[-1].unlink()
    assert 400 < whole.load_last().steps < 700
    torch.testing.assert_close(learn(arguments, tmp_path, resume=True).load_last().weights, expected, rtol=0, atol=0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_saves_a_checkpoint_and_nobody_else_may_join_the_run(unbroken, tmp_path, number):
    folder, rarely = RunFolder(tmp_path), settings(checkpoints__every=10**6)

    def under_way():
        return folder.metrics.exists() and read_metrics(folder.metrics)

    with running("train", *PPO, *rarely, "--out", tmp_path, until=under_way) as process:
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(BadInput, match="another process is training"):
            learn(PPO, tmp_path, resume=True)
        process.send_signal(number)
        process.send_signal(signal.SIGCONT)
        assert "go on with --resume" in process.communicate()[1]
        assert process.returncode == 128 + number
    assert len(folder.checkpoints()) == 1
    assert_same_run(learn(PPO, tmp_path, resume=True), unbroken)


@pytest.mark.parametrize("damage", ["cut short", "one bit"])
def test_a_damaged_checkpoint_falls_back_to_the_one_before(unbroken, copy, capsys, damage):
    newest = copy.checkpoints()[-1]
    data = bytearray(newest.read_bytes())
    data[data.index(copy.load_last().weights["network.head.logits.weight"].numpy().tobytes())] ^= 1
    newest.write_bytes(data[:5000] if damage == "cut short" else data)
    learn(PPO, copy.path, resume=True)
    assert f"warning: {newest} is damaged" in capsys.readouterr().err
    assert_same_run(copy, unbroken)


def test_a_full_disk_loses_nothing_already_saved(copy):
    before = {path: path.read_bytes() for path in copy.best.parent.iterdir()}
    command = *TRAINER, "train", "--out", copy.path, "--resume", "--steps=4000", *settings(evaluation__episodes=0)
    result = python(
        *command, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    )
    assert "Traceback" not in result.stderr
    assert "File too large" in result.stderr and "checkpoints/step-" in result.stderr
    assert {path: path.read_bytes() for path in copy.best.parent.iterdir()} == before


def test_a_finished_run_goes_further_with_more_steps_and_keeps_the_last_few(copy):
    assert learn(PPO, copy.path, resume=True).load_last().steps == 2944
    trainer("train", "--out", copy.path, "--resume", "--steps", 4100, *settings(checkpoints__keep=2))
    assert [Checkpoint.load(path).steps for path in copy.checkpoints()] == [3584, 4096]
    assert copy.best.exists() and copy.policy.exists()


def test_a_run_is_not_resumed_as_another(copy):
    with pytest.raises(BadInput, match=r'begun with "agent\.epochs" as 2, so it cannot be resumed with 3'):
        learn([*PPO, "agent.epochs=3"], copy.path, resume=True)


def test_atari_resumes_with_fresh_episodes_and_says_so(tmp_path, capsys):
    brief = [
        "spaceinvaders-dqn",
        "game.copies=2",
        "agent.start=60",
        "agent.replay.capacity=500",
        "evaluation.episodes=0",
    ]
    before = learn([*brief, "steps=80"], tmp_path).load_last().ranks[0]["agent"]
    after = learn([*brief, "steps=112"], tmp_path, resume=True).load_last().ranks[0]["agent"]
    assert "start fresh episodes" in capsys.readouterr().err
    assert (before["target"]["_updates"], after["target"]["_updates"]) == (4, 8)
    # The last steps before the break lead nowhere, so nothing is learnt from them.
    assert (~after["replay"]["_ring"]["complete"][:112]).nonzero().flatten().tolist() == [78, 79, 110, 111]


def test_a_run_starts_from_anothers_weights(unbroken, tmp_path):
    frozen = [*PPO, f"start_from={unbroken.path}", "agent.learning_rate=0", "steps=128", "seed=5"]
    ours, theirs = learn(frozen, tmp_path / "next").load_last().weights, unbroken.load_best().weights
    assert all(torch.equal(ours[name], theirs[name]) for name in ours if name.startswith("network"))
    with pytest.raises(BadInput, match=r"has another network: its .* is \[64, 4\], and this recipe's is \[8, 4\]"):
        learn([*frozen, "network.units=[8]"], tmp_path / "other")


@pytest.mark.parametrize("stop", ["stop_at=5", "stop_below=400"])
def test_a_run_stops_early_at_its_target_or_below_its_floor(tmp_path, stop):
    assert learn([*PPO, f"evaluation.{stop}"], tmp_path).load_last().steps == 1024


def test_evaluation_may_use_other_game_options(tmp_path):
    best = learn([*PPO, "steps=128", "evaluation.game_options.max_episode_steps=3"], tmp_path).load_best()
    assert best.spec.about["evaluation_return"] == "3"
    assert best.spec.game.options == {"hide": [1, 3], "max_episode_steps": 3}


def test_a_game_with_no_time_limit_is_evaluated_to_an_end(tmp_path):
    cliff = [
        *PPO,
        "game={id: CliffWalking-v1, copies: 4}",
        "steps=128",
        "evaluation.episodes=1",
        "agent.learning_rate=0",
    ]
    assert capped(GameSpec("CliffWalking-v1"), None).options == {"max_episode_steps": 10_000}
    assert (
        float(learn([*cliff, "evaluation.max_steps=20"], tmp_path).load_best().spec.about["evaluation_return"]) <= -20
    )


def test_a_new_test_of_the_weights_is_not_held_to_the_old_best_score(copy):
    best = learn([*PPO, "steps=3100", "evaluation.max_steps=3"], copy.path, resume=True).load_best()
    assert (best.steps, best.spec.about["evaluation_return"]) == (3072, "3")


def test_a_run_that_gives_up_publishes_nothing(tmp_path):
    with pytest.raises(PolicyFailed, match="gave up"):
        trainer(
            "train", *PPO, "--set=evaluation.stop_below=400", "--out", tmp_path / "run", "--publish", tmp_path / "p"
        )
    assert not list(tmp_path.glob("p/*"))


def test_bad_evaluation_options_are_refused_before_training(tmp_path):
    with pytest.raises(BadInput, match="gravity"):
        learn([*PPO, "evaluation.game_options.gravity=3"], tmp_path / "run")
    assert not (tmp_path / "run").exists()
