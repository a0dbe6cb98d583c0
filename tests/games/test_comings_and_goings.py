"""PettingZoo games whose agents leave, join and end in the ways that real ones do."""

import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec
from playcall.games.multi_agent import MultiAgentGames, play_lineups

SEEN = np.zeros(1, np.float32)


class Spaces:
    metadata, possible_agents = {}, ("red_0", "red_1")

    def __init__(self, quirk=""):
        self.quirk = quirk

    def observation_space(self, agent):
        return spaces.Box(0, 1, (1,))

    def action_space(self, agent):
        return spaces.Discrete(5 if agent == "giant" else 2)


class Raid(Spaces, ParallelEnv):
    """Three steps, each worth 1."""

    def reset(self, seed=None, options=None):
        self.time, self.agents = 0, [] if self.quirk == "empty" else list(self.possible_agents)
        observations = dict.fromkeys(self.agents, SEEN)
        return observations if self.quirk == "old reset" else (observations, {})

    def step(self, actions):
        assert sorted(actions) == sorted(self.agents)
        self.time += 1
        rewards, over = dict.fromkeys(actions, 1.0), self.time == 3
        ends = {"terminations": {}, "truncations": {}}
        if self.quirk in ends:
            ends[self.quirk]["__all__"] = over
        elif self.quirk == "late reward":
            self.agents = [] if over else ["red_0"]
            rewards["red_1"] = [1.0, 0.0, 10.0][self.time - 1]
        elif self.quirk != "endless":
            self.agents = [] if over else self.agents + [self.quirk] * (self.time == 1 and self.quirk[-1] in "2t")
        infos = {agent: {"action_mask": (0, 1)} for agent in self.agents if self.quirk == "masks"}
        if self.quirk == "old step":
            return {}, rewards, {}, infos
        return dict.fromkeys(self.agents, SEEN), rewards, *ends.values(), infos


class Duel(Spaces, AECEnv):
    """Each of three moves pays both agents 1. Then it ends, and selects neither of them again."""

    def reset(self, seed=None, options=None):
        self.time, self.agents, self.agent_selection = 0, list(self.possible_agents), "red_0"
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.infos = {agent: {} for agent in self.agents}
        for name in ["dones"] if self.quirk == "dones" else ["terminations", "truncations"]:
            setattr(self, name, dict.fromkeys(self.agents, False))

    def observe(self, agent):
        return SEEN

    def step(self, action):
        self._cumulative_rewards[self.agent_selection] = 0
        self.time += 1
        self.rewards, self.agent_selection = dict.fromkeys(self.agents, 1), self.agents[self.time % 2]
        self._accumulate_rewards()
        if self.time == 3 and self.quirk == "dropped":
            self.agents = []
        elif self.time == 3:
            getattr(self, self.quirk)["__all__"] = True


class Witness:
    """Notes each mask, and for each agent that finishes, all its rewards and whether a time limit ended it."""

    def __init__(self):
        self.rewards, self.finished, self.masks = {}, [], []

    def act(self, keys, observations, rewards):
        for key, reward in zip(keys, rewards, strict=True):
            self.rewards.setdefault(key, []).append(reward)
        self.masks += observations.get("action_mask", np.zeros(0)).tolist()
        return {"": np.ones(len(keys), int)}

    def finish(self, key, reward, final_observation):
        self.finished.append(([*self.rewards[key][1:], reward], final_observation is not None))


def game(kind, quirk):
    return GameSpec(f"pettingzoo:{__name__}:{kind}", {"quirk": quirk})


def play(kind, quirk, **keywords):
    witness = Witness()
    (episode,) = play_lineups(game(kind, quirk), [dict.fromkeys(Spaces.possible_agents, witness)], 0, **keywords)
    return episode, witness


def test_a_reward_after_leaving_goes_to_the_agents_last_action():
    episode, witness = play("Raid", "late reward")
    assert episode.returns == {"red_0": 3, "red_1": 11}
    assert sorted(witness.finished) == [([1, 1, 1], False), ([11], False)]


def test_training_is_told_of_a_first_reward_after_leaving_and_then_waits_for_them():
    witness, late = Witness(), []
    lineup = dict.fromkeys(Spaces.possible_agents, witness)
    games = MultiAgentGames(
        game("Raid", "late reward"), 1, lambda _: lineup, 0, on_late_reward=lambda *a: late.append(a)
    )
    assert [episode.returns["red_1"] for _ in range(9) for episode in games.step()] == [11] * 3
    assert [rewards for rewards, _ in witness.finished if len(rewards) == 1] == [[1], [11], [11]]
    assert late == [(witness, 1, 10)]


def test_a_newcomer_is_played_by_the_player_of_the_agents_like_it_and_counts_in_their_return():
    episode, witness = play("Raid", "red_2")
    assert len(witness.finished) == 3 and episode.mean_return(Spaces.possible_agents) == pytest.approx(8 / 3)
    assert episode.mean_return(["red_0"]) == 3


def test_a_newcomer_with_no_clear_player_is_refused():
    with pytest.raises(BadInput, match=r"giant joined .* `possible_agents`, and has the spaces of none"):
        play("Raid", "giant")
    with pytest.raises(BadInput, match=r"red_2 joined .* red_0, red_1, have different players"):
        play_lineups(game("Raid", "red_2"), [{"red_0": Witness(), "red_1": Witness()}], 0)


@pytest.mark.parametrize(
    ("kind", "quirk"),
    [*((kind, quirk) for kind in ("Raid", "Duel") for quirk in ("terminations", "truncations")), ("Duel", "dropped")],
)
def test_an_episode_that_ends_for_all_at_once_ends_with_its_last_rewards(kind, quirk):
    episode, witness = play(kind, quirk, max_steps=9)
    assert (episode.length, episode.returns) == (3, {"red_0": 3, "red_1": 3})
    assert [timed_out for _, timed_out in witness.finished] == [quirk == "truncations"] * 2


def test_masks_that_reset_leaves_out_are_read():
    assert play("Raid", "masks")[1].masks == [[1, 1]] * 2 + [[0, 1]] * 4


@pytest.mark.parametrize(
    ("kind", "quirk", "rule"),
    [("Raid", "old reset", "`reset` must return"), ("Raid", "old step", "`step` must"), ("Duel", "dones", "`dones`")],
)
def test_the_old_api_is_refused_in_one_line(kind, quirk, rule):
    with pytest.raises(BadInput, match=f"PettingZoo's old API.*{rule}"):
        play(kind, quirk)


def test_a_game_in_which_nobody_ever_acts_is_refused():
    lineups = [dict.fromkeys(Spaces.possible_agents, Witness())] * 1000
    with pytest.raises(BadInput, match=r"no agent of .* acted in 1,000 episodes"):
        play_lineups(game("Raid", "empty"), lineups, 0, copies=1)


def test_an_episode_that_is_cut_off_unasked_is_reported(monkeypatch):
    monkeypatch.setattr("playcall.games.multi_agent.MAX_STEPS", 5)
    with pytest.warns(match="still going after 5 steps"):
        assert play("Raid", "endless")[0].returns["red_0"] == 5
