"""Whole runs of corrections, one true action at a time. Run: python -m benchmarks.corrections

A photo's label counts as right if it is the true one, or none where the list lacks that. The
constants were set on --half 0.

Holding the prompts more firmly prevents the few actions that cost over 3 points, but loses 1 to 2
points with vague prompts.
"""

import shutil
import tempfile
from dataclasses import replace

import numpy as np

from benchmarks.datasets import argument_parser, library_of, table
from benchmarks.label_tasks import FASHION, prompt_vectors, tasks
from picsift import Library
from picsift.embedder import Embedder
from picsift.labels.maths.classifier import PromptClassifier
from picsift.labels.maths.feedback import EVERY_LABEL, LabelFeedback

PHOTOS = 240
RULES = {"one label": {}, "or none": {"allow_none": True}, "several": {"multi": True}}
# Each way to work gives the photos to choose the next from: wrong, certainty, step -> preference.
HABITS = {
    "wrong ones": lambda wrong, certainty, step: wrong,
    "least certain": lambda wrong, certainty, step: -1e6 * certainty,
    "surest mistakes": lambda wrong, certainty, step: 1e6 * wrong * certainty,
    "three wrong, one sure": lambda wrong, certainty, step: (
        wrong if step % 4 < 3 else certainty > 0.99
    ),
    "any": lambda wrong, certainty, step: 0 * certainty,
}


def run(task, habit, steps, scale):
    """Each action's change in accuracy."""
    photos, truth, rng = task.photos, task.answers, np.random.default_rng(0)

    def judged(done):
        shown, denied = (done[side] for side in (truth[done] >= 0, truth[done] < 0))
        lessons = LabelFeedback(photos[shown], truth[shown], photos[denied], truth[denied])
        guesses = PromptClassifier(task.labels, lessons, photos, scale=scale).label(photos)
        labels = np.where(guesses.chosen.any(axis=1), guesses.chosen.argmax(axis=1), EVERY_LABEL)
        return labels, guesses.certainty

    done, gains = np.array([], int), []
    before, certainty = judged(done)
    for step in range(min(steps, len(photos) // 2)):
        preference = habit(before != truth, certainty, step) + 0.5 * rng.random(len(photos))
        preference[done] = -np.inf
        photo = preference.argmax()
        done = np.append(done, photo)
        after, certainty = judged(done)
        if before[photo] == truth[photo] != EVERY_LABEL:
            after = np.where(after == truth[photo], after, before)  # as a saved set takes it
        after[done] = truth[done]
        gains.append(np.mean(after == truth) - np.mean(before == truth))
        before = after
    return gains


def lists(every):
    """Each task, and those of four labels or more again with their last label left out."""
    for task in every:
        task = task.rows(np.random.default_rng(0).permutation(len(task.photos))[:PHOTOS])
        yield task
        if 4 <= (count := len(task.labels)) < 10:
            answers = np.where(task.answers == count - 1, EVERY_LABEL, task.answers)
            yield replace(task, name="  less a label", answers=answers, labels=task.labels[:-1])


def report(every, steps, scale):
    print(f"{'':24}{'photos':>7}{'gain':>7}{'worst action':>14}{'over 3':>8}")
    everything = []
    for task in lists(every):
        gains = 100 * np.array([run(task, habit, steps, scale) for habit in HABITS.values()])
        everything += gains.ravel().tolist()
        figures = f"{gains.sum(axis=1).mean():+7.1f}{gains.min():+14.1f}{np.sum(gains < -3):8}"
        print(f"{task.name:24}{len(task.photos):7}{figures}", flush=True)
    print(f"{np.sum(np.array(everything) < -3)} of {len(everything)} actions cost over 3 points.")


def saved_sets(data, steps):
    """Through the library: a mistake is corrected, and then a sure photo confirmed, in turn."""
    truth = {row["file_name"]: row["label"] for row in table(data / "fashion" / "metadata.csv")}
    labels, rng = FASHION["sandals"], np.random.default_rng(0)
    with library_of("fashion", data) as whole, tempfile.TemporaryDirectory() as scratch:
        shutil.copy(whole.folder / "catalogue.sqlite", scratch)
        library = Library(scratch)
        others = [file.path for file in library.photos() if truth[file.path.name] not in labels]
        library.forget(others[40:])
        for name, options in RULES.items():
            library.save_labels(name, labels, **options)
            gains, growth, before = [], [], library.labelled(name)
            wanted = [tuple({truth[photo.path.name]} & {*labels}) for photo in before]
            for step in range(steps):
                right = np.array([e.labels == w for e, w in zip(before, wanted, strict=True)])
                free = np.array([not e.confirmed and bool(e.labels) for e in before])
                at = rng.choice(np.flatnonzero(free & (right == step % 2)))
                library.confirm(name, [before[at].id], wanted[at])
                after = library.labelled(name)
                gains.append(np.mean([e.labels == w for e, w in zip(after, wanted, strict=True)]))
                gains[-1] = 100 * (gains[-1] - right.mean())
                if step % 2:
                    sizes = [
                        sum(wanted[at][0] in e.labels for e in each) for each in (before, after)
                    ]
                    growth.append(sizes[1] - sizes[0])
                before = after
            print(
                f"saved, {name}: gain {sum(gains):+.1f}, worst action {min(gains):+.1f}, "
                f"least growth of a confirmed label {min(growth):+}"
            )
        library.close()


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--steps", type=int, default=20)
    options, embedder = parser.parse_args(), Embedder()
    every = tasks(options.data, prompt_vectors(embedder), options.half)
    report(every, options.steps, embedder.info.logit_scale)
    saved_sets(options.data, options.steps)


if __name__ == "__main__":
    main()
