import sys

import gymnasium
import imageio.v2 as imageio
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec, PolicySpec
from playcall.games import flatten_space, make_games, make_one
from playcall.games.episodes import check_fit, play_episodes
from playcall.games.viewers import open_viewers
from tests.games.toys import COUNTER, STRICT

SHORT_PONG = GameSpec("ALE/Pong-v5", {"size": 42, "max_frames": 120})


def always(action):
    return lambda observations, rewards, starts: {"": np.full(len(starts), action)}


def test_a_time_limit_gives_the_final_observation_and_the_next_episodes_first():
    games = make_games(GameSpec(COUNTER), 2)
    games.reset(0)
    outcomes = [games.step({"": np.zeros(2, int)}) for _ in range(6)]
    assert [outcome.observations[""][0, 0] for outcome in outcomes] == [1, 2, 3, 4, 0, 1]
    assert [outcome.truncated[0] for outcome in outcomes] == [False] * 4 + [True, False]
    assert outcomes[4].final_observations[""].tolist() == [[5], [5]]


def test_any_number_of_copies_plays_the_same_episodes():
    played = [play_episodes(make_games(GameSpec("CartPole-v1"), count), always(0), 20, 3) for count in (1, 3, 20)]
    assert played[0].returns == played[1].returns == played[2].returns == played[0].lengths
    assert len(set(played[0].returns)) > 1


def test_hidden_elements_are_zero():
    hidden = make_games(GameSpec("CartPole-v1", {"hide": [1, 3]}), 1).reset(0)[""]
    whole = make_games(GameSpec("CartPole-v1"), 1).reset(0)[""]
    assert whole.all()
    np.testing.assert_array_equal(hidden, whole * [1, 0, 1, 0])


def test_recall_passes_gymnasiums_checker():
    check_env(gymnasium.make("playcall/Recall-v0").unwrapped)


@pytest.mark.parametrize(("mistake", "expected"), [(0, 1), (1, 0)])
def test_recall_pays_only_for_the_cue_after_ten_distractors(mistake, expected):
    cues = np.zeros(3, int)

    def player(observations, rewards, starts):
        cues[starts] = observations[""][starts, :4].argmax(1)
        return {"": (cues + mistake) % 4}

    played = play_episodes(make_games(GameSpec("playcall/Recall-v0"), 3), player, 12, 0)
    assert (played.returns, played.lengths) == ([expected] * 12, [12] * 12)


def test_float64_bounds_are_rounded_inward():
    (space,) = flatten_space(spaces.Box(-0.1, 0.1, (2,), np.float64))
    assert -0.1 < space.low[0] < -0.09999999 and 0.09999999 < space.high[0] < 0.1


def test_atari_rewards_are_raw_and_frames_single():
    games = make_games(GameSpec("ALE/SpaceInvaders-v5", {"max_frames": 1600}), 1)
    assert games.reset(0)[""].shape == (1, 1, 84, 84)
    assert max(games.step({"": np.array([1])}).rewards[0] for _ in range(300)) >= 5


def test_the_atari_picture_follows_the_first_copy():
    games = make_games(GameSpec("ALE/Pong-v5", {"size": 160, "colour": True}), 2, render=True)
    games.reset(5)
    for actions in np.random.default_rng(0).integers(6, size=(150, 2)):
        seen = games.step({"": actions}).observations[""][0, 0]
    # Only the height is rescaled, so each column's mean is kept.
    np.testing.assert_allclose(games.frame().mean(0), seen.mean(0), atol=1.5)


@pytest.mark.parametrize("name", ["pong.mp4", "pong.gif"])
def test_a_video_shows_the_first_episode(tmp_path, name):
    games = make_games(SHORT_PONG, 2, render=True)
    with open_viewers(1000 if name.endswith("mp4") else 50, video=tmp_path / name, window=True) as viewers:
        played = play_episodes(games, always(2), 4, 0, viewers)
    frames = imageio.mimread(tmp_path / name)
    assert frames[0].shape[:2] == (420, 320)
    # A GIF merges frames that are alike.
    assert len(frames) == played.lengths[0] + 1 if name.endswith("mp4") else 1 < len(frames) <= played.lengths[0] + 1


@pytest.mark.parametrize("limit", [3, 500])
def test_viewers_see_every_frame_of_the_episode_and_none_of_the_next(limit):
    game, shown = GameSpec("CartPole-v1", {"max_episode_steps": limit}), []
    played = play_episodes(make_games(game, 2, render=True), always(0), 3, 0, [shown.append])
    with make_one(game, render=True) as env:
        env.reset(seed=0)
        expected = [env.render()] + [(env.step(0), env.render())[1] for _ in range(played.lengths[0])]
    np.testing.assert_array_equal(shown, expected)


def test_an_atari_video_ends_on_the_emulators_last_picture():
    def frames(limit):
        shown, game = [], GameSpec("ALE/Pong-v5", {"max_frames": limit, "noops": 0})
        play_episodes(make_games(game, 1, render=True), always(2), 1, 0, [shown.append])
        return shown

    short, longer = frames(120), frames(140)
    np.testing.assert_array_equal(short[:-1], longer[:30])
    # The emulator leaves the very last console frame out of it, so it lies between two pictures of a longer episode.
    differences = [(short[-1] != frame).sum() for frame in longer]
    assert set(np.argsort(differences)[:2]) == {29, 30} and differences[29] > 0


def test_a_missing_box2d_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "Box2D", None)
    for name in [name for name in sys.modules if name.startswith("gymnasium.envs.box2d")]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(BadInput, match='"LunarLander-v3" needs Box2D, which is not installed'):
        make_games(GameSpec("LunarLander-v3"), 1)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (GameSpec("CartPol-v1"), "Did you mean: `CartPole`"),
        (GameSpec("no_such_module:Game-v0"), "no_such_module"),
        (GameSpec("CartPole-v1", {"gravity": 3}), "gravity"),
        (GameSpec("CartPole-v1", {"hide": [4]}), "from 0 to 3"),
        (GameSpec("ALE/Pong-v5", {"frameskip": 3}), 'no option "frameskip"'),
        (GameSpec("ALE/Pong-v5", {"sticky": 25}), "a chance from 0 to 1"),
        (GameSpec(STRICT, {"spaces": "text"}), 'Text space at "chat"'),
        (GameSpec(STRICT, {"spaces": "dotted"}), "'a.b'"),
    ],
)
def test_a_game_that_cannot_be_built_says_why(game, message):
    with pytest.raises(BadInput, match=message):
        make_games(game, 1)


def test_a_game_must_fit_the_policy():
    cartpole, acrobot = (make_games(GameSpec(name), 1) for name in ("CartPole-v1", "Acrobot-v1"))
    spec = PolicySpec(cartpole.observations, cartpole.actions)
    check_fit(cartpole, spec)
    with pytest.raises(BadInput, match=r"observations are \[6\], but the policy's are \[4\]"):
        check_fit(acrobot, spec)
