"""Zero-shot and taught labels, beside simpler methods. Run: python -m benchmarks.teaching

The constants were set on the lists of --half 0.

Vague prompts are half another thing's, as in a field whose words the model hardly knows.
"""

import time
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.datasets import argument_parser, library_of
from benchmarks.label_tasks import prompt_vectors, tasks
from benchmarks.questions import f1, labelled, mean_vectors
from picsift.embedder import Embedder
from picsift.labels.maths.classifier import PromptClassifier
from picsift.labels.maths.feedback import LabelFeedback
from picsift.labels.maths.few_shot import softmax
from picsift.text.prompts import prompts_for
from picsift.vectors import unit

DRAWS = 3


def first_of_each(answers, rows, count, wanted):
    return np.concatenate([rows[answers[rows] == label][:count] for label in wanted])


def label_photos(photos, labels, *, scale, examples=None, answers=()):
    rows = np.array(answers, np.intp)
    lessons = LabelFeedback(
        photos[:0] if examples is None else examples, rows, photos[:0], rows[:0]
    )
    return PromptClassifier(labels, lessons, photos[:2000], scale=scale).label(photos)


def picsift(task, examples, scale):
    taught = {"examples": task.photos[examples], "answers": task.answers[examples]}
    return label_photos(task.photos, task.labels, scale=scale, **taught).probabilities


def prompts_alone(task, examples, scale):
    return task.photos @ task.labels.T


def linear_probe(task, examples, scale):
    probe = LogisticRegression(C=100, max_iter=200)
    return probe.fit(task.photos[examples], task.answers[examples]).predict_proba(task.photos)


def soft_k_means(task, examples, scale):
    """Ten rounds from the examples' means, with the prompts' logits added."""
    sums = np.eye(len(task.labels))[task.answers[examples]].T @ task.photos[examples]
    means = unit(sums)
    for _ in range(10):
        shares = softmax(scale * task.photos @ (task.labels + means).T)
        means = unit(sums + shares.T @ task.photos)
    return task.photos @ (task.labels + means).T


def vague(task, others):
    """As in a field whose words the model hardly knows: each prompt is half another thing's."""
    middle, rng = task.labels.mean(axis=0), np.random.default_rng(1)
    own, noise = task.labels - middle, rng.permutation(others)[: len(task.labels)]
    noise -= noise.mean(axis=0)
    noise *= np.linalg.norm(own) / np.linalg.norm(noise)
    return replace(task, labels=unit(middle + 0.5 * own + 0.8 * noise))


def lists(every, scale, draws=8):
    """Top-1 on the other photos, with four examples a label."""
    methods = picsift, soft_k_means, linear_probe, prompts_alone

    def right(task, draw):
        rows = np.random.default_rng(draw).permutation(len(task.photos))
        examples = first_of_each(task.answers, rows, 4, range(len(task.labels)))
        guesses = np.array([method(task, examples, scale).argmax(axis=1) for method in methods])
        return np.delete(guesses == task.answers, examples, axis=1).mean(axis=1)

    def line(title, figures):
        print(f"{title:32}" + "".join(f"{each:15.1%}" for each in figures), flush=True)

    print(" " * 32 + "".join(f"{method.__name__:>15}" for method in methods))
    others, found = np.vstack([task.labels for task in every]), {}
    for task in every:
        task = task.rows(np.random.default_rng(0).permutation(len(task.photos))[:600])
        field = task.name.split()[0].strip(",")
        for title, each in ((field, task), (f"{field}, vague prompts", vague(task, others))):
            found.setdefault(title, []).append(np.mean([right(each, d) for d in range(draws)], 0))
        line(f"{task.name} ({len(task.labels)})", found[field][-1])
    for title, figures in found.items():
        line(f"mean: {title}", np.mean(figures, axis=0))


def teach(photos, answers, splits, labels, scale):
    def guesses(rows, examples):
        taught = {"examples": photos[examples], "answers": answers[examples]}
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


def allowing_none(name, data):
    """Through the library, with every tenth label, so that most photos should get none."""
    _, answers, _, classes = labelled(name, data)
    offered = np.unique(answers)[::10]
    texts, truth = [classes[number] for number in offered], answers[:, None] == offered
    with library_of(name, data) as library:
        given = {each.path: each.labels for each in library.classify(texts, allow_none=True)}
        chosen = np.array([np.isin(texts, given[photo.path]) for photo in library.photos()])
    print(
        f"  {len(texts)} labels, allowing none: F1 {f1(chosen, truth):.2f}, "
        f"recall {chosen[truth].mean():.2f}"
    )


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    options, embedder = parser.parse_args(), Embedder()
    data = options.data
    scale = embedder.info.logit_scale

    def vectors(names, templates=None):
        return mean_vectors(embedder, [prompts_for(name, templates) for name in names])

    lists(list(tasks(data, prompt_vectors(embedder), options.half)), scale)
    for name in ("imagenet", "fashion"):
        photos, answers, splits, classes = labelled(name, data)
        result = label_photos(photos, vectors(classes), scale=scale)
        right = result.chosen.argmax(axis=1) == answers
        bare = vectors(classes, ["{}"])
        doubtful = np.argsort(result.certainty)[: len(photos) // 5]
        print(
            f"{name} zero-shot {right.mean():.1%}, "
            f"bare names {((photos @ bare.T).argmax(axis=1) == answers).mean():.1%}; "
            f"the least certain fifth has {(~right)[doubtful].sum() / (~right).sum():.0%} of errors"
        )
        allowing_none(name, data)
    teach(photos, answers, splits, vectors(classes), scale)


if __name__ == "__main__":
    main()
