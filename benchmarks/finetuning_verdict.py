"""Whether the report's verdict on a small set is right, and what labels add on a large one.

    python -m benchmarks.finetuning_verdict [--data DIR] [--draws 20] [--seed 100]

Each draw takes 300 of fashion's training pairs, every other one with their labels, and runs the
adapter method on cached vectors.
The adapter is then scored on the 500 test pairs, which no draw contains. The
verdict agrees if it says "helped" exactly when mean recall rises there. Each draw is run again
with its captions shuffled. The verdict's rule was chosen on seeds below 100.
"""

import time
from pathlib import Path

import numpy as np
import torch

from benchmarks.datasets import argument_parser, photo_vectors, table
from picsift.embedder import Embedder
from picsift.embedder.storage import digest
from picsift.finetune.captions import report
from picsift.finetune.captions.adapter import adapted
from picsift.finetune.captions.adapter_run import tune_adapter
from picsift.finetune.captions.warm_start import embed_for_adapter
from picsift.finetune.data.embedding import embed_pairs
from picsift.finetune.data.pairs import CheckedPhoto
from picsift.finetune.data.splits import CheckedRow, split_captions
from picsift.finetune.retrieval import gain_interval
from picsift.finetune.settings import Settings
from picsift.finetune.training.loop import Callbacks
from picsift.progress import silent
from picsift.tables import captions_of

PAIRS = 300


def splits_of(rows):
    checked = []
    for row in rows:
        name = row["file_name"]
        photo = CheckedPhoto(Path(name), name, digest(name), labels=captions_of(row["label"]))
        checked.append(CheckedRow(name, photo, (row["caption"],), row["split"]))
    return split_captions(checked)[0]


def tuned(embedder, splits, known):
    settings = Settings()
    data, [gallery] = embed_for_adapter(
        embedder.info, splits, known, settings, silent, splits.gallery()
    )
    return tune_adapter(data, gallery, splits, settings, Callbacks(silent))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=100, help="of the first draw")
    args = parser.parse_args()
    embedder, rows = Embedder(), table(args.data / "fashion/metadata.csv")
    names, vectors = photo_vectors("fashion", args.data)
    by_path = dict(zip(map(Path, names), vectors, strict=True))

    def known(paths):
        return by_path

    whole = splits_of(rows)
    [test] = embed_pairs(embedder, [whole.test], silent, known=known, labels=whole.labels)
    training = [row for row in rows if row["split"] == "train"]

    for shuffled in (False, True):
        outcomes, began = [], time.process_time()
        for seed in range(args.seed, args.seed + args.draws):
            rng = np.random.default_rng(seed)
            drawn = [training[i] for i in rng.permutation(len(training))[:PAIRS]]
            if seed % 2:
                drawn = [row | {"label": ""} for row in drawn]
            if shuffled:
                captions = rng.permutation([row["caption"] for row in drawn]).tolist()
                drawn = [r | {"caption": c} for r, c in zip(drawn, captions, strict=True)]
            result = tuned(embedder, splits_of(drawn), known)
            interval = gain_interval(result.before, result.after)
            after = adapted(test, torch.from_numpy(result.text_map))
            real = after.scores().mean_recall - test.scores().mean_recall
            curve = report.learning_curve(result)
            helped = report.helped(result.before.scores(), result.after.scores(), interval)
            outcomes.append((helped, helped == (real > 0), curve.more_would_help))
            points = " ".join(f"{point.mean_recall:.1%}" for point in curve.points)
            print(
                f"seed {seed}: kept {result.stages[0].blend.weight:.0%}; "
                f"curve {points}; gain {100 * interval[0]:+.1f} to "
                f"{100 * interval[1]:+.1f}; on the test pairs {100 * real:+.1f}",
                flush=True,
            )
        helped, agreed, more = np.sum(outcomes, axis=0)
        print(
            f"{'shuffled' if shuffled else 'true'} captions, {args.draws} draws: "
            f"helped {helped}, agreed {agreed}, more captions advised {more}; "
            f"{(time.process_time() - began) / args.draws:.1f} CPU seconds a draw\n"
        )

    result = tuned(embedder, whole, known)
    before, after = (side.scores().text_to_image.r1 for side in (result.before, result.after))
    labels = report.zero_shot(result.before, result.after)
    print(f"all pairs: R@1 {before:.1%} to {after:.1%}")
    print(f"zero-shot accuracy on the labels: {labels.before:.1%} to {labels.after:.1%}")


if __name__ == "__main__":
    main()
