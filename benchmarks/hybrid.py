"""Search by words and codes: the fashion photos with their captions, and without.

python -m benchmarks.hybrid [--sample 200]
"""

import random
import shutil
import tempfile
from pathlib import Path

from benchmarks.datasets import argument_parser, library_of, table
from picsift import Library


def first(library: Library, query: str) -> str:
    return library.search(query, limit=1)[0].path.name


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sample", type=int, default=200)
    options = parser.parse_args()
    rows = table(options.data / "fashion" / "metadata.csv")
    caption = {row["file_name"]: row["caption"] for row in rows}
    names = random.Random(0).sample(sorted(caption), options.sample)

    def report(library: Library, title: str) -> None:
        titles = sum(caption[first(library, caption[name])] == caption[name] for name in names)
        codes = sum(first(library, Path(name).stem) == name for name in names)
        print(f"{title}: R@1 by title {titles / len(names):.1%}, by code {codes / len(names):.1%}")

    with library_of("fashion", options.data) as library:
        report(library, "photos alone")
    with (
        tempfile.TemporaryDirectory() as scratch,
        # A copy of that library has the vectors already.
        Library(shutil.copytree(library.folder, Path(scratch, "library"))) as captioned,
    ):
        alone = captioned.status().folders
        captioned.index(options.data / "fashion")
        captioned.forget(alone)
        report(captioned, "with captions")


if __name__ == "__main__":
    main()
