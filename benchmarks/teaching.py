"""Zero-shot and taught labels, beside class-mean prototypes. Run: python -m benchmarks.teaching

Examples come from fashion's train part. The constants were set on train and val.
"""

import time

import numpy as np

from benchmarks.datasets import argument_parser
from benchmarks.matches import WORDS, f1, flickr_words, labelled, mean_vectors
from picsift.analysis.bank import Bank, bank_texts
from picsift.analysis.concepts import MATCH_TEMPLATES
from picsift.analysis.labels import label_photos
from picsift.analysis.prompts import prompts_for
from picsift.analysis.relevance import margins
from picsift.embedder import Embedder
from picsift.vectors import unit

DRAWS = 3


def first_of_each(answers, rows, count, wanted):
    return np.concatenate([rows[answers[rows] == label][:count] for label in wanted])


def teach(photos, answers, splits, labels, scale):
    def guesses(rows, examples):
        taught = {"examples": photos[examples], "example_labels": answers[examples]}
        return label_photos(photos[rows], labels, scale=scale, **taught).chosen.argmax(axis=1)

    def prototypes(rows, examples):
        sums = np.zeros_like(labels)
        np.add.at(sums, answers[examples], photos[examples])
        return (photos[rows] @ unit(sums).T).argmax(axis=1)

    def line(title, rows, count, taught=None, batches=1):
        right = []
        for draw in range(DRAWS):
            rng = np.random.default_rng(draw)
            wanted = rng.permutation(len(labels))[:taught]
            train = rng.permutation(np.flatnonzero(splits == "train"))
            examples = first_of_each(answers, train, count, wanted)
            ours = np.concatenate([guesses(b, examples) for b in np.array_split(rows, batches)])
            right.append([ours == answers[rows], prototypes(rows, examples) == answers[rows]])
        ours, baseline = np.mean(right, axis=(0, 2))
        prompts = ((photos[rows] @ labels.T).argmax(axis=1) == answers[rows]).mean()
        print(f"{title:44}{ours:.1%}  prototypes {baseline:.1%}  prompts alone {prompts:.1%}")

    for split in ("val", "test"):
        rows = np.flatnonzero(splits == split)
        for count in (1, 4, 16):
            line(f"fashion {split}, up to {count} a label", rows, count)
    line("  4 a label, for half of the labels", rows, 4, taught=len(labels) // 2)
    line("  1 a label, for 3 labels", rows, 1, taught=3)
    line("  4 a label, 20 photos at a time", rows, 4, batches=len(rows) // 20)
    line("  4 a label, balanced photos", first_of_each(answers, rows, 4, range(len(labels))), 4)
    line("  4 a label, most labels absent", rows[answers[rows] % 6 == 0], 4)
    examples = first_of_each(answers, np.flatnonzero(splits == "train"), 16, range(len(labels)))
    for count in (len(photos), 100_000):
        start = time.perf_counter()
        guesses(np.arange(count) % len(photos), examples)
        print(f"{len(examples)} examples, {count:,} photos: {time.perf_counter() - start:.2f} s")


def main():
    data, embedder = argument_parser(__doc__).parse_args().data, Embedder()
    bank, scale = Bank.of(embedder.embed_texts(bank_texts(), cache=True)), embedder.info.logit_scale

    def vectors(names, templates=None):
        return mean_vectors(embedder, [prompts_for(name, templates) for name in names])

    for name in ("imagenet", "fashion"):
        photos, answers, splits, classes = labelled(name, data)
        result = label_photos(photos, vectors(classes), scale=scale)
        right = result.chosen.argmax(axis=1) == answers
        bare = vectors(classes, MATCH_TEMPLATES)
        doubtful = np.argsort(result.certainty)[: len(photos) // 5]
        print(
            f"{name} zero-shot {right.mean():.1%}, "
            f"bare names {((photos @ bare.T).argmax(axis=1) == answers).mean():.1%}; "
            f"the least certain fifth has {(~right)[doubtful].sum() / (~right).sum():.0%} of errors"
        )
        offered = np.unique(answers)[::10]
        chosen = label_photos(photos, bare[offered], scale=scale, bank=bank, allow_none=True).chosen
        truth = answers[:, None] == offered
        forced = label_photos(photos, bare[offered], scale=scale).chosen
        print(
            f"  {len(offered)} labels, allowing none: F1 {f1(chosen, truth):.2f}, "
            f"recall {chosen[truth].mean():.2f}; forced: F1 {f1(forced, truth):.2f}"
        )
    teach(photos, answers, splits, vectors(classes), scale)
    photos, truth = flickr_words(data)
    words = vectors(WORDS.split(), MATCH_TEMPLATES)
    chosen = label_photos(photos, words, scale=scale, bank=bank, multi=True).chosen
    strict = margins(photos, words, bank, scale=scale) > 0
    print(f"flickr words, multi: F1 {f1(chosen, truth):.2f}; as searches {f1(strict, truth):.2f}")


if __name__ == "__main__":
    main()
