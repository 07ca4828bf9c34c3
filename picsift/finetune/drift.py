"""How far tuning has moved everything that the user's data is not about."""

from importlib.resources import files

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from picsift.vectors import Vectors, unit

PROBE_PICTURES = 32
_PHRASINGS = (
    "{}",
    "a photo of {}",
    "a picture of the {}",
    "this is a photo of {}.",
    "{}, close up",
)


def general_prompts() -> tuple[list[str], list[str]]:
    """Anchors, which training holds in place, and probes, which it never sees."""
    subjects, scenes = (
        (files(__package__) / name).read_text(encoding="utf-8").splitlines()
        for name in ("general_subjects.txt", "general_scenes.txt")
    )
    prompts = [_PHRASINGS[i % 5].format(subject) for i, subject in enumerate(subjects)] + scenes
    return [prompt for i, prompt in enumerate(prompts) if i % 4], prompts[::4]


def probe_picture(number: int) -> Image.Image:
    """Overlapping shapes of all sizes, with the statistics of photographs ("dead leaves")."""
    rng = np.random.default_rng(number)
    palette = rng.uniform(0, 255, (rng.integers(2, 8), 3))
    picture = Image.new("RGB", (256, 256), "grey")
    pen = ImageDraw.Draw(picture)
    shape = (pen.ellipse, pen.rectangle, pen.line)[number % 3]
    for _ in range(int(2 ** rng.uniform(4, 11))):
        centre = rng.uniform(0, 256, 2)
        half = np.minimum(rng.uniform(3, 16) * (1 + rng.pareto(2, 2)), 128)
        colour = rng.choice(palette) * rng.uniform(0.5, 1)
        shape([*(centre - half), *(centre + half)], fill=tuple(colour.astype(int)))
    return picture.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1.5)))


def drift(before: Vectors, after: Vectors) -> float:
    """1 - the mean cosine between the probes' old and new vectors, both (n, d).

    Each side's mean is taken off first: a model's vectors crowd in a narrow cone, and ranking
    depends on how they differ within it.
    """
    old, new = (unit(vectors - vectors.mean(axis=0)) for vectors in (before, after))
    return max(0.0, 1 - float(np.mean(np.sum(old * new, axis=1))))
