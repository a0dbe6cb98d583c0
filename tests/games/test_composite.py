import pytest

from playcall.errors import BadInput
from tests.games.playing import make, play
from tests.games.toys import COUNTER


def counter(limit):
    return {"id": COUNTER.partition(":")[2], "options": {"max_episode_steps": limit}}


def test_a_member_rests_for_a_step_and_only_its_first_episode_is_paid():
    env = make("Composite", games={"long": counter(6), "short": counter(2)})
    seen = []
    episode = play(env, lambda observation: seen.append(observation["short"].item()) or {"long": 0, "short": 0})
    assert seen == [0, 1, 2, 0, 1, 2]
    assert [info["members"]["short"]["resting"] for info in episode.infos[1:]] == [False, False, True] * 2
    assert [info["members"]["short"]["reward"] for info in episode.infos[1:]] == [1, 1, 0] * 2
    assert (episode.rewards, episode.terminated) == ([2, 2, 1, 1, 1, 1], False)
    assert (episode.infos[-1]["long"], episode.infos[-1]["short"]) == (6, 2)


@pytest.mark.parametrize(
    "games", [[], {}, {"a": 3}, {"a": "some_module:Game-v0"}, {"a": {"id": "CartPole-v1", "x": 1}}]
)
def test_members_that_are_not_registered_games_are_refused(games):
    with pytest.raises(BadInput, match='the option "games" takes'):
        make("Composite", games=games)
