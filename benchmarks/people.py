"""How well faces are found and grouped: python -m benchmarks.people --model FOLDER

The constants were set on the people with even numbers, and on every other group photo. The others
are held out.

The wrong pairs are look-alike strangers who are seen once. A higher threshold, more strictness with
tight groups and whitening each cost far more recall than they gain in precision.
"""

import io
import pickle
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.cluster import DBSCAN

from benchmarks.datasets import DEFAULT_DATA, argument_parser, table
from benchmarks.face_scores import pairwise, sightings
from picsift.embedder.calibration import Calibration
from picsift.embedder.storage import cache_folder
from picsift.extractors.faces.extractor import SIDE, Faces
from picsift.extractors.faces.models import FaceModel
from picsift.maths.face_pairing import overlaps, paired
from picsift.people.maths import recognition
from picsift.people.maths.lookalikes import likely_merges
from picsift.people.maths.regrouping import after_decision, update
from picsift.photos import decode

STAND_IN = DEFAULT_DATA.parent / "models" / "faces"
TRIALS = 10


def arguments(description):
    parser = argument_parser(description)
    parser.add_argument("--model", help="A folder, or 'default' for OpenCV's pair.")
    return parser


def face_model(name) -> FaceModel:
    return FaceModel(None if name == "default" else str(name or STAND_IN))


def faces_in(paths, faces: Faces, name: str):
    """Kept, so that only the first run reads the photos."""
    kept = cache_folder() / "benchmarks" / "faces" / faces.version / f"{name}.pickle"
    if not kept.exists():
        found = [faces.networks().faces(decode(path, side=SIDE).image) for path in paths]
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(found))
    return pickle.loads(kept.read_bytes())


def portraits(data: Path, faces: Faces):
    """All faces, the person whose portrait each is in, and whether it is that person's own."""
    rows = table(data / "faces" / "portraits.csv")
    paths = [data / "faces" / "portraits" / row["file_name"] for row in rows]
    listed = []
    for shot, (row, found) in enumerate(
        zip(rows, faces_in(paths, faces, "portraits"), strict=True)
    ):
        fits = overlaps([(0.3, 0.25, 0.7, 0.75)], [face.box for face in found])
        own = paired(fits, 0.2).get(0)
        listed += [
            (face.vector, shot, face.clear, int(row["person"][1:]), at == own)
            for at, face in enumerate(found)
        ]
    vectors, frames, clear, sitters, own = map(np.array, zip(*listed, strict=True))
    print(f"{own.sum()} of {len(rows)} sitters found, {clear[own].mean():.1%} of them clear")
    return sightings(vectors, frames, clear), sitters, np.where(own, sitters, -1)


def some(faces, rows):
    return sightings(faces.vectors[rows], faces.frames[rows], faces.clear[rows])


def in_batches(faces, truth, published, rng):
    batch = rng.permutation(faces.frames.max() + 1)[faces.frames] % 10
    people, likeness = np.full(len(batch), -1), None
    for number in range(10):
        there = batch <= number
        now = replace(some(faces, there), people=people[there], fresh=batch[there] == number)
        people[there], likeness = update(now, likeness, published)
    return pairwise(people, truth)


def best_dbscan(faces, truth):
    """Chosen with the answers, by F1, and given the same clear faces."""
    scores = []
    for least in (2, 3, 4):
        for eps in np.arange(0.2, 0.7, 0.02):
            found = np.full(len(truth), -1)
            clustering = DBSCAN(eps, min_samples=least, metric="cosine")
            found[faces.clear] = clustering.fit_predict(faces.vectors[faces.clear])
            scores.append(pairwise(found, truth))
    return max(scores, key=lambda each: each[0] * each[1] / max(sum(each), 1e-9))


def named(faces, truth, people, likeness, rng):
    """The shares of ten people's other photos, and of strangers', that three named faces bring.

    As in a library, the faces are in groups already, and each name is a decision of its own.
    """
    regulars = np.flatnonzero(np.bincount(truth[truth >= 0]) > 3)
    chosen, said = rng.choice(regulars, 10, replace=False), np.zeros(len(truth), bool)
    for person in chosen:
        given = np.zeros(len(truth), bool)
        given[rng.choice(np.flatnonzero(truth == person), 3, replace=False)] = True
        said |= given
        people = np.where(given, people.max() + 1, people)
        decided = replace(faces, people=people, pinned=said)
        people = after_decision(decided, likeness, np.flatnonzero(given), people.max())
    names = dict(zip(people[said].tolist(), truth[said].tolist(), strict=True))
    found = np.array([names.get(number, -1) for number in people.tolist()])
    theirs = np.isin(truth, chosen)
    return (found == truth)[theirs & ~said].mean(), (found[(truth >= 0) & ~theirs] >= 0).mean()


def asked(faces, truth, people, likeness):
    """Whether each suggested merge is right, once everyone with four photos or more has a name."""
    numbers, sizes = np.unique(people[(people >= 0) & (truth >= 0)], return_counts=True)
    numbers, regulars = numbers[np.argsort(-sizes)], (sizes > 3).sum()
    whose = {n: np.bincount(truth[(people == n) & (truth >= 0)]).argmax() for n in numbers}
    pairs = likely_merges(replace(faces, people=people), numbers, regulars, likeness)
    return [whose[one] == whose[other] for one, other in pairs if other in numbers[regulars:]]


def recognised(faces, truth, published, rng):
    """Shares of the right and the wrong that `verify` and `identify` accept, when asked for 1%.

    The library has half of the photos, and ten of its people are named. The rest are asked about.
    """
    inside = (rng.random(faces.frames.max() + 1) < 0.5)[faces.frames]
    regulars = np.flatnonzero(np.bincount(truth[inside & (truth >= 0)]) > 3)
    chosen = np.sort(rng.choice(regulars, 10, replace=False))
    said = np.isin(truth[inside], chosen)
    library = some(faces, inside)
    library = replace(library, people=np.where(said, truth[inside], -1), pinned=said)
    people, likeness = update(library, None, published)
    vectors, whose = faces.vectors[~inside & (truth >= 0)], truth[~inside & (truth >= 0)]
    fitted = recognition.recogniser(replace(library, people=people), chosen, likeness, 0.01)
    groups, _, joins = fitted.identify(vectors)
    theirs, pairs = np.isin(whose, chosen), Calibration.of_pairs(vectors, whose)
    score = recognition.pair_score(likeness, 0.01)
    right = joins & (chosen[groups] == whose)
    verified = (pairs.same > score).mean(), (pairs.different > score).mean()
    return *verified, right[theirs].mean(), joins[~theirs].mean()


def grouping(data: Path, extractor: Faces) -> None:
    everyone, sitters, answers = portraits(data, extractor)
    published, rng = extractor.model.published_threshold(), np.random.default_rng(0)
    for title, rows in (
        ("first half", sitters % 2 == 0),
        ("held out", sitters % 2 == 1),
        ("all", sitters >= 0),
    ):
        faces, truth = some(everyone, rows), answers[rows]
        people, likeness = update(faces, None, published)
        batches = np.mean([in_batches(faces, truth, published, rng) for _ in range(TRIALS)], axis=0)
        trials = [named(faces, truth, people, likeness, rng) for _ in range(TRIALS)]
        taught = np.mean(trials, axis=0)
        print(f"{title}: threshold {likeness.threshold:.3f}; precision and recall")
        for name, scores in (
            ("picsift", pairwise(people, truth)),
            ("in ten batches", batches),
            ("DBSCAN at its best", best_dbscan(faces, truth)),
        ):
            print(f"  {name:20}{scores[0]:.3f}  {scores[1]:.3f}")
        print(f"  three faces named: {taught[0]:.1%} found, {taught[1]:.2%} of strangers")
        rates = np.mean([recognised(faces, truth, published, rng) for _ in range(TRIALS)], axis=0)
        print("  verify: {:.1%} right, {:.2%} wrong; identify: {:.1%}, {:.2%}".format(*rates))
        right = asked(faces, truth, people, likeness)
        print(f"  merges: {sum(right)} of {len(right)} right, {sum(right[:10])} of the first ten")


def enlarged(path: Path) -> bytes:
    image, jpeg = Image.open(path).convert("RGB"), io.BytesIO()
    scale = (12e6 / image.width / image.height) ** 0.5
    image.resize([round(edge * scale) for edge in image.size]).save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()


def detection(data: Path, extractor: Faces) -> None:
    marked = defaultdict(list)
    for row in table(data / "faces" / "groups.csv"):
        path = data / "faces" / "groups" / row["file_name"]
        marked[path].append([int(row[edge]) for edge in ("x0", "y0", "x1", "y1")])
    for title, sources in ("groups", marked), ("groups at 12 MP", map(enlarged, marked)):
        counts = []
        for path, found in zip(marked, faces_in(sources, extractor, title), strict=True):
            boxes = np.array(marked[path]) / (Image.open(path).size * 2)
            # The marks go around the whole head.
            hits = paired(overlaps(boxes, [face.box for face in found]), 0.3)
            counts.append((len(hits), len(boxes), len(found)))
        for part, rows in ("held out", counts[1::2]), ("all", counts):
            hits, wanted, given = np.sum(rows, axis=0)
            print(
                f"{title}, {part}: {hits / wanted:.1%} of {wanted} found; {given - hits} unmarked"
            )


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    grouping(options.data, Faces(face_model(options.model)))
    detection(options.data, Faces(face_model(options.model)))
