"""Episodes of a local Minari data set."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import pick
from playcall.formats.recordings import Recording
from playcall.formats.spec import PolicySpec
from playcall.games import flatten_space
from playcall_trainer.experience.recorded.dataset import Spaces

MINARI_PREFIX = "minari:"


class MinariEpisodes:
    """Cycles through the episodes in a shuffled order, reading one at a time."""

    files_read = 0

    def __init__(self, name: str) -> None:
        self.name = name
        identifier = name.removeprefix(MINARI_PREFIX)
        try:
            import minari

            self._dataset = minari.load_dataset(identifier, download=False)
        except ImportError as error:
            raise BadInput(f'{name} needs `pip install "minari[hdf5]"`, or its other storage extra: {error}') from None
        except FileNotFoundError:
            raise BadInput(f"{name} is not on this machine; `minari download {identifier}` fetches it") from None
        except (ValueError, OSError) as error:
            raise BadInput(f"{name} cannot be read: {error}") from None
        if not len(self._dataset):
            raise BadInput(f"{name} has no episodes")
        self._spec = PolicySpec(
            flatten_space(self._dataset.observation_space), flatten_space(self._dataset.action_space)
        )
        self._order: list[int] = []

    def sample(self) -> Recording:
        return self._recording(self._dataset[0])

    def everything(self) -> Iterator[Recording]:
        return map(self._recording, self._dataset.iterate_episodes())

    def has_demonstrations(self) -> bool:
        return False

    def to_imitate(self, observations: Spaces, actions: Spaces) -> Iterator[Recording]:
        return (recording.fitted(observations, actions) for recording in self.everything())

    def next_episode(self, random: np.random.Generator, observations: Spaces, actions: Spaces) -> Recording:
        self._order = self._order or random.permutation(len(self._dataset)).tolist()
        try:
            return self._recording(self._dataset[self._order.pop()]).fitted(observations, actions)
        except BadInput as error:
            raise BadInput(f"{self.name}: {error}") from None

    def _recording(self, episode: Any) -> Recording:
        """Minari stores one more observation than actions. An episode that did not terminate was truncated."""
        seen = {space.name: np.asarray(pick(episode.observations, space.name)) for space in self._spec.observations}
        last = np.arange(len(episode)) == len(episode) - 1
        terminated = last & bool(episode.terminations[-1])
        return Recording(
            observations={name: rows[:-1] for name, rows in seen.items()},
            actions={space.name: np.asarray(pick(episode.actions, space.name)) for space in self._spec.actions},
            rewards=np.asarray(episode.rewards),
            terminated=terminated,
            truncated=last & ~terminated,
            final_observations={} if terminated.any() else {name: rows[-1:] for name, rows in seen.items()},
            spec=self._spec,
        )
