"""Whether bursts become stacks with their best shot on top, and whether documents are told apart.

python -m benchmarks.stacks

The bursts are synthetic: one real photo, moved a little and given fresh noise for each frame, with
all frames but one blurred or shaken. Each burst follows the last after two seconds, so only their
looks keep them apart. In the bursts of people only the faces are spoiled, and the good frame has a
soft background.
"""

import os
import shutil
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.datasets import argument_parser, library_of
from benchmarks.people import STAND_IN, face_model
from picsift import Library
from picsift.extractors.faces.extractor import Faces
from picsift.timeline.highlights import documents_among

BURSTS, PORTRAIT_BURSTS, FRAMES = 30, 20, 4


def spoiled(pixels, rng):
    """Out of focus by 1 to 2.5 pixels, or shaken by 5 to 11 in any direction."""
    if rng.random() < 0.5:
        return cv2.GaussianBlur(pixels, (0, 0), rng.uniform(1, 2.5))
    line, reach, angle = np.zeros((13, 13), np.float32), rng.uniform(2.5, 5.5), rng.uniform(0, 3.14)
    end = np.rint(reach * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    cv2.line(line, (6 - end).tolist(), (6 + end).tolist(), 1)
    return cv2.filter2D(pixels, -1, line / line.sum())


def face_mask(pixels, networks):
    mask, (height, width) = np.zeros(pixels.shape, bool), pixels.shape[:2]
    for face in networks.faces(Image.fromarray(pixels)):
        left, top, right, bottom = np.rint(np.array(face.box) * ([width, height] * 2)).astype(int)
        mask[top:bottom, left:right] = True
    return mask


def write_bursts(sources, folder, rng, networks=None):
    """Frame k of burst n is "n-k.jpg". Returns the names of the good frames."""
    folder.mkdir()
    good, taken = set(), datetime(2024, 6, 1, 12)
    for number, source in enumerate(sources):
        pixels, best = np.asarray(Image.open(source).convert("RGB")), rng.integers(FRAMES)
        faces = face_mask(pixels, networks) if networks else None
        for frame in range(FRAMES):
            shot = pixels if frame == best else spoiled(pixels, rng)
            if networks:
                behind = cv2.GaussianBlur(pixels, (0, 0), 1.5) if frame == best else pixels
                shot = np.where(faces, shot, behind)
            top, left = rng.integers(16, size=2)
            shot = shot[top : top - 16, left : left - 16]
            shot = (shot + rng.normal(0, 3, shot.shape)).clip(0, 255).astype(np.uint8)
            exif, taken = Image.Exif(), taken + timedelta(seconds=1 if frame else 2)
            exif.get_ifd(0x8769)[0x9003] = f"{taken:%Y:%m:%d %H:%M:%S}"
            Image.fromarray(shot).save(folder / f"{number}-{frame}.jpg", quality=90, exif=exif)
        good.add(f"{number}-{best}.jpg")
    return good


def report(title, library, good):
    stacks = library.timeline(limit=None)
    sources = [[photo.path.name.split("-")[0] for photo in stack.photos] for stack in stacks]
    whole = [
        stack
        for stack, names in zip(stacks, sources, strict=True)
        if len(names) == FRAMES and len({*names}) == 1
    ]
    mixed = sum(len({*names}) > 1 for names in sources)
    right = sum(stack.top.path.name in good for stack in whole)
    print(f"{title}: {len(whole)} of {len(good)} bursts are exactly one stack,", end=" ")
    print(f"{mixed} stacks mix bursts, and {right} of the {len(whole)} have the good frame on top")


def documents(library):
    ids = [photo.id for photo in library.photos()]
    return f"{len(documents_among(library._services.models, ids))} of {len(ids):,}"


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--everyday", type=Path, help="A library of the COCO photos.")
    options = parser.parse_args()
    data, rng = options.data, np.random.default_rng(0)
    os.environ.setdefault("PICSIFT_FACE_MODEL", str(data.parent / "models" / STAND_IN.name))
    everyday = sorted((data / "coco").rglob("*.jpg"))[:BURSTS]
    groups = sorted((data / "faces" / "groups").glob("*.jpg"))[:PORTRAIT_BURSTS]
    networks = Faces(face_model(os.environ["PICSIFT_FACE_MODEL"])).networks()
    with tempfile.TemporaryDirectory() as scratch:
        for title, sources, finder in (("Everyday", everyday, None), ("People", groups, networks)):
            good = write_bursts(sources, Path(scratch, title), rng, finder)
            with Library(Path(scratch, f"{title} library")) as library:
                library.turn("text", False)
                library.index(Path(scratch, title), quick=True, first_look=False)
                report(title, library, good)
                if finder:
                    library.find_people()
                    report(f"{title}, with faces on", library, good)
        Path(scratch, "receipts").mkdir()
        for receipt in (data / "text" / "photos").glob("receipt*"):
            shutil.copy(receipt, Path(scratch, "receipts"))
        with Library(Path(scratch, "receipts library")) as library:
            library.index(Path(scratch, "receipts"), quick=True, first_look=False)
            print(f"Taken for documents: {documents(library)} receipts")
    with Library(options.everyday) if options.everyday else library_of("coco", data) as library:
        print(f"Taken for documents: {documents(library)} everyday photos")


if __name__ == "__main__":
    main()
