"""The imitation loss, from recordings and from policy files."""

from contextlib import closing
from statistics import fmean

import numpy as np
import pytest
import torch

from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall.formats.spec import GameSpec
from playcall.games import make_games
from playcall_trainer.agents.shared.imitation import demonstrations
from playcall_trainer.agents.shared.imitation.settings import ImitationSettings
from playcall_trainer.evaluation.episodes import evaluate
from playcall_trainer.export.graphs import TorchGraph
from playcall_trainer.export.writing import export_policy
from playcall_trainer.networks.actions import MASKED
from playcall_trainer.objectives.imitation import large_margin_loss, smoothed_cross_entropy
from playcall_trainer.tensors import concatenate
from tests.foreign.graphs import SAMPLES
from tests.games.toys import STRICT
from tests.trainer.commands import trainer
from tests.trainer.teaching import assert_resumes_exactly, column, learner, learnt
from tests.trainer.teaching_games import PASSWORD, STAIRS_FOR_TWO

SMALL = {"units": [16]}
GRU = SMALL | {"memory": {"kind": "gru", "size": 16}, "last_action": True}
PPO = {"rollout": 16, "epochs": 2, "minibatches": 2, "learning_rate": 0.01}
REPLAY = {"start": 32, "updates": 2, "rollout": 4, "learning_rate": 0.01, "replay": {"batch": 16}}
FIRMLY = {"weight": 10, "batch": 32, "sequence_length": 4}


def save(path, observations, actions, ends, **more):
    ends = np.array(ends, bool)
    recording = Recording(observations, actions, np.zeros(len(ends)), ends, np.zeros_like(ends), {}, **more)
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        recording.save(file)
    return str(path)


def passwords(path, delay=0, wrong=0, **more):
    """One episode for each secret, whose last choice is `wrong` above the right one."""
    seen = np.array([[secret, *[3] * delay] for secret in range(3)])
    chosen = np.array([[*[0] * delay, (secret + wrong) % 3] for secret in range(3)])
    return save(path, {"": seen.ravel()}, {"": chosen.ravel()}, ([False] * delay + [True]) * 3, **more)


def share_right(folder, delay=0):
    last = folder.load_last()
    with closing(make_games(GameSpec(PASSWORD, {"delay": delay}), 30)) as games:
        played = evaluate(TorchGraph(last.policy(), last.spec), games, 30, 0, sample=False)
    return fmean(info["right"] for info in played.last_infos)


def password_game(delay=0):
    return {"id": PASSWORD, "options": {"delay": delay}, "copies": 4}


@pytest.fixture(scope="module")
def remembering_teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    imitate = FIRMLY | {"from": passwords(folder / "shown.npz", delay=2)}
    run = learnt(folder / "run", game=password_game(2), network=GRU, agent=PPO, imitate=imitate, steps=1500)
    export_policy(run.load_last().policy(), run.load_last().spec, run.policy)
    return run


def test_the_losses_match_their_formulas_and_ignore_masked_choices():
    logits, choice = torch.tensor([[[[0.0, np.log(3), MASKED]]]]).float(), torch.tensor([[[1.0]]])
    expected = -(0.05 * np.log(0.25) + 0.95 * np.log(0.75))
    assert smoothed_cross_entropy(logits, logits > MASKED, choice, 0.1).item() == pytest.approx(expected)
    assert large_margin_loss(logits, choice, 0.8).item() == 0
    assert large_margin_loss(logits, choice - 1, 0.8).item() == pytest.approx(np.log(3) + 0.8)


@pytest.mark.parametrize(
    "agent",
    [PPO, {"kind": "a2c", "learning_rate": 0.01}, REPLAY | {"kind": "dqn"}, REPLAY | {"kind": "sac"}],
    ids=lambda agent: agent.get("kind", "ppo"),
)
def test_an_algorithm_learns_from_recordings_what_no_reward_tells_it(tmp_path, agent):
    imitate = FIRMLY | {"from": passwords(tmp_path / "shown.npz")}
    run = learnt(tmp_path / "run", game=password_game(), network=SMALL, agent=agent, imitate=imitate, steps=600)
    assert share_right(run) == 1
    assert column(run, "demonstrated_steps")[-1] == 3


def test_a_memory_learns_from_sequences_that_cross_the_ends_of_episodes(remembering_teacher):
    assert share_right(remembering_teacher, delay=2) == 1


def test_continuous_actions_are_imitated_in_the_games_units_and_keep_their_noise(tmp_path):
    seen = np.random.default_rng(0).uniform(-1, 1, (50, 3)).astype(np.float32)
    path = save(tmp_path / "shown.npz", {"": seen}, {"": np.full((50, 1), 1.5, np.float32)}, [False] * 49 + [True])
    game, agent = {"id": "Pendulum-v1", "copies": 4}, PPO | {"policy_weight": 0}
    run = learnt(tmp_path / "run", game=game, network=SMALL, agent=agent, imitate=FIRMLY | {"from": path}, steps=1500)
    policy = run.load_last().policy()
    noise = torch.full((50, policy.noise_size), 0.5)
    actions, _, _ = policy({"": torch.tensor(seen)}, {}, torch.zeros(50), torch.zeros(50, dtype=bool), noise)
    assert actions[""].detach().numpy() == pytest.approx(1.5, abs=0.15)
    assert policy.network.head.log_std.exp().item() == pytest.approx(0.5)


def test_a_drawn_step_is_what_the_policy_would_have_seen_in_that_episode(tmp_path):
    seen, ends = np.arange(1, 22, dtype=np.float32).reshape(7, 3), np.array([0, 0, 0, 1, 0, 0, 1], bool)
    actions, rewards = np.linspace(-2, 2, 7, dtype=np.float32)[:, None], np.arange(7) + 10.0
    np.savez(path := tmp_path / "shown.npz", obs=seen, actions=actions, rewards=rewards, dones=ends)
    network = GRU | {"frames": 3, "last_reward": True}
    with learner(episodes={"path": str(path), "copies": 1}, game="Pendulum-v1", agent="bc", network=network) as own:
        played = concatenate([each.trajectory for each in own.source.segments(own.agent.explore, 7)])
    with learner(game="Pendulum-v1", network=network, imitate={"from": str(path), "batch": 64}) as own:
        drawn = own.imitation.demonstrations.draw()
    rows = {value: time for time, value in enumerate(played.observations["observation"][:, 0, 0, 0].tolist())}
    times = drawn.observations["observation"][:, :, 0, 0].clone().apply_(rows.get).long()
    assert times.unique().tolist() == list(range(7))
    torch.testing.assert_close(drawn.observations, {key: each[times, 0] for key, each in played.observations.items()})
    torch.testing.assert_close((drawn.actions, drawn.starts), (played.actions[times, 0], played.starts[times, 0]))


@pytest.mark.parametrize("cloning", [False, True])
def test_where_any_step_is_marked_as_a_demonstration_the_others_are_not_imitated(tmp_path, cloning):
    folder, marks = tmp_path / "recorded", np.array([False] * 9 + [True] * 3)
    seen = np.tile(np.arange(3), 4)
    save(folder / "taken-over.npz", {"": seen}, {"": (seen + ~marks) % 3}, [False] * 11 + [True], demonstrated=marks)
    for number in range(4):
        passwords(folder / f"played-{number}.npz", wrong=1, demonstrated=np.zeros(3, bool) if number % 2 else None)
    clone = {"agent": {"kind": "bc", "learning_rate": 0.03}, "episodes": {"path": str(folder), "copies": 2}}
    keys = clone if cloning else {"agent": PPO, "imitate": FIRMLY | {"from": str(folder)}}
    run = learnt(tmp_path / "run", game=password_game(), network=SMALL, steps=800, **keys)
    assert share_right(run) == 1


def test_a_clone_does_not_log_its_teachers_return_as_its_own(tmp_path):
    np.savez(path := tmp_path / "shown.npz", obs=[[1.0], [2.0]], actions=[0, 1], rewards=[3, 4], dones=[0, 1])
    run = learnt(tmp_path / "run", episodes=str(path), agent="bc", steps=600)
    assert (column(run, "return"), set(column(run, "recorded_return"))) == ([], {7})


def test_a_demonstration_that_its_mask_forbids_is_left_out_with_a_warning(tmp_path, capsys):
    observations = {"board": np.zeros((2, 3), np.float32), "action_mask": np.array([[1, 0, 1, 1, 1]] * 2, np.uint8)}
    path = save(tmp_path / "shown.npz", observations, {"": np.array([[1, 0], [2, 1]])}, [False, True])
    game = {"id": STRICT, "options": {"spaces": "masked"}, "copies": 2}
    run = learnt(tmp_path / "run", game=game, agent=PPO, network=SMALL, imitate=path, steps=64)
    assert column(run, "demonstrated_steps")[-1] == 1
    assert max(column(run, "imitation_loss")) < 2
    assert "forbidden by their own" in capsys.readouterr().err


def test_demonstrations_beyond_the_memory_limit_push_out_the_oldest_whole_episodes(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(demonstrations, "_MOST_BYTES", 1000)
    for number in range(9):
        passwords(tmp_path / "shown" / f"{number}.npz", delay=2, wrong=number < 5)
    imitate = {"from": str(tmp_path / "shown"), "sequence_length": 3}
    with learner(game=password_game(2), network=GRU, imitate=imitate) as own:
        drawn = own.imitation.demonstrations.draw()
    assert drawn.actions[2].flatten().tolist() == drawn.observations["observation"][0].flatten().tolist()
    assert "only the latest are imitated" in capsys.readouterr().err


@pytest.mark.parametrize("agent", [PPO, {"kind": "bc", "learning_rate": 0.02}], ids=["ppo", "bc"])
def test_a_policy_file_with_a_memory_teaches_a_network_of_another_shape(tmp_path, remembering_teacher, agent):
    imitate, network = FIRMLY | {"from": str(remembering_teacher.policy)}, {"units": [8], "frames": 3}
    run = learnt(tmp_path, game=password_game(2), network=network, agent=agent, imitate=imitate, steps=1500)
    assert share_right(run, delay=2) == 1


def test_a_teacher_carries_its_state_through_columns_that_repeat_and_rounds_that_end(remembering_teacher):
    imitate = {"from": str(remembering_teacher.policy)}
    with learner(game=password_game(2) | {"copies": 8}, agent=PPO, imitate=imitate) as own:
        teacher, own.source.on_played = own.imitation.teacher, None
        first, second, third = (own.source.segments(own.agent.explore, 1)[0].trajectory for _ in range(3))
    teacher.label(first, range(8), np.zeros((1, 8)))
    teacher.end_round()
    teacher.label(concatenate([second, third], dim=1), [*range(8), *range(8)], np.zeros((1, 16)))
    secrets = first.observations["observation"].flatten().tolist()
    assert len(set(secrets)) > 1
    assert teacher._labelled[-1].actions[0, 8:, 0].tolist() == secrets


def test_an_imported_model_with_a_memory_is_a_teacher_too(tmp_path):
    teacher = tmp_path / "imported.onnx"
    trainer("import", SAMPLES / "sb3_lstm_cartpole_novel.onnx", "-o", teacher)
    game = {"id": "CartPole-v1", "options": {"hide": [1, 3]}}
    network = {"frames": 4, "last_action": True, "units": [32]}
    run = learnt(tmp_path / "run", game=game, network=network, agent="bc", imitate=str(teacher), steps=16_000)
    assert column(run, "return")[-1] > 2 * column(run, "return")[0]


def test_each_of_several_policies_takes_its_own_part_of_a_folder(tmp_path, capsys):
    passwords(tmp_path / "hunter" / "shown.npz")
    (tmp_path / "scout.onnx").touch()
    settings = ImitationSettings.model_validate(str(tmp_path))
    found = [settings.of_policy(name).path for name in ("hunter", "scout", "prey")]
    assert found == [str(tmp_path / "hunter"), str(tmp_path / "scout.onnx"), None]
    assert 'holds nothing for the policy "prey"' in capsys.readouterr().err


def test_the_agents_of_a_multi_agent_game_imitate_too(tmp_path):
    seen = np.array([[9, time] for time in range(9)], np.float32)
    path = save(tmp_path / "shown.npz", {"": seen}, {"": np.ones(9, int)}, [False] * 8 + [True])
    game = {"id": STAIRS_FOR_TWO, "copies": 2}
    taught = learnt(tmp_path / "a", game=game, network=GRU, agent=PPO, imitate=FIRMLY | {"from": path}, steps=600)
    export_policy(taught.load_last().policy(), taught.load_last().spec, taught.policy)
    imitate = FIRMLY | {"from": str(taught.policy)}
    pupil = learnt(tmp_path / "b", game=game, network=SMALL, agent=PPO, imitate=imitate, steps=600)
    assert max(column(run, "imitation_loss")[-1] for run in (taught, pupil)) < 0.25


@pytest.mark.parametrize("teacher", ["recordings", "policy"])
def test_a_recurrent_run_that_imitates_resumes_exactly(tmp_path, remembering_teacher, teacher):
    path = passwords(tmp_path / "shown.npz", delay=2) if teacher == "recordings" else str(remembering_teacher.policy)
    imitate, agent = {"from": path, "batch": 16, "sequence_length": 5}, PPO | {"rollout": 7}
    assert_resumes_exactly(
        tmp_path / "run", game=password_game(2), network=GRU, agent=agent, imitate=imitate, steps=112
    )


@pytest.mark.parametrize(
    ("agent", "network"), [(PPO, SMALL), (PPO, GRU), (REPLAY | {"kind": "dqn"}, SMALL)], ids=["ppo", "gru", "dqn"]
)
def test_a_compiled_update_follows_the_batches_and_the_fading_as_an_eager_one_does(tmp_path, agent, network):
    imitate = FIRMLY | {"from": passwords(tmp_path / "shown.npz", delay=2), "weight": {"start": 3, "steps": 300}}
    weights = []
    for compiled in (False, True):
        keys = {"game": password_game(2), "agent": agent, "network": network, "imitate": imitate}
        with learner(**keys) as own:
            if compiled:
                own.agent.gradient_step.compile(pytest.fail)
            while own.clock.steps < 500:
                own.train_round()
            weights.append(own.weights())
    torch.testing.assert_close(*weights, atol=2e-3, rtol=0)


def test_a_mistake_is_refused_before_training_in_one_line_that_names_the_key(tmp_path, remembering_teacher):
    (tmp_path / "empty").mkdir()
    (tmp_path / "broken.onnx").write_text("no")
    shown = passwords(tmp_path / "shown.npz")
    for keys, message in (
        ({"imitate": {}}, '"imitate.from" is missing'),
        ({"imitate": {"form": "x"}}, 'unknown key "imitate.form"; did you mean "imitate.from"'),
        ({"imitate": {"from": shown, "weight": -1}}, '"imitate.weight" is -1'),
        ({"imitate": shown, "agent": "a3c"}, 'a3c takes no "imitate"'),
        ({"imitate": shown, "agent": "bc"}, 'name a policy file in "imitate.from"'),
        ({"imitate": str(tmp_path / "absent")}, '"imitate.from" .*absent does not exist'),
        ({"imitate": str(tmp_path / "absent.onnx")}, '"imitate.from" .*absent.onnx'),
        ({"imitate": str(tmp_path / "empty")}, '"imitate.from" .*holds no recorded episodes'),
        ({"imitate": str(tmp_path / "broken.onnx")}, '"imitate.from" .*is not a policy file'),
        ({"imitate": shown}, r'"imitate.from" .*have shape \[\] per step, not \[4\]'),
        ({"imitate": str(remembering_teacher.policy)}, r'"imitate.from" .*its observations are .* but the game'),
    ):
        with pytest.raises(BadInput, match=message) as refusal:
            learnt(tmp_path / "run", game="CartPole-v1", **keys)
        assert "\n" not in str(refusal.value)
        assert not (tmp_path / "run").exists()
