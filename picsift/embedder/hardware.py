"""What this computer can run a model on."""

import ctypes
import os
import platform
import sys
from functools import cache

from picsift.errors import ModelError

# Each stream holds its own activations, and beyond this they only compete for memory bandwidth.
MAX_STREAMS = 16


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return min(len(allowed(0)) if allowed else os.cpu_count() or 1, MAX_STREAMS)


def device() -> str:
    """One of cuda, mps and cpu. Torch is imported only where there is a sign of a GPU."""
    chosen = os.environ.get("PICSIFT_DEVICE", "").strip().lower()
    if chosen not in ("", "cpu", "cuda", "mps"):
        raise ModelError(f"PICSIFT_DEVICE must be cpu, cuda or mps, not {chosen}.")
    if chosen not in ("", "cpu") and chosen != _best_device():
        raise ModelError(f"PICSIFT_DEVICE is {chosen}, but torch finds no such device.")
    return chosen or _best_device()


@cache
def _best_device() -> str:
    if not (_has_nvidia_driver() or (sys.platform, platform.machine()) == ("darwin", "arm64")):
        return "cpu"

    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _has_nvidia_driver() -> bool:
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return bool(driver.cuInit(0) == 0)
