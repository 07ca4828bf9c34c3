"""Search by words: do they find their photo, and do captions ever make a search worse?

python -m benchmarks.hybrid [fashion] [coco] [--sample 200]

Each set is searched as photos alone, and then with captions: the real ones, and for fashion also
ones that mislead, naming only each product's type.
"""

import csv
import random
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.datasets import argument_parser, library_of, table
from picsift import Library

COLOURS = ("black", "white", "blue", "red", "green", "grey", "brown", "pink", "purple", "yellow")
TOP = 10

Truth = dict[str, set[str]]  # the file names that each query should find


@contextmanager
def captioned(alone: Library, captions: dict[str, str]) -> Iterator[Library]:
    """A copy of the library, which has the vectors already, with a table beside its photos."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        Library(shutil.copytree(alone.folder, Path(scratch, "library"))) as library,
    ):
        [before] = library.folders()
        folder = shutil.copytree(before, Path(scratch, "photos"))
        with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("file_name", "caption"), *captions.items()])
        library.index(folder, quick=True)
        library.forget(before)
        yield library


def names(library: Library, query: str, **options: object) -> list[str]:
    return [hit.path.name for hit in library.search(query, **options)]


def precisions(library: Library, truth: Truth) -> np.ndarray:
    tops = {query: names(library, query, limit=min(TOP, len(truth[query]))) for query in truth}
    return np.array(
        [np.mean([name in truth[query] for name in top]) for query, top in tops.items()]
    )


def compare(title: str, before: np.ndarray, after: np.ndarray) -> None:
    print(
        f"{title}: precision at {TOP} {before.mean():.3f} alone, {after.mean():.3f} with them; "
        f"of {len(before)} queries {sum(after > before)} better, {sum(after < before)} worse, "
        f"by {max(before - after):.1f} at most",
        flush=True,
    )


def fashion(alone: Library, data: Path, sample: int) -> None:
    rows = table(data / "fashion" / "metadata.csv")
    caption = {row["file_name"]: row["caption"] for row in rows}
    chosen = random.Random(0).sample(sorted(caption), sample)
    truth = defaultdict(set)
    for row in rows:
        for colour in set(COLOURS).intersection(row["caption"].lower().split()):
            truth[f"{colour} {row['label'].lower()}"].add(row["file_name"])
    truth = {query: found for query, found in truth.items() if len(found) >= TOP}

    def firsts(library: Library, title: str) -> None:
        titles = np.mean([caption[names(library, caption[n])[0]] == caption[n] for n in chosen])
        codes = np.mean([names(library, Path(n).stem)[0] == n for n in chosen])
        print(f"fashion, {title}: R@1 by title {titles:.1%}, by code {codes:.1%}", flush=True)

    firsts(alone, "photos alone")
    before = precisions(alone, truth)
    with captioned(alone, caption) as library:
        firsts(library, "with captions")
        compare("colour and type, real captions", before, precisions(library, truth))
    some = random.Random(0).sample(rows, len(rows) // 3)
    with captioned(alone, {row["file_name"]: row["label"] for row in some}) as library:
        compare("colour and type, a third captioned by type", before, precisions(library, truth))


def coco(alone: Library, data: Path, sample: int) -> None:
    truth = defaultdict(set)
    for row in table(data / "coco" / "labels.csv"):
        truth[row["label"]].add(row["file_name"])
    for wording in ("{}", "show me photos with a {}"):
        found = {t: set(names(alone, wording.format(t), matches=True)) for t in truth}
        right = sum(len(found[thing] & truth[thing]) for thing in truth)
        score = 2 * right / sum(len(found[thing]) + len(truth[thing]) for thing in truth)
        print(f"COCO, “{wording}”: F1 {score:.3f}", flush=True)
    truth = {thing: found for thing, found in truth.items() if len(found) >= 5}
    captions = {row["file_name"]: row["caption"] for row in table(data / "coco" / "captions.csv")}
    with captioned(alone, captions) as library:
        compare(
            "COCO's things, real captions", precisions(alone, truth), precisions(library, truth)
        )


def main() -> None:
    sets = {"fashion": fashion, "coco": coco}
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=list(sets))
    parser.add_argument("--sample", type=int, default=200)
    options = parser.parse_args()
    for name in options.sets:
        with library_of(name, options.data) as library:
            sets[name](library, options.data, options.sample)


if __name__ == "__main__":
    main()
