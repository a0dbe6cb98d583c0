"""Running statistics, kept inside the network so that they are saved and exported with it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from playcall_trainer import ranks
from playcall_trainer.tensors import align

# Both count standard deviations, or units where the standard deviation is under 1.
_OUTLIER, _WILD_OUTLIER = 100, 1e6
# Many games write "nothing there" as the largest float.
_SENTINEL = 1e30


class Moments(nn.Module):
    """The mean and variance of each element over everything seen so far."""

    count: Tensor
    """One number, or one for each element if a patch of the game added some of them later."""
    mean: Tensor
    variance: Tensor

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.register_buffer("count", torch.zeros((), dtype=torch.float64))
        self.register_buffer("mean", torch.zeros(shape, dtype=torch.float64))
        self.register_buffer("variance", torch.zeros(shape, dtype=torch.float64))
        self.register_load_state_dict_pre_hook(_fit_count)  # type: ignore[no-untyped-call]

    def update(self, batch: Tensor) -> None:
        """Adds every rank's batch [N, ...], by the pairwise formula of Chan et al., 1979."""
        mean, variance = ranks.moments(batch.double())
        added = len(batch) * ranks.count()
        self.count += added
        self._merge(mean, variance, added / self.count)

    def update_where(self, batch: Tensor, present: Tensor) -> None:
        """Adds only the rows that are `present` [N]. There may be none, and each rank may have its own number."""
        present = align(present, batch)
        rows, total = present.sum().double(), batch.where(present, 0).sum(0)
        ranks.average([rows, total])
        mean = total / rows.clamp(min=1e-9)
        squares = (batch - mean).where(present, 0).square().sum(0)
        ranks.average([squares])
        added = rows * ranks.count()
        self.count += added
        self._merge(mean, squares / rows.clamp(min=1e-9), added / self.count.clamp(min=1))

    def _merge(self, mean: Tensor, variance: Tensor, share: Tensor) -> None:
        gap = mean - self.mean
        self.variance += share * (variance - self.variance + (1 - share) * gap**2)
        self.mean += share * gap


def _fit_count(moments: Moments, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Runs before a state is loaded, so that `count` can take either of its two shapes."""
    if (count := state.get(f"{prefix}count")) is not None and count.shape != moments.count.shape:
        moments.count = moments.count.new_zeros(count.shape)


class Normaliser(nn.Module):
    """Centres each element on its own mean and divides by its standard deviation plus `damping`.

    An element that has never varied is always mapped to zero, since the weights that read it are untrained.
    """

    shift: Tensor
    scale: Tensor

    def __init__(self, shape: tuple[int, ...], damping: float, limit: float = 10.0) -> None:
        super().__init__()
        self.damping = damping
        self.limit = limit
        self.moments = Moments(shape)
        self._first_update = True
        self.register_buffer("shift", torch.zeros(shape))
        self.register_buffer("scale", torch.zeros(shape))

    def forward(self, values: Tensor, *, in_place: bool = False) -> Tensor:
        centred = values.sub_(self.shift) if in_place else values - self.shift
        return centred.mul_(self.scale).clamp_(-self.limit, self.limit)

    def update(self, batch: Tensor) -> None:
        # Bytes have no outliers, and a batch of pictures is too large to check for nothing.
        self.moments.update(batch if batch.dtype == torch.uint8 else self._without_outliers(batch.double()))
        self._follow_moments()

    def update_where(self, batch: Tensor, present: Tensor) -> None:
        """Leaves out the rows that are not `present` [N], which are a list's padding."""
        self._first_update = True  # Every list so far may have been empty.
        rows = batch.double().where(align(present, batch), torch.nan)
        self.moments.update_where(rows if batch.dtype == torch.uint8 else self._without_outliers(rows), present)
        self._follow_moments()

    def _follow_moments(self) -> None:
        deviation = self.moments.variance.sqrt()
        self.shift.copy_(self.moments.mean)
        self.scale.copy_(torch.where(deviation > 0, 1 / (deviation + self.damping), 0))

    def _without_outliers(self, batch: Tensor) -> Tensor:
        """Running moments never forget, so one huge value would flatten all the others of its element for good.

        An outlier counts as `limit` deviations, which is what the network sees of it. The statistics then still follow
        values that are often that far out. A wild one counts as one deviation, so it widens nothing however often it
        comes.
        """
        centre, deviation = self.moments.mean, self.moments.variance.sqrt()
        if self._first_update:
            # Unless moments were loaded, there are none yet. Reading the count would wait for a GPU.
            self._first_update, loaded = False, self.moments.count > 0
            ordinary = batch.where(batch.abs() < _SENTINEL, torch.nan)
            centre = centre.where(loaded, ordinary.nanmedian(0).values.nan_to_num())
            deviation = deviation.where(loaded, (ordinary - centre).abs().nanmedian(0).values.nan_to_num())
        offsets = batch - centre
        distances = offsets.abs() / deviation.clamp(min=1)
        counted = torch.where(distances > _WILD_OUTLIER, 1, self.limit) * deviation.where(deviation > 0, 1)
        return torch.where(distances > _OUTLIER, centre + offsets.sign() * counted, batch)


class BatchNorms:
    """A network's batch norms. They stay in evaluation mode except during `update_statistics`."""

    def __init__(self, network: nn.Module) -> None:
        self._norms = [each for each in network.modules() if isinstance(each, nn.BatchNorm1d | nn.BatchNorm2d)]

    @torch.no_grad()
    def update_statistics(self, run: Callable[[], object]) -> None:
        """`run` passes a batch through the network. It is not called if there are no batch norms."""
        if self._norms:
            for norm in self._norms:
                norm.train()
            run()
            for norm in self._norms:
                norm.eval()
            ranks.average([each for norm in self._norms for each in norm.buffers() if each.is_floating_point()])
