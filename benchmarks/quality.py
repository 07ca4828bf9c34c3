"""Classification, search and clustering through the public API, by default and in fp32.

python -m benchmarks.quality [--paths tuned exact]
"""

from pathlib import Path

from sklearn.metrics import normalized_mutual_info_score

from benchmarks.datasets import argument_parser, library_of, table
from picsift import Library


def imagenet(library: Library, folder: Path) -> str:
    truth = {row["file_name"]: row["label"] for row in table(folder / "labels.csv")}
    labelled = library.classify((folder / "classes.txt").read_text(encoding="utf-8"))
    right = sum(each.label == truth[each.path.name] for each in labelled)
    return f"ImageNet top-1 {right / len(truth):.1%}"


def flickr(library: Library, folder: Path) -> str:
    rows = table(folder / "metadata.csv")
    right = sum(library.search(r["caption"], limit=1)[0].path.name == r["file_name"] for r in rows)
    return f"Flickr text-to-image R@1 {right / len(rows):.1%}"


def fashion(library: Library, folder: Path) -> str:
    truth = {row["file_name"]: row["label"] for row in table(folder / "metadata.csv")}
    clusters = library.cluster(60)
    pairs = [(truth[path.name], each.name) for each in clusters for path in each.paths]
    return f"fashion NMI (k = 60) {normalized_mutual_info_score(*zip(*pairs, strict=True)):.3f}"


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--paths", nargs="+", choices=["tuned", "exact"], default=["tuned", "exact"]
    )
    options = parser.parse_args()
    for measure in (imagenet, flickr, fashion):
        for path in options.paths:
            with library_of(measure.__name__, options.data, exact=path == "exact") as library:
                print(f"{path}: {measure(library, options.data / measure.__name__)}", flush=True)


if __name__ == "__main__":
    main()
