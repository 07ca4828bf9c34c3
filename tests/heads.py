"""Heads that need no training, and groups of photos to recognise."""

import numpy as np
from PIL import Image

from picsift.embedder import Embedder
from picsift.embedder.calibration import Calibration
from picsift.embedder.head import Head, Projection, write_head
from tests.pictures import picture


def make_head(folder, base, *, seed=0, groups=(), centre=None):
    """A random linear map, whose held-out pairs put a 1% threshold at 0.49."""
    info, rng = Embedder(base).info, np.random.default_rng(seed)
    matrix = rng.standard_normal((info.dim, info.dim), np.float32)
    centre = rng.standard_normal(info.dim, np.float32) / info.dim if centre is None else centre
    head = Head(
        base=info.name,
        image_fingerprint=info.image_fingerprint,
        groups=groups,
        project=Projection(centre, matrix * rng.random(info.dim, np.float32)[:, None] ** 4),
        calibration=Calibration(np.linspace(0.4, 1, 50), np.linspace(-0.5, 0.5, 9999)),
    )
    folder.mkdir()
    write_head(folder, head)
    return folder


def write_group(folder, seed, count, *, first=0):
    """Photos of one thing: the same picture, each with a little of another mixed in."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{seed}-{number}.png" for number in range(first, first + count)]
    for number, path in enumerate(paths, first):
        Image.blend(picture(seed), picture(1000 * (seed + 1) + number), 0.05).save(path)
    return paths
