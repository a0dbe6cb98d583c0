"""What a call will hold in memory, worked out before the engine takes it.

Each function gives the bytes of the call's arrays and lists while it waits, and the bytes of its reply. A call that the
engine is sure to refuse may cost nothing. Observations count in the policy's own types, which may be eight times as
wide as those that were sent.
"""

from playcall_server.engine.calls import ActCall, CloseCall, OpenCall, StepCall
from playcall_server.engine.engine import Engine
from playcall_server.engine.tensors import count_games

# The Python objects that stand for one game in a call, and for its snapshot.
_ROW_BYTES = 256
_SNAPSHOT_BYTES = 512
# As plain numbers, an array takes about this many times its size.
_PLAIN_FACTOR = 16

Cost = tuple[int, int]


def request_bytes(size: int) -> int:
    """What any call holds for a request of this size: the message, its parsed copy and the call's own objects."""
    return 2 * size + 1024


class Costs:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def of_open(self, call: OpenCall) -> Cost:
        games = call.count or len(call.snapshots) or len(call.seeds) or 1
        if games > self._engine.limits.games:
            return 0, 0
        return (len(call.snapshots) + len(call.keys)) * _ROW_BYTES, games * _ROW_BYTES

    def of_step(self, call: StepCall) -> Cost:
        if not (call.handles and (policy := self._engine.policy_of(call.handles[0]))):
            return 0, 0
        games, version = len(call.handles), policy.current
        reply = version.action_bytes + (version.output_bytes if call.outputs else 0)
        if call.plain:
            reply *= _PLAIN_FACTOR
        if call.want_snapshots:
            reply += policy.bytes_per_game + _SNAPSHOT_BYTES
        arrays = games + (len(call.truncations.rows) if call.truncations else 0)
        waiting = arrays * (version.observation_bytes + _ROW_BYTES)
        if call.demonstrations:
            waiting += len(call.demonstrations.rows) * (version.action_bytes + len(version.actions) * _ROW_BYTES)
        if call.statistics:
            waiting += len(call.statistics.rows) * _ROW_BYTES
        return waiting, games * (reply + _ROW_BYTES)

    def of_close(self, call: CloseCall) -> Cost:
        games = len(call.handles)
        if not (call.handles and (policy := self._engine.policy_of(call.handles[0]))):
            return games * _ROW_BYTES, 0
        final = len(call.truncations.rows) * policy.current.observation_bytes if call.truncations else 0
        reply = policy.bytes_per_game + _SNAPSHOT_BYTES if call.want_snapshots else 0
        numbers = len(call.statistics.rows) if call.statistics else 0
        return (games + numbers) * _ROW_BYTES + final, games * reply

    def of_act(self, call: ActCall) -> Cost:
        name = call.policy.partition("@")[0]
        if not (policy := next((each for each in self._engine.policies if each.name == name), None)):
            return 0, 0
        games, state = count_games(call.observations, policy.current.spec.observations), policy.bytes_per_game
        if games > self._engine.limits.queued_steps:
            return 0, 0
        reply = state * (_PLAIN_FACTOR if call.plain else 1)
        return games * (policy.current.observation_bytes + state + _ROW_BYTES), games * reply
