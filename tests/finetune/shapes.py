"""Generated pictures of coloured shapes, with captions."""

import csv
import itertools

import numpy as np
from PIL import Image, ImageDraw

COLOURS = ("red", "green", "blue", "yellow", "black")
SHAPES = ("circle", "square", "triangle")
SIZES = {"small": 7, "large": 13}


def draw(size, colour, shape, rng):
    image = Image.fromarray(rng.integers(225, 256, (32, 32, 3), dtype=np.uint8))
    (x, y), radius = rng.integers(14, 19, 2).tolist(), SIZES[size]
    pen = ImageDraw.Draw(image)
    if shape == "circle":
        pen.circle((x, y), radius, fill=colour)
    else:
        pen.regular_polygon((x, y, radius), 4 if shape == "square" else 3, fill=colour)
    return image


def write_shapes(folder, count):
    """`count` photos that share 30 captions, and their metadata.csv. Returns its rows."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    kinds = itertools.cycle(itertools.product(SIZES, COLOURS, SHAPES))
    rows = []
    for number, kind in zip(range(count), kinds, strict=False):
        draw(*kind, rng).save(folder / f"{number}.png")
        rows.append({"file_name": f"{number}.png", "caption": "a {} {} {}".format(*kind)})
    write_table(folder, rows)
    return rows


def write_table(folder, rows):
    with (folder / "metadata.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, dict.fromkeys(key for row in rows for key in row))
        writer.writeheader()
        writer.writerows(rows)
