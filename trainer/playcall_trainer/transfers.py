"""Copies between main memory and the training device."""

import torch
from torch import Tensor

from playcall.formats.members import Array


def upload(array: Array, device: torch.device) -> Tensor:
    """Never waits for the device. On the CPU the tensor shares the array's memory."""
    tensor = torch.from_numpy(array)
    if device.type == "cpu":
        return tensor
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def download(tensor: Tensor) -> Array:
    """Waits for the device, so an update must not call it."""
    return tensor.cpu().numpy()
