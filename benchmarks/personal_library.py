"""A synthetic library with what a person's own has: trips, cameras, people and an album."""

import os
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.synthetic import PHOTOS, synthetic_library
from benchmarks.trips import life
from picsift import Library
from picsift.catalogue import Catalogue, Db
from tests.toy_faces import make_face_model

ALBUM, ALBUM_PHOTOS = "Picked", 100
CAMERAS = ("Apple iPhone 13", "Google Pixel 7", "Canon EOS 6D")
PHOTOS_A_PERSON = 50


def personal_library(folder: Path, count: int) -> Library:
    """A library of `count` photos in `folder`, which is reused if it has them already."""
    library = synthetic_library(folder, count)
    if ALBUM not in (album.name for album in library.albums()):
        library.turn("closer", False)  # the photos' files are empty
        _turn_faces_on(library, folder / "face-model")
        catalogue = Catalogue(library.folder / "catalogue.sqlite")
        with catalogue.writing() as db:
            ids = db.column("SELECT id FROM photos ORDER BY id")
            _add_dates_and_places(db, ids)
            _add_facts(db, ids)
            _add_faces(db, ids)
            db.execute("DELETE FROM due")
        catalogue.close()
        library.create_album(ALBUM, ids[:: len(ids) // ALBUM_PHOTOS])
    return library


def _turn_faces_on(library: Library, model: Path) -> None:
    """With the tests' toy model, so that nothing is downloaded."""
    make_face_model(model)
    with patch.dict(os.environ, PICSIFT_FACE_MODEL=str(model)):
        library.find_people(wait=False)


def _add_dates_and_places(db: Db, ids: list[int]) -> None:
    """One photo in five is taken a second after the last one of its picture, as in a burst."""
    rows = [*life(len(ids))]
    for at in range(len(rows)):
        if at // len(PHOTOS) % 10 in (1, 2):
            taken_at, *where = rows[at - len(PHOTOS)]
            rows[at] = (datetime.fromisoformat(taken_at) + timedelta(0, 1)).isoformat(), *where
    db.executemany(
        "UPDATE photos SET taken_at = ?, lat = ?, lon = ?, place = ? WHERE id = ?",
        ((*row, photo_id) for row, photo_id in zip(rows, ids, strict=True)),
    )


def _add_facts(db: Db, ids: list[int]) -> None:
    """A third of the photos are from each camera, and one in twenty is blurry."""
    insert = "INSERT INTO findings (photo_id, extractor, name, value, searched) VALUES (?,?,?,?,0)"
    sharpness = np.random.default_rng(0).uniform(0.326, 1, len(ids)).tolist()
    db.executemany(insert, ((i, "tags", "camera", CAMERAS[i % len(CAMERAS)]) for i in ids))
    db.executemany(
        insert, ((i, "quality", "sharpness", s) for i, s in zip(ids, sharpness, strict=True))
    )


def _add_faces(db: Db, ids: list[int]) -> None:
    """Each photo has one face, and a few people are in most photos."""
    odds = 1 / np.arange(1, len(ids) // PHOTOS_A_PERSON + 1)
    people = np.random.default_rng(0).choice(len(odds), len(ids), p=odds / odds.sum()) + 1
    db.executemany("INSERT INTO people (id) VALUES (?)", ([n + 1] for n in range(len(odds))))
    db.executemany(
        "INSERT INTO faces (photo_id, person_id, x0, y0, x1, y1, clear, quality, fresh)"
        " VALUES (?, ?, 0, 0, 1, 1, 1, 1, 0)",
        zip(ids, people.tolist(), strict=True),
    )
