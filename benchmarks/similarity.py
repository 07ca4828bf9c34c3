"""Similarity heads on the fashion set: five objectives side by side, then recognition.

python -m benchmarks.similarity [--parts objectives recognition]

The first run embeds about 6,600 photos and views, which are then cached.

A crop has 15 to 30% of the area, and a colour jitter of 0.4. For recognition, ten labels at a time
are left out of enrolment and out of the head's training.
"""

import csv
import shutil
import tempfile
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.datasets import argument_parser, library_of, photos_alone, table
from picsift import Library
from picsift.embedder import Embedder
from picsift.finetune import Data, HeadReport, finetune
from picsift.finetune.data.checking import open_splits
from picsift.finetune.data.embedding import no_vectors
from picsift.finetune.settings import HEAD_OBJECTIVES
from picsift.finetune.similarity import head_data
from picsift.finetune.similarity.image_retrieval import ImageRetrieval
from picsift.finetune.similarity.learner import best_start
from picsift.progress import silent

RATES = (0.01, 0.05, 0.1)
LEFT_OUT = 10


def objectives(data: Path, scratch: Path) -> None:
    embedder = Embedder()
    with open_splits(data / "fashion", silent, "groups") as (splits, _):
        labelled, _ = head_data.embed_groups(embedder, splits, no_vectors, silent)
    with open_splits(data / "fashion", silent, "photos") as (splits, _):
        alone, by_view = head_data.embed_views(embedder, splits, silent)
    # All 500 test photos: training's own report leaves out those alone in their group.
    truth = {row["file_name"]: row["label"] for row in table(data / "fashion" / "metadata.csv")}
    names = [truth[photo.path.name] for photo in splits.test.photos]
    by_label = ImageRetrieval(by_view.photos, np.unique(names, return_inverse=True)[1])

    def row(name, project, val) -> None:
        labels = by_label.projected(project)
        clusters = (KMeans(60, random_state=seed).fit_predict(labels.photos) for seed in range(5))
        nmi = np.mean([normalized_mutual_info_score(labels.groups, each) for each in clusters])
        steering = f"{val.projected(project).scores().precision:.1%}"
        found = by_view.projected(project).scores().first
        print(f"{name:26}{steering:>8}{labels.scores().nearest5:11.1%}{nmi:7.3f}{found:12.1%}")

    print(f"{'':26}{'val MAP':>8}{'5 nearest':>11}{'NMI':>7}{'view found':>12}")
    for kind, lessons in (("groups", labelled), ("photos", alone)):
        row(f"{kind}: base model", embedder.project, lessons.val)
        row(f"{kind}: whitening alone", best_start(lessons), lessons.val)
        for objective in HEAD_OBJECTIVES[kind]:
            report = finetune(data / "fashion", scratch / objective, objective=objective)
            row(f"{kind}: {objective}", Embedder(report.out).project, lessons.val)
            if objective == HEAD_OBJECTIVES[kind][0]:
                verification(report)


def verification(report: HeadReport) -> None:
    for each in report.trade_off:
        print(
            f"    verify, {each.false_accepts:.2%} asked: {each.measured_false_accepts:.2%} of "
            f"different test pairs accepted, and {each.true_accepts:.1%} of the same"
        )


def recognition(data: Path, scratch: Path) -> None:
    """Each ten labels in turn are strangers: left out of enrolment, and of the head's training."""
    rows, photos = table(data / "fashion" / "metadata.csv"), photos_alone("fashion", data)
    labels = np.random.default_rng(0).permutation(sorted({row["label"] for row in rows}))
    truth = {row["file_name"]: row["label"] for row in rows}
    test = [photos / row["file_name"] for row in rows if row["split"] == "test"]
    counts = {}
    folder = _copy_of_library(data, scratch)
    untrained = set(labels) - {row["label"] for row in rows if row["split"] == "train"}
    for fold, left_out in enumerate(labels.reshape(-1, LEFT_OUT)):
        strangers = {*left_out, *untrained}
        known = [row for row in rows if row["label"] not in strangers]
        head = _head(known, photos, scratch / f"fold{fold}")
        with Library(folder) as library:
            ids = {photo.path.name: photo.id for photo in library.photos()}
            for label in sorted(set(labels) - strangers):
                members = [r for r in known if r["label"] == label and r["split"] == "train"]
                library.enrol(label, [ids[r["file_name"]] for r in members], into=str(fold))
        for space, model in (("base", None), ("head", head)):
            with Library(folder, model=model) as library:
                for rate in RATES:
                    found = library.identify(test, false_accepts=rate, among=str(fold))
                    own = [(e, t) for e in found if (t := truth[e.path.name]) not in strangers]
                    others = [e for e in found if truth[e.path.name] in strangers]
                    counts.setdefault((space, rate), []).append(
                        [
                            len(own),
                            sum(each.nearest == label for each, label in own),
                            sum(each.group == label for each, label in own),
                            len(others),
                            sum(each.group is not None for each in others),
                        ]
                    )
    for (space, rate), folds in counts.items():
        own, nearest, named, others, accepted = np.sum(folds, axis=0)
        print(
            f"identify, {space}, {rate:.0%} asked: nearest group right {nearest / own:.1%}, named "
            f"rightly {named / own:.1%}, strangers called unknown {1 - accepted / others:.1%}, "
            f"false accepts {accepted / others:.1%} ({' '.join(f'{f[4]}/{f[3]}' for f in folds)})"
        )


def _copy_of_library(data: Path, scratch: Path) -> Path:
    """Enrolling must not change the library that other benchmarks read."""
    with library_of("fashion", data) as library:
        source = library.folder
    return shutil.copytree(source, scratch / "library", ignore=shutil.ignore_patterns("qdrant"))


def _head(rows: list[dict[str, str]], photos: Path, out: Path) -> str:
    path = out.with_suffix(".csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return finetune(Data(source=path, photos=photos), out, objective="groups").out


def main() -> None:
    parts = {"objectives": objectives, "recognition": recognition}
    parser = argument_parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.parts:
            parts[part](options.data, Path(scratch))


if __name__ == "__main__":
    main()
