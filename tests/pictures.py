"""Generated photos, for tests that need many distinct ones."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont


def picture(seed, size=(64, 48)):
    blocks = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), dtype=np.uint8)
    return Image.fromarray(blocks).resize(size, Image.Resampling.BICUBIC)


def page(line, size=(1920, 1080), height=16):
    """A form on which only one `line` varies."""
    image, font = Image.new("RGB", size, "white"), ImageFont.load_default(height)
    for row in range(14):
        text = line if row == 5 else f"Payment to the plumber, item {row} of this month"
        at = size[0] // 10, size[1] // 10 + 2 * row * height
        ImageDraw.Draw(image).text(at, text, fill="black", font=font)
    return image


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
