"""Augmented views of a photo: a crop with changed colours, seeded by the photo's hash."""

import hashlib
from dataclasses import dataclass

import torch
from PIL.Image import Image
from torchvision.transforms import ColorJitter, RandomResizedCrop


@dataclass(frozen=True)
class View:
    """A random crop that keeps a share of the photo within `area`. `number` varies its seed."""

    area: tuple[float, float]
    hue: float
    number: int = 0

    def key(self, digest: str) -> str:
        """A hash that is both the cache key and the random seed of this view of the photo."""
        return hashlib.sha256(repr((digest, *vars(self).values())).encode()).hexdigest()[:32]

    def of(self, image: Image, digest: str) -> Image:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(int(self.key(digest)[:15], 16))
            # A wide photo has no square part of such an area, so shapes are relative to its own.
            shape = image.width / image.height
            top, left, height, width = RandomResizedCrop.get_params(
                image, self.area, (shape * 3 / 4, shape * 4 / 3)
            )
            part = image.crop((left, top, left + width, top + height))
            jittered: Image = ColorJitter(0.4, 0.4, 0.4, self.hue)(part)
        return jittered


HELD_OUT = View((0.15, 0.3), hue=0)


def training_views(count: int) -> list[View]:
    """More varied than the held-out view. None is large: the base model already knows those."""
    return [View((0.1, 0.5), hue=0.05, number=number) for number in range(count)]
