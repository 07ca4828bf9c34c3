"""The public data sets that the benchmarks read, and libraries of their photos.

`--data` is a folder with one folder for each set. docs/benchmarks.md credits them. Their tables:

    imagenet/  labels.csv (file_name, label); classes.txt with 998 names
    flickr/    metadata.csv (file_name, caption)
    fashion/   metadata.csv (file_name, caption, label, split)
    coco/      labels.csv (file_name, label, area), boxes.csv, captions.csv, five_captions.csv
    text/      words.csv (file_name, word)
    pets/      a folder of four to six photos for each subject
    faces/     portraits/, portraits.csv (file_name, person); groups/, groups.csv (file_name, x0,
               y0, x1, y1). Sixty people have 8 to 15 portraits each, and 300 have one.
    video/     clips/, silent and at 3 frames a second; clips.csv (file_name, caption)
    speech/    Opus files; transcripts.csv (file_name, transcript)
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
