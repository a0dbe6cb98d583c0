"""Any sequence of calls, against a model of what an adder's games should be."""

from dataclasses import dataclass, replace

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from playcall.formats.noise import noise
from playcall.v1 import policy_service_pb2 as wire
from tests.support.servers import Server
from tests.support.wire import Play, actions, connect, step_request, wait_until

SMALL = st.integers(-9, 9)


def recent(attribute):
    """One of the last few entries of a list of the machine's, so that rules keep meeting the same games."""
    return st.builds(lambda machine, age: getattr(machine, attribute)[-1 - age], st.runner(), st.integers(0, 2))


HANDLES, SAVES = recent("handles"), recent("saves")
CROWDS = st.lists(HANDLES, min_size=1, max_size=3).map(lambda handles: list(dict.fromkeys(handles)))


@dataclass
class Game:
    seed: int
    sample: bool
    number: int = 0
    total: np.ndarray | None = None  # None before an episode's first step
    episode_return: float = 0
    repeatable: bool = False


class GamesMachine(RuleBasedStateMachine):
    """Games live on a stream, where only a rule ends them. `open` holds those that the server should have."""

    def __init__(self, server, stub):
        super().__init__()
        self.server, self.stub, self.play = server, stub, Play(stub)
        self.open, self.handles = {}, []
        self.saves = [(wire.Snapshot(seed=seed), Game(seed, sample=True)) for seed in range(3)]
        for save in self.saves:
            self.restore(save)
        self.score = np.array(self.server.score())

    def teardown(self):
        with self.play:
            assert self.server.score() == self.score.tolist()

    def send_step(self, handles, offset, seen=1, **fields):
        numbers = [self.open[handle].number + offset if handle in self.open else 1 for handle in handles]
        return self.play.call(step=step_request(handles, [[seen, 1]] * len(handles), step_numbers=numbers, **fields))

    def refused_as_gone(self, handles, reply):
        if gone := [row for row, handle in enumerate(handles) if handle not in self.open]:
            assert (reply.error.reason, reply.error.rows) == (wire.REASON_UNKNOWN_HANDLE, gone)
        return bool(gone)

    def end_episode(self, game):
        if game.total is not None:
            self.score += (1, game.episode_return)
        game.total, game.episode_return = None, 0

    @rule(seed=st.integers(0, 2**64 - 1), sample=st.booleans())
    def open_game(self, seed, sample):
        (handle,) = self.play.open(seeds=[seed], sample=sample)
        self.open[handle] = Game(seed, sample)
        self.handles.append(handle)

    @rule(handles=CROWDS, seen=SMALL, reward=SMALL, start=st.booleans())
    def step(self, handles, seen, reward, start):
        reply = self.send_step(handles, 1, seen, rewards=[reward] * len(handles), episode_starts=[start] * len(handles))
        if self.refused_as_gone(handles, reply):
            return
        for game in map(self.open.get, handles):
            game.number, game.repeatable = game.number + 1, True
            game.episode_return += reward
            if start or game.total is None:
                self.end_episode(game)
                game.total = np.float32([seen, 1])
            else:
                game.total = game.total + np.float32([seen, 1]) + np.float32(reward)
            if game.sample:
                game.total = game.total + noise([game.seed], [game.number], 2)[0]
        assert actions(reply.step) == [self.open[handle].total.tolist() for handle in handles]

    @rule(handles=CROWDS, seen=SMALL, start=st.booleans())
    def repeat(self, handles, seen, start):
        reply = self.send_step(handles, 0, seen, rewards=[3] * len(handles), episode_starts=[start] * len(handles))
        if self.refused_as_gone(handles, reply):
            return
        if unanswered := [row for row, handle in enumerate(handles) if not self.open[handle].repeatable]:
            assert (reply.error.reason, reply.error.rows) == (wire.REASON_OUT_OF_STEP, unanswered)
        else:
            assert actions(reply.step) == [self.open[handle].total.tolist() for handle in handles]

    @rule(handles=CROWDS, offset=st.integers(2, 4))
    def skip(self, handles, offset):
        reply = self.send_step(handles, offset)
        assert self.refused_as_gone(handles, reply) or reply.error.reason == wire.REASON_OUT_OF_STEP

    @rule(handles=CROWDS, fault=st.sampled_from([{"seen": np.nan}, {"outputs": ["goal"]}, {"rewards": [1] * 4}]))
    def bad_input(self, handles, fault):
        reply = self.send_step(handles, 1, episode_starts=[True] * len(handles), **fault)
        assert self.refused_as_gone(handles, reply) or reply.error.reason == wire.REASON_BAD_INPUT

    @rule(handle=HANDLES, reward=SMALL, end=st.booleans())
    def close(self, handle, reward, end):
        request = wire.CloseRequest(handles=[handle], want_snapshots=True, rewards=[reward], episode_ends=[end])
        reply = self.play.call(close=request)
        if self.refused_as_gone([handle], reply):
            return
        game, (snapshot,) = self.open.pop(handle), reply.close.snapshots
        game.episode_return += reward
        if end:
            self.end_episode(game)
        assert (snapshot.step_number, snapshot.episode_return) == (game.number, game.episode_return)
        self.saves.append((snapshot, replace(game, repeatable=False)))

    @rule(save=SAVES)
    def restore(self, save):
        snapshot, game = save
        (handle,) = self.play.open(snapshots=[snapshot], sample=game.sample)
        self.open[handle] = replace(game)
        self.handles.append(handle)

    @rule(save=SAVES)
    def expire(self, save):
        """Off a stream, a game that is left alone goes, and its slot is free for the next."""
        expired = self.server.metric("playcall_expired_games_total")
        (handle,) = self.stub.Open(wire.OpenRequest(policy="adder", snapshots=[save[0]])).handles
        wait_until(lambda: self.server.metric("playcall_expired_games_total") > expired)
        self.handles.append(handle)

    @invariant()
    def every_game_is_as_the_model_says(self):
        if handles := [handle for handle, game in self.open.items() if game.repeatable]:
            reply = self.send_step(handles, 0, replay=True, want_snapshots=True).step
            games = [self.open[handle] for handle in handles]
            assert actions(reply) == [game.total.tolist() for game in games]
            assert [snapshot.episode_return for snapshot in reply.snapshots] == [game.episode_return for game in games]


def test_the_server_agrees_with_a_simple_model(policies):
    with Server(policies / "adder.onnx", "--idle-timeout", 0.01) as server:
        stub = connect(server)
        run_state_machine_as_test(
            lambda: GamesMachine(server, stub), settings=settings(max_examples=20, stateful_step_count=40)
        )
