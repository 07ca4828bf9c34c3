"""The public data sets that the benchmarks read, and libraries of their photos.

`--data` is a folder with imagenet/, flickr/, fashion/ and camera/; docs/benchmarks.md describes it.
"""

import argparse
import csv
import shutil
from pathlib import Path

from picsift import Library
from picsift.embedder.storage import cache_folder
from picsift.vectors import Vectors

DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    return parser


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def photos_alone(name: str, data: Path) -> Path:
    """A copy of the set without its tables, whose captions would give the answers away."""
    folder = cache_folder() / "benchmarks" / "photos" / name
    folder.mkdir(parents=True, exist_ok=True)
    for photo in [*(data / name).glob("*.jpg"), *(data / name).glob("photos/*.jpg")]:
        if not (folder / photo.name).exists():
            shutil.copyfile(photo, folder / photo.name)
    return folder


def library_of(name: str, data: Path = DEFAULT_DATA, *, exact: bool = False) -> Library:
    """The set's photos, indexed. The library is kept, so only the first run embeds them."""
    folder = cache_folder() / "benchmarks" / ("exact" if exact else "tuned") / name
    library = Library(folder, exact=exact)
    library.turn("text", name == "text")  # slow, and the other sets are measured on their looks
    library.index(photos_alone(name, data))
    return library


def photo_vectors(
    name: str, data: Path = DEFAULT_DATA, *, exact: bool = False
) -> tuple[list[str], Vectors]:
    """File names in order, and their stored vectors."""
    with library_of(name, data, exact=exact) as library:
        photos = library.photos()
        return [photo.path.name for photo in photos], library.vectors([p.id for p in photos])
