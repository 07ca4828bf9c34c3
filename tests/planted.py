"""A real library on a tiny model, whose photos' vectors are planted to show chosen words."""

import hashlib

import numpy as np

from picsift import Library
from picsift.catalogue import Catalogue
from picsift.catalogue.indexing import stored_findings
from picsift.catalogue.media import files, photos
from picsift.catalogue.search import words
from picsift.findings import Regions, Vector
from picsift.maths.concept_bank import ConceptBank, bank_texts
from picsift.store.codecs import ensure_codec

CORNER = (0.75, 0.5, 1.0, 1.0)
STRONG = 22
_STEP = 0.006  # the cosine of one unit of strength, so that a strong one is as in real photos


def planted_library(folder, model, contents):
    """Each of `contents` is what a photo's whole shows and what its corner does: {word: strength}.

    A photo whose corner is None has no regions. Photo n is n.jpg, and is the nth newest.
    """
    library = Library(folder / "library", model=model)
    (folder / "photos").mkdir()
    library.index(folder / "photos")
    embedder, catalogue = library.embedder(), Catalogue(library.folder / "catalogue.sqlite")
    space, codec = embedder.info.image_fingerprint, ensure_codec(catalogue, embedder, lambda _: 0)
    bank = ConceptBank.of(embedder.embed_texts(bank_texts(), cache=True))
    named = sorted({word for pair in contents for shown in pair for word in shown or ()})
    # Each word's own direction, which the others and the usual concept barely answer to.
    asked = embedder.embed_texts(named) - bank.centre
    asked /= _STEP
    spread = np.linalg.inv(np.cov(bank.concepts.T) + 1e-5 * np.eye(len(bank.centre)))
    ways = np.linalg.solve(asked @ spread @ asked.T, asked @ spread)
    rng = np.random.default_rng(0)

    def vector(shown):
        strengths = [shown.get(word, 0) + rng.normal(scale=0.5) for word in named]
        return (strengths @ ways).astype(np.float32)

    with catalogue.writing() as db:
        for number, (whole, corner) in enumerate(contents):
            path = folder / "photos" / f"{number}.jpg"
            path.touch()
            photo_id = photos.add(db, hashlib.sha256(path.name.encode()).hexdigest())
            taken = f"{np.datetime64('2024-01-01T12:00:00') - np.timedelta64(number, 'h')}"
            photos.describe(db, photo_id, {"width": 64, "height": 48, "taken_at": taken})
            files.put(db, str(path), photo_id, files.stamp_of(path.stat()))
            words.refresh(db, [photo_id])
            found = [Vector(space, vector(whole))]
            codes = codec.encode(np.array([*map(vector, [whole] * 3 + [whole | (corner or {})])]))
            if corner is not None:
                boxes = np.array([(0, 0, 0.5, 1)] * 3 + [CORNER])
                found.append(Regions(codec.space(space), codes, boxes))
            stored_findings.store(db, photo_id, {f"scene/{space}": found})
        db.execute("DELETE FROM due")
    catalogue.close()
    return library


def numbers(hits):
    return [int(hit.path.stem) for hit in hits]
