"""Ranking and matches, through the library. Run: python -m benchmarks.matches [SET...]

The match rule's numbers were set on half of each set's queries. This reports the other half,
unless it is given --fitted.

A photo counts as showing a phrase or a Flickr word when two of its captions have it, and as not
showing it when none has. The truth for people, sky and the like is model-labelled, on 120 COCO
photos, in surroundings.csv.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.datasets import argument_parser, library_of
from benchmarks.questions import f1, questions
from picsift import Library

MARKS = 5
MOST_LABELS = 100
FEWEST = 5  # photos of a thing, for its average precision to count


def found_in(asked, answers):
    """(photos, texts) from each text's hits."""
    return np.array([np.isin(asked.names, [hit.path.name for hit in hits]) for hits in answers]).T


def scores(found, truth):
    right = (found & (truth == 1)).sum()
    precision = right / max((found & (truth >= 0)).sum(), 1)
    recall = right / max(np.nansum(truth), 1)
    return f"F1 {f1(found, truth):.3f}, precision {precision:.2f}, recall {recall:.2f}"


def report(title, asked, found):
    counts, present = found.sum(axis=0), (asked.truth == 1).any(axis=0)
    if asked.group > 1:  # English, and then the other languages
        english, others = np.split(counts.reshape(-1, asked.group), [1], axis=1)
        alike = (others <= 2 * english) & (english <= 2 * others)
        print(f"{title}: {alike.mean():.0%} of {alike.size} counts are within 2× of English")
    elif present.any():
        empty = f"{np.mean(counts[present] == 0):.1%} of {present.sum()} present get no match"
        print(f"{title}: {scores(found, asked.truth)}; {empty}")
    else:
        empty = f"{np.mean(counts == 0):.0%} of {len(counts)} get no match"
        print(f"{title}: {empty}; {sum(counts)} matches in all")


def mean_average_precision(library, asked):
    precisions = []
    for text, truth in zip(asked.texts, asked.truth.T, strict=True):
        if truth.sum() >= FEWEST:
            hits = library.search(text, limit=len(asked.names))
            places = {hit.path.name: -place for place, hit in enumerate(hits)}
            precisions.append(average_precision_score(truth, [places[n] for n in asked.names]))
    print(f"  mean average precision {np.mean(precisions):.3f}, over {len(precisions)}")


def as_labels(library, asked, **options):
    """Many texts are split into lists of up to `MOST_LABELS`, as a person's list would be."""
    given, lists = np.zeros(asked.truth.shape, bool), -(-len(asked.texts) // MOST_LABELS)
    for first in range(lists):
        texts = asked.texts[first::lists]
        labels = {each.path.name: each.labels for each in library.classify(texts, **options)}
        given[:, first::lists] = [np.isin(texts, labels[name]) for name in asked.names]
    print(f"  as labels, {', '.join(options)}: {scores(given, asked.truth)}")


def marked(library, asked, answers):
    """A person marks the photos on both sides of the threshold. Only the others are counted."""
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
    print(f"  unmarked photos, before {MARKS} marks: {scores(before, truth)}")
    print(f"  after them: {scores(found_in(asked, after), truth)}")


def measure(library, name, asked):
    answers = [library.search(text, possible=True) for text in asked.texts]
    report(name, asked, found_in(asked, [hits[: hits.total] for hits in answers]))
    report("  with the possible", asked, found_in(asked, answers))
    if name in ("things", "pairs"):
        mean_average_precision(library, asked)
    if name == "things":
        as_labels(library, asked, multi=True)
        marked(library, asked, answers)
    if name == "imagenet":
        as_labels(library, asked, allow_none=True)
    if name == "captions":
        firsts = found_in(asked, [library.search(text, limit=1) for text in asked.texts])
        print(f"  the photo comes first: {asked.truth[firsts].mean():.1%}")


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", help="by default, all")
    parser.add_argument("--fitted", action="store_true", help="the half that set the numbers")
    parser.add_argument("--libraries", type=Path, help="a folder of libraries, named as the data")
    options = parser.parse_args()
    sets = questions(options.data)
    for name in options.sets or sets:
        asked = sets[name]
        half = asked.fitted == options.fitted
        texts = [text for text, wanted in zip(asked.texts, half, strict=True) if wanted]
        own = options.libraries and Library(options.libraries / asked.photos)
        with own or library_of(asked.photos, options.data) as library:
            measure(library, name, replace(asked, texts=texts, truth=asked.truth[:, half]))


if __name__ == "__main__":
    main()
