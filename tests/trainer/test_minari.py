import gymnasium
import minari
import numpy as np
import pytest
from minari.data_collector import EpisodeBuffer

import playcall_trainer
from playcall.errors import BadInput
from playcall_trainer.experience.recorded.minari import MinariEpisodes
from tests.trainer.commands import trainer

NAME = "minari:pole/balanced-v0"


@pytest.fixture
def collected(tmp_path, monkeypatch):
    """Minari writes a scripted player's episodes. The first is thrown, and the others time out."""
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    game, buffers = gymnasium.make("CartPole-v1", max_episode_steps=100), []
    for seed in range(12):
        seen, steps = [game.reset(seed=seed)[0]], []
        while not (steps and any(steps[-1][2:])):
            action = int(seed > 0 and seen[-1] @ [0.1, 0.5, 5, 1] > 0)
            observation, *outcome, _ = game.step(action)
            seen.append(observation)
            steps.append((action, *outcome))
        columns = zip(("actions", "rewards", "terminations", "truncations"), zip(*steps, strict=True), strict=True)
        buffers.append(EpisodeBuffer(observations=np.array(seen), **{key: list(each) for key, each in columns}))
    with pytest.warns(UserWarning):  # Minari asks for an author and a description.
        return minari.create_dataset_from_buffers(NAME.removeprefix("minari:"), buffers, env=game)


def test_a_minari_data_set_is_read_whole_and_cloned(collected, tmp_path):
    thrown, timed_out, *_ = MinariEpisodes(NAME).everything()
    assert (thrown.terminated[-1], thrown.final_observations, timed_out.truncated.sum()) == (True, {}, 1)
    observations = np.concatenate([timed_out.observations[""], timed_out.final_observations[""]])
    np.testing.assert_array_equal(observations, collected[1].observations)
    np.testing.assert_array_equal(timed_out.actions[""], collected[1].actions)

    result = playcall_trainer.train(episodes=NAME, game="CartPole-v1", steps=8000, out=tmp_path / "run")
    assert result.evaluate(episodes=5)["mean_return"] > 100
    with pytest.raises(BadInput, match="`minari download pole/absent-v0`"):
        trainer("train", "--from", "minari:pole/absent-v0", "--out", tmp_path / "other")
    with pytest.raises(BadInput, match=NAME):
        trainer("train", "--from", NAME, "--game", "Acrobot-v1", "--out", tmp_path / "other")
