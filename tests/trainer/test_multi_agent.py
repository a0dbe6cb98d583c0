"""PettingZoo games: who is credited with what, several policies, self-play, matches and served play."""

import json
from contextlib import closing

import imageio.v3 as imageio
import numpy as np
import pytest
import torch
from gymnasium import spaces
from pettingzoo import ParallelEnv

import playcall_trainer
from benchmarks.scores.opponents import ScriptedPlayer, perfect_tictactoe, tactical_connect_four
from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games import flatten_space
from playcall.games.adapters.multi_agent import make_multi_agent
from playcall.games.multi_agent import RandomPlayer, play_lineups, random_lineup
from playcall_trainer.objectives.ratings import fit_ratings, performance_rating, plausible_ratings
from playcall_trainer.recipe.files import parse_recipe
from playcall_trainer.runs.learner import Learner
from playcall_trainer.runs.storage.folder import RunFolder
from tests.games.teams import HUNT, TICTACTOE
from tests.games.toys import PLAYABLE, SPACES
from tests.trainer.commands import evaluated, trainer

SMALL = {"network": {"units": [16]}, "agent": {"rollout": 8, "epochs": 2}}


def learner(game_id, copies=1, **keys):
    return closing(
        Learner(parse_recipe({"game": {"id": game_id, "copies": copies}} | keys, "test"), torch.device("cpu"))
    )


def test_each_reward_is_credited_through_a_death_a_late_arrival_and_a_time_limit():
    with learner(HUNT, agent={"rollout": 6, "discount": 0.5}, network={"normalise": False}) as each:
        rollout = each.agent.collect()
        steps, policy = rollout.trajectory, each.policy
    seen = steps.observations["observation.observation"][:, :, 0]
    agent, turn = seen.unbind(-1)
    assert set(agent.flatten().tolist()) == {1, 2, 3}
    assert torch.equal(steps.rewards, 10 * agent + turn)
    assert torch.equal(steps.starts, turn == (agent == 3).float())
    assert torch.equal(steps.discounts == 0, (agent == 1) & (turn == 1))
    assert torch.equal(steps.truncations[:-1], turn[:-1] == 2)
    following = {
        "observation.observation": (seen + torch.tensor([0, 1]))[:, :, None],
        "mask": steps.observations["mask"],
    }
    values = policy.predict(following, {}).outputs["value"]
    assert torch.allclose(rollout.next_values * steps.discounts, values * steps.discounts, atol=1e-6)
    assert each.source.episode_returns[:3] == [21, 63, 63]


@pytest.mark.parametrize(("rollout", "too_soon"), [(4, 0), (1, 4)])
def test_the_very_first_rewards_after_leaving_are_learnt_from_even_if_their_steps_were_taken(rollout, too_soon):
    """One agent leaves after a step that earns 1, and is given 10 more when the episode ends."""
    game = {"id": "pettingzoo:tests.games.test_comings_and_goings:Raid", "options": {"quirk": "late reward"}}
    with learner("", game=game | {"copies": 4}, agent={"rollout": rollout}) as each:
        rewards = []
        while 11 not in rewards:
            steps = each.agent.collect().trajectory
            rewards += steps.rewards[steps.starts & (steps.discounts == 0)].tolist()
    assert rewards[: too_soon + 4] == [1] * too_soon + [11] * 4
    assert rollout > 1 or len(each.source.episode_returns) == 8, "these are still the first episodes"


class Count(ParallelEnv):
    """Two agents see a list with as many rows as the level says, and report its length after one step."""

    possible_agents = ("left", "right")
    metadata = {}  # noqa: RUF012

    def observation_space(self, agent):
        return spaces.Dict(rows=spaces.Sequence(spaces.Box(-1, 1, (2,))), secret=spaces.Box(-1, 1, (1,)))

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents, self.rows = list(self.possible_agents), (options or {}).get("rows", 0)
        self.seen = {"rows": (np.ones(2, np.float32),) * self.rows, "secret": np.ones(1, np.float32)}
        return dict.fromkeys(self.agents, self.seen), {}

    def step(self, actions):
        self.agents = []
        return tuple(dict.fromkeys(actions, each) for each in (self.seen, 1.0, True, False, {"rows": self.rows}))


def test_a_game_gets_each_level_and_its_statistics_lists_and_secrets_are_learnt_from(tmp_path):
    levels = [{"parameters": {"rows": 1}, "until": {"rows": 1}, "episodes": 100}, {"parameters": {"rows": 3}}]
    game = {"id": f"pettingzoo:{__name__}:Count", "copies": 2, "critic_only": ["secret"]}
    recipe = {"game": game, "curriculum": levels, "agent": {"rollout": 8, "epochs": 1}, "evaluation": {"episodes": 1}}
    rows = playcall_trainer.train(recipe, steps=300, out=tmp_path).metrics
    assert [(row["level"], row["stats/rows"]) for row in (rows[0], rows[-1])] == [(1, 1), (2, 3)]


def test_the_loser_of_a_turn_based_game_is_charged_for_its_own_last_move():
    with learner(TICTACTOE, copies=8, agent={"rollout": 32}) as each:
        steps = each.agent.collect().trajectory
    boards, ended = (
        steps.observations["observation.observation"].flatten(2)[..., None].view(-1, 9, 2),
        steps.discounts == 0,
    )
    lines = torch.tensor([[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]])
    mine = boards[..., 0] + torch.nn.functional.one_hot(steps.actions.long().flatten(), 9)
    free = 1 - mine - boards[..., 1]
    won = (mine[:, lines].sum(-1) == 3).any(-1)
    left_a_win = ((boards[..., 1][:, lines].sum(-1) == 2) & (free[:, lines].sum(-1) == 1)).any(-1)
    rewards = steps.rewards.flatten()
    assert free.min() == 0 and torch.equal(rewards == 1, won)
    assert left_a_win[rewards == -1].all() and (rewards == -1).sum() > 10
    assert ended[steps.rewards != 0].all() and torch.equal(steps.starts[1:], ended[:-1])


@pytest.mark.parametrize(
    "agent", [{"kind": "a2c"}, *({"kind": kind, "start": 0, "updates": 1} for kind in ("dqn", "sac"))]
)
def test_the_other_agents_learn_with_masks_from_the_infos(agent):
    with learner(HUNT, copies=2, agent=agent, network={"frames": 2}) as each:
        assert np.isfinite(list([each.train_round() for _ in range(3)][-1].values())).all()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    self_play = SMALL | {"game": TICTACTOE, "self_play": {"pool": 3}, "evaluation": {"episodes": 60, "every": 800}}
    self_play["agent"] = {"rollout": 16, "epochs": 4, "learning_rate": 0.02, "discount": 0.8}
    hunt = SMALL | {"game": {"id": HUNT, "policies": {"first": "wolf_1", "rest": ["wolf_2", "sheep_*"]}}, "steps": 600}
    common = {"publish": folder / "policies"}
    return (
        folder,
        playcall_trainer.train(self_play, steps=5000, out=folder / "board", name="board", **common),
        playcall_trainer.train(hunt, out=folder / "hunt", name="hunt", **common),
    )


@pytest.fixture(scope="module")
def server(serve, runs):
    return serve(runs[0] / "policies")


def test_self_play_is_rated_and_the_best_rating_is_exported_and_its_pool_is_resumed(runs):
    folder, ratings = (
        RunFolder(runs[1].folder),
        {row["rating"]: row["steps"] for row in runs[1].metrics if "rating" in row},
    )
    assert max(ratings) > 100 and folder.load_best().steps == ratings[max(ratings)]
    last = folder.load_last()
    with closing(Learner(last.recipe, torch.device("cpu"))) as resumed:
        resumed.resume(last.steps, last.weights, last.ranks)
        source = resumed.source
        assert [rating for _, rating in source.state_dict()["pool"]] == pytest.approx(list(ratings)[-3:], abs=0.01)
        resumed.train_round()
        seats = [tuple(player is source.player for player in source.lineup().values()) for _ in range(400)]
    assert [seats.count(each) for each in ((True, True), (True, False), (False, True))] == pytest.approx(
        [200, 100, 100], abs=30
    )


def test_a_match_is_played_from_both_seats_and_rated(runs):
    policy, checkpoint = runs[1].policy, RunFolder(runs[1].folder).best
    match = ["match", policy, "random", checkpoint, "--games", 100]
    with pytest.raises(BadInput, match=r'--allow-import "pettingzoo\.classic\.tictactoe_v3"'):
        trainer(*match)
    result = json.loads(trainer(*match, "--game", TICTACTOE, "--json").stdout)
    beaten, even, _ = result["pairs"]
    assert beaten["wins"] > 1.5 * beaten["losses"] and beaten["wins"] + beaten["draws"] + beaten["losses"] == 100
    # The first seat wins most games between these two copies of one policy.
    assert abs(even["wins"] - even["losses"]) < 25
    best, second, random = result["players"]
    assert (random["player"], random["rating"]) == ("random", 0)
    assert 0 < best["interval"][0] < second["rating"] <= best["rating"] < best["interval"][1]
    assert "95% interval" in trainer("match", runs[1].folder, "random", "--games", 2).stdout


def test_each_of_several_policies_is_its_own_run_and_file(runs):
    result = runs[2]
    assert [each.evaluate(2)["mean_return"] for each in result.policies.values()] == [21, 63]
    assert all("policy_loss" in each.metrics[-1] for each in result.policies.values())
    assert evaluated(result.folder / "rest")["mean_return"] == 63
    with pytest.raises(BadInput, match="use the folder that holds them all"):
        playcall_trainer.train(out=result.folder / "rest", resume=True)

    resumed_at = []

    class Note(playcall_trainer.Callback):
        def on_start(self, run):
            resumed_at.append(run.steps)
            if len(resumed_at) == 2:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), pytest.warns(match="fresh episodes"):
        playcall_trainer.train(out=result.folder, resume=True, steps=900, callbacks=[Note()])
    assert resumed_at == [each.steps for each in result.policies.values()]


def test_play_goes_through_the_server_and_films_every_turn(command, server, tmp_path):
    flags = ["--episodes", 3, "--allow-import", "tests", "--video", tmp_path / "hunt.gif", "--json"]
    with pytest.raises(BadInput, match='"hunt-rest" does not play wolf_1; pass --player "wolf_1=POLICY"'):
        command("play", "hunt-rest", *flags)
    played = command("play", "hunt-rest", "--player", "wolf_1=hunt-first", *flags)
    assert played["returns"] == [63] * 3 and played["agents"] == {"wolf_1": 21, "wolf_2": 63, "sheep_3": 63}
    assert server.metric("playcall_episode_returns", policy="hunt-first") == 3 * 21
    assert imageio.imread(tmp_path / "hunt.gif")[:, 0, 0, 0].tolist() == [0, 80, 160, 240]
    assert (
        command("play", "board", "--game", TICTACTOE, "--player", "*2=random", "--episodes", 50, "--json")[
            "mean_return"
        ]
        > 0
    )


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"game": "pettingzoo:no_such_game"}, "No module named 'no_such_game'"),
        ({"game": "pettingzoo:json"}, r"has no parallel_env\(\) or env\(\)"),
        ({"game": {"id": HUNT, "policies": {"a": "wolf_*"}}}, "must give sheep_3 one policy, but gives it none"),
        ({"game": {"id": HUNT, "policies": {"a": "fox"}}}, "the agents are wolf_1, wolf_2, sheep_3"),
        ({"game": {"id": HUNT, "options": {"sheep_choices": 4}, "policies": {"a": "*"}}}, "3 choices, but sheep_3 has"),
        ({"game": {"id": HUNT, "options": {"sheep_choices": 4}}, "self_play": True}, "there are wolf and sheep"),
        ({"game": HUNT, "self_play": {"team": ["*"]}}, "do not make two teams"),
        ({"game": "CartPole-v1", "self_play": True}, "need a multi-agent game"),
        ({"game": HUNT, "agent": "a3c"}, "a3c cannot learn from multi-agent games"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(tmp_path, recipe, message):
    with pytest.raises(BadInput, match=message):
        playcall_trainer.train(recipe, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_ratings_are_elos():
    assert performance_rating(np.full(11_000, 50.0), np.arange(11_000) >= 1000) == pytest.approx(450, abs=1)
    wins = 1000.0 * np.array([[0, 10, 100], [1, 0, 10], [1, 1, 0]])
    assert fit_ratings(wins) == pytest.approx([400, 0, -400], abs=1)
    # The lead's standard error is 174 * sqrt(1 / 60 + 1 / 40).
    leads = -np.diff(plausible_ratings(np.array([[0, 60], [40, 0]]), np.zeros((2, 2))))
    assert (leads.mean(), leads.std()) == pytest.approx((70, 35.5), abs=4)
    assert np.diff(plausible_ratings(np.array([[0, 10], [0, 0]]), np.zeros((2, 2)))).std() > 50


@pytest.mark.parametrize("name", PLAYABLE)
def test_a_random_player_keeps_within_any_space(name):
    spaces = flatten_space(SPACES[name][1])
    actions = RandomPlayer(spaces, np.random.default_rng(0)).act(range(50), {}, [])
    for space in spaces:
        rows = actions[space.name]
        assert rows.shape == (50, *space.shape) and len(np.unique(rows)) > 1
        assert ((rows >= space.bounds[0]) & (rows <= space.bounds[1])).all()


def test_the_scripted_opponents_are_as_strong_as_they_are_said_to_be():
    game = GameSpec(TICTACTOE)
    random, perfect = random_lineup(make_multi_agent(game), 0), ScriptedPlayer(perfect_tictactoe)
    played = play_lineups(game, [random | {"player_2": perfect}] * 60 + [dict.fromkeys(random, perfect)] * 20, 0)
    returns = [episode.returns["player_2"] for episode in played]
    assert set(returns[:60]) == {0, 1} and set(returns[60:]) == {0}

    board = np.zeros((6, 7, 2), int)
    board[5, :3, 1] = 1
    assert tactical_connect_four({"observation": board, "action_mask": np.ones(7)}) == [3]
    board[3:, 6, 0] = 1
    assert tactical_connect_four({"observation": board, "action_mask": np.ones(7)}) == [6]
