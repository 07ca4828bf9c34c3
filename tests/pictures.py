"""Generated photos, for tests that need many distinct ones."""

from pathlib import Path

import numpy as np
from PIL import Image


def picture(seed, size=(64, 48)):
    blocks = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), dtype=np.uint8)
    return Image.fromarray(blocks).resize(size, Image.Resampling.BICUBIC)


def write_photo(path, seed, *, size=(64, 48), taken=None, description=None):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = taken
    if description:
        exif[0x010E] = description
    picture(seed, size).save(path, "JPEG", quality=92, exif=exif)
    return path


def write_photos(folder, count, *, first=0):
    return [write_photo(folder / f"p{seed}.jpg", seed) for seed in range(first, first + count)]
