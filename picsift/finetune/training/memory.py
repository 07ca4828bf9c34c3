"""Work out how many pairs a training step can hold in memory at once."""

from collections.abc import Callable

import psutil
import torch
from torch import Tensor

# The rest of a GPU is for the backward pass's own buffers. Main memory has other users too.
_GPU_SHARE, _MAIN_MEMORY_SHARE = 0.75, 0.5
# The gradient, Adam's two averages, and a copy to sum the gradient or to keep the best step.
_COPIES_OF_WEIGHTS = 4


def usable_bytes(device: torch.device) -> int:
    """How much more memory training may take on this device."""
    if device.type != "cuda":  # Apple's GPUs use main memory
        return int(_MAIN_MEMORY_SHARE * psutil.virtual_memory().available)
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return int(_GPU_SHARE * (torch.cuda.mem_get_info(device)[0] + cached))


def saved_bytes(forward: Callable[[], object]) -> int:
    """The size of all the tensors that `forward` keeps for its backward pass."""
    kept: dict[int, Tensor] = {}  # holding them stops their addresses from being used again

    def keep(tensor: Tensor) -> None:
        kept[tensor.untyped_storage().data_ptr()] = tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda packed: packed):
        forward()
    return sum(tensor.untyped_storage().nbytes() for tensor in kept.values())


def pairs_that_fit(forward: Callable[[int], object], trained_bytes: int, usable: int) -> int:
    """The largest chunk for `usable` bytes, and at least 1. `forward(n)` encodes n pairs.

    Two sizes are measured, since the weights are among the saved tensors however few pairs run.
    """
    two, four = saved_bytes(lambda: forward(2)), saved_bytes(lambda: forward(4))
    per_pair = max(1, (four - two) // 2)
    return max(1, (usable - _COPIES_OF_WEIGHTS * trained_bytes) // per_pair)
