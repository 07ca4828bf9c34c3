"""Which photos match a query, through the library. Run: python -m benchmarks.matches [SET...]

The rule was fitted on half of each set's queries by `benchmarks.match_rule`.
"""

import numpy as np

from benchmarks.datasets import argument_parser, library_of
from benchmarks.questions import coco_things, f1, questions

MARKS = 5
LARGE = 0.05  # of the photo


def found_in(asked, answers):
    """(photos, texts) from each text's hits."""
    return np.array([np.isin(asked.names, [hit.path.name for hit in hits]) for hits in answers]).T


def report(title, found, truth, fitted, more=""):
    halves = (f1(found[:, half], truth[:, half]) for half in (fitted, ~fitted))
    right = (found & (truth == 1)).sum()
    precision, recall = (
        right / max((found & (truth >= 0)).sum(), 1),
        right / max(np.nansum(truth), 1),
    )
    print(
        f"{title:28}F1 {f1(found, truth):.3f} (fitted {next(halves):.3f}, not {next(halves):.3f})"
        f"  precision {precision:.2f}  recall {recall:.2f}  found {found.sum()}{more}",
        flush=True,
    )


def marked(library, asked, answers):
    """A person marks the photos on both sides of the line. Only the others are counted."""
    truth, after = asked.truth.copy(), []
    for column, (text, hits) in enumerate(zip(asked.texts, answers, strict=True)):
        marks = {"right": [], "wrong": []}
        start = max(0, min(hits.total - MARKS // 2, len(hits) - MARKS))
        for hit in hits[start : start + MARKS]:
            row = asked.names.index(hit.path.name)
            marks["right" if truth[row, column] else "wrong"].append(hit.photo.id)
            truth[row, column] = np.nan
        after.append(library.search(text, matches=True, **marks))
    before = found_in(asked, [hits[: hits.total] for hits in answers])
    report("  unmarked, before marks", before, truth, asked.fitted)
    report(f"  unmarked, after {MARKS} marks", found_in(asked, after), truth, asked.fitted)


def everyday(library, asked, answers, data):
    large, clear = coco_things(data)[2] > LARGE, found_in(asked, [h[: h.total] for h in answers])
    halves = (asked.fitted | True, asked.fitted, ~asked.fitted)
    print(
        "  recall of large things     {:.2f} ({:.2f}, {:.2f})".format(
            *(clear[large & half].mean() for half in halves)
        )
    )
    report("  with the possible", found_in(asked, answers), asked.truth, asked.fitted)
    labels = {each.path.name: each.labels for each in library.classify(asked.texts, multi=True)}
    given = np.array([np.isin(asked.texts, labels[name]) for name in asked.names])
    report("  as labels, multi", given, asked.truth, asked.fitted)
    marked(library, asked, answers)


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", default=["coco"], help='or "all"')
    options = parser.parse_args()
    for name, asked in questions(options.data).items():
        if name in options.sets or "all" in options.sets:
            with library_of(asked.photos, options.data) as library:
                answers = [library.search(text, possible=True) for text in asked.texts]
                clear = found_in(asked, [hits[: hits.total] for hits in answers])
                report(name, clear, asked.truth, asked.fitted)
                if name == "coco":
                    everyday(library, asked, answers, options.data)


if __name__ == "__main__":
    main()
