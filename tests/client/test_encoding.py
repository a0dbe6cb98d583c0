"""The client writes steps and reads their replies by hand, and protobuf must agree with it on every one."""

import numpy as np

from playcall.client.core.backend import StepInput
from playcall.client.core.encoding import ReplyReader, handle_fields
from playcall.client.core.messages import BatchKey, Layout, PendingStep, Window
from playcall.formats.spec import PolicySpec, Space
from playcall.formats.tensors import encode
from playcall.v1 import policy_service_pb2 as wire

SPACES = [Space("sight", np.dtype(np.float32), (3,)), Space("level", np.dtype(np.uint8))]
# On both sides of the lengths at which a varint grows.
NUMBERS = [1, 2, 127, 128, 16_383, 16_384, 2**40]


def random_step(random, count):
    observations = {space.name: random.integers(9, size=(count, *space.shape)).astype(space.dtype) for space in SPACES}
    step = StepInput(observations, random.choice([0, 0.1], count).tolist(), (random.random(count) < 0.3).tolist())
    if step.episode_starts[-1] and random.random() < 0.5:
        step.truncated, step.final_observations = [count - 1], {name: each[:1] for name, each in observations.items()}
    return step


def tensors(parts):
    return [encode(name, np.concatenate([part[name] for part in parts])) for name in parts[0]]


def test_a_message_of_steps_is_the_one_that_protobuf_would_write():
    random, layout = np.random.default_rng(0), Layout(PolicySpec(tuple(SPACES), tuple(SPACES)), 2**20, 8)
    for _ in range(300):
        key = BatchKey(Window("step", "npc"), ("value",) * random.integers(2), random.random() < 0.2)
        batch, expected, finals = [], wire.StepRequest(outputs=key.outputs, replay=key.replay), []
        for count in random.choice([1, 2, 40], random.integers(1, 4)).tolist():
            step, handles = random_step(random, count), [f"h{each}" for each in random.integers(99, size=count)]
            numbers = np.broadcast_to(random.choice(NUMBERS, random.choice([1, count])), count).tolist()
            batch.append(PendingStep(key, layout, handle_fields(handles), numbers, step, random.random() < 0.2))
            if step.truncated:
                expected.truncations.rows.append(len(expected.handles) + count - 1)
                finals.append(step.final_observations)
            part = {"rewards": step.rewards, "episode_starts": step.episode_starts, "step_numbers": numbers}
            expected.MergeFrom(wire.StepRequest(handles=handles, want_snapshots=batch[-1].want_snapshots, **part))
        expected.observations.extend(tensors([pending.step.observations for pending in batch]))
        if finals:
            expected.truncations.final_observations.extend(tensors(finals))
        for name in ("rewards", "episode_starts"):
            if not any(getattr(expected, name)):
                expected.ClearField(name)

        request_id = int(random.choice(NUMBERS))
        sent = wire.PlayRequest.FromString(b"".join(batch[0].encode(request_id, batch)))
        assert sent == wire.PlayRequest(id=request_id, step=expected)


def random_reply(random):
    """They have few lengths, so many differ from an earlier one of their length in just one field."""
    count = random.integers(1, 3)

    def tensor():
        values = random.integers(3, size=count).astype(random.choice(["i4", "f4"], p=[0.9, 0.1]))
        return encode(random.choice(["a", "b"], p=[0.9, 0.1]), values)

    return wire.StepResponse(
        actions=[tensor()],
        outputs=[tensor()] * random.integers(2),
        versions=random.choice([1, 2], count, p=[0.9, 0.1]).tolist(),
        digest_prefixes=random.choice([7, 8], count, p=[0.9, 0.1]).tolist(),
        snapshots=[wire.Snapshot(seed=random.integers(9))] * (random.random() < 0.1),
    )


def test_a_reply_is_read_as_protobuf_reads_it_whatever_came_before():
    random, reader = np.random.default_rng(0), ReplyReader()
    for _ in range(2000):
        reply, request_id = random_reply(random), int(random.choice(NUMBERS[:4]))
        fields = [wire.PlayResponse(id=request_id), wire.PlayResponse(step=reply)][:: random.choice([1, 1, 1, -1])]
        read_id, result = reader.read(b"".join(each.SerializeToString() for each in fields))
        assert read_id == request_id and all(action.flags.writeable for action in result.actions.values())
        assert reply == wire.StepResponse(
            actions=tensors([result.actions]),
            outputs=tensors([result.outputs]),
            versions=result.versions,
            digest_prefixes=result.digest_prefixes,
            snapshots=result.snapshots,
        )
