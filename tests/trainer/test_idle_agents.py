"""Agents that stop stepping for a while, beside others that go on."""

import weakref

import torch

from playcall_trainer.experience.actors.actor import ActorStep
from playcall_trainer.experience.actors.sequences import SequenceQueue
from playcall_trainer.experience.trajectory import FinalObservations


def actor_step(values):
    row = torch.tensor([values], dtype=torch.float32)
    return ActorStep(FinalObservations({"": row}, {"hidden": row + 0.25}), row + 0.5, -row, 0)


def test_idle_agents_keep_their_own_steps_but_not_the_batches_that_held_them():
    queue, batches, busy, frames = SequenceQueue(1, 1.0, float), [], list(range(1000, 1100)), 200
    queue.expect(4, oldest_version=0)

    def step(keys, frame):
        batch = actor_step([1000 * key + frame for key in keys])
        batches.append(weakref.ref(batch.inputs.observations[""]))
        queue.add(keys, [False] * len(keys), [1.0] * len(keys), batch)

    for frame in range(frames):
        step([*busy, frame, frame + 1], frame)
        queue.take()
    assert sum(batch() is not None for batch in batches) < 20

    for frame in range(frames, frames + 3):
        step(list(range(1, frames)), frame)
    sequences = queue.take()
    assert len(sequences) == frames - 1
    for key, steps in enumerate(sequences, 1):
        seen = [1000 * key + frame for frame in (key - 1, key, frames, frames + 1, frames + 2)]
        for each, now, following in zip(steps, seen[:-1], seen[1:], strict=True):
            batch, (successor, row) = each.batch, each.successor
            tensors = batch.inputs.observations[""], batch.inputs.states["hidden"], batch.actions, batch.log_probs
            assert [tensor[0, each.row].item() for tensor in tensors] == [now, now + 0.25, now + 0.5, -now]
            assert successor.observations[""][0, row] == following
