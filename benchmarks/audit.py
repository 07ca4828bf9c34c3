"""Plant mistakes in a labelled and captioned set, and see how many `Library.audit` lists first.

5% of the labels and 5% of the captions are swapped, 20 Flickr photos are added as strangers, and
50 training photos leak into the test split, resized, flipped or turned. The baseline is the plain
cosine. The ways to find strangers are then compared on the same vectors, and on other fields.

The auto-encoders (768-128-16-128-768) are trained on the set itself, and rank by their error.
"""

import csv
import shutil
import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn

from benchmarks.datasets import argument_parser, library_of, photo_vectors, table
from picsift.finetune.auditing.outliers import outlier_scores
from picsift.finetune.data.embedding import embed_captions
from picsift.progress import silent
from picsift.text.prompts import prompts_for
from picsift.vectors import unit

SWAPPED, LISTED, STRANGERS, LEAKS = 0.05, 0.075, 20, 50
CHANGES = (
    lambda image: image.resize((image.width // 2, image.height // 2), Image.Resampling.LANCZOS),
    lambda image: image.resize((image.width * 3 // 4, image.height * 3 // 4)),
    lambda image: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    lambda image: image.transpose(Image.Transpose.ROTATE_90),
    lambda image: image.transpose(Image.Transpose.ROTATE_180).resize((160, 160)),
)


def swap(rows, column, rng):
    """Each chosen row takes the value of a random row that differs. Returns their files."""
    values = [row[column] for row in rows]
    chosen = [rows[i] for i in rng.choice(len(rows), round(SWAPPED * len(rows)), replace=False)]
    for row in chosen:
        row[column] = str(rng.choice([value for value in values if value != row[column]]))
    return {row["file_name"] for row in chosen}


def plant(data, folder, rows, rng):
    for row in rows:
        shutil.copyfile(data / "fashion" / row["file_name"], folder / row["file_name"])
    planted = {column: swap(rows, column, rng) for column in ("label", "caption")}
    spoilt = planted["label"] | planted["caption"]
    train = [row for row in rows if row["split"] == "train" and row["file_name"] not in spoilt]
    leaks = []
    for number, row in enumerate(rng.choice(train, LEAKS, replace=False)):
        copy = CHANGES[number % len(CHANGES)](Image.open(folder / row["file_name"]))
        copy.save(folder / f"copy-{number}.jpg", quality=85)
        leaks.append({row["file_name"], f"copy-{number}.jpg"})
        rows.append(row | {"file_name": f"copy-{number}.jpg", "split": "test"})
    strangers = rng.choice(sorted((data / "flickr").glob("*.jpg")), STRANGERS, replace=False)
    for photo in strangers:
        shutil.copyfile(photo, folder / photo.name)
        rows.append(rng.choice(train) | {"file_name": photo.name})
    with (folder / "metadata.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return planted | {"strangers": {photo.name for photo in strangers}, "leaks": leaks}


def by_cosine(rows, column, vectors, embedder):
    """File names, from the least like their own label or caption."""
    texts = {row[column] for row in rows}
    prompts = {text: prompts_for(text) if column == "label" else [text] for text in texts}
    found = embed_captions(embedder, [p for each in prompts.values() for p in each], silent)
    means = {text: unit(np.mean([next(found) for _ in each], 0)) for text, each in prompts.items()}
    fits = {r["file_name"]: vectors[r["file_name"]] @ means[r[column]] for r in rows}
    return sorted(fits, key=fits.get)


def reconstruction_errors(photos, *, variational):
    """Of a small auto-encoder that is trained on the set itself, strangers and all."""
    torch.manual_seed(0)
    x = torch.from_numpy((photos - photos.mean(axis=0)) / photos.std(axis=0).mean())
    encoder = nn.Sequential(nn.Linear(x.shape[1], 128), nn.GELU(), nn.Linear(128, 32))
    decoder = nn.Sequential(nn.Linear(16, 128), nn.GELU(), nn.Linear(128, x.shape[1]))
    optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], 1e-3)
    for _ in range(max(100, len(x) // 6)):  # about ten passes
        batch = x[torch.randint(len(x), (64,))]
        mean, log_variance = encoder(batch).chunk(2, dim=1)
        code = mean + variational * torch.randn_like(mean) * (log_variance / 2).exp()
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum()
        optimizer.zero_grad()
        ((decoder(code) - batch).square().sum() + variational * divergence).backward()
        optimizer.step()
    with torch.no_grad():
        return (decoder(encoder(x)[:, :16]) - x).square().sum(dim=1).numpy()


def compare_outlier_methods(sets, rng, draws=3):
    methods = {
        "neighbour distance": outlier_scores,
        "auto-encoder": lambda photos: reconstruction_errors(photos, variational=False),
        "variational": lambda photos: reconstruction_errors(photos, variational=True),
    }
    print(f"\nOf {STRANGERS} strangers, among the first 25 (mean of {draws} draws):")
    for home, away in (("fashion", "flickr"), ("flickr", "fashion"), ("flickr", "imagenet")):
        found = dict.fromkeys(methods, 0)
        for _ in range(draws):
            photos = np.vstack([rng.choice(sets[away], STRANGERS, replace=False), sets[home]])
            for name, method in methods.items():
                found[name] += np.sum(np.argsort(-method(photos))[:25] < STRANGERS) / draws
        print(f"  {away} in {home}: " + ", ".join(f"{k} {n:.1f}" for k, n in found.items()))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--page", type=Path, help="Keep the audit's page here.")
    options = parser.parse_args()
    rng, rows = np.random.default_rng(options.seed), table(options.data / "fashion/metadata.csv")
    sets = {name: photo_vectors(name, options.data) for name in ("fashion", "flickr", "imagenet")}
    vectors = {name: row for each in sets.values() for name, row in zip(*each, strict=True)}
    first = round(LISTED * len(rows))
    with tempfile.TemporaryDirectory() as folder, library_of("fashion", options.data) as library:
        planted = plant(options.data, Path(folder), rows, rng)
        audit, embedder = library.audit(folder), library.embedder()
    if options.page:
        audit.save(options.page)

    def share(paths, kind):
        return len({Path(path).name for path in paths} & planted[kind]) / len(planted[kind])

    print(f"Zero-shot accuracy: {audit.accuracy:.1%}")
    originals = [row for row in rows if row["file_name"] in vectors]
    for kind, found in (("label", audit.mislabelled), ("caption", audit.miscaptioned)):
        plain = by_cosine(originals, kind, vectors, embedder)
        listed = [each.path for each in found[:first]]
        print(
            f"Wrong {kind}s among the first {first}: {share(listed, kind):.1%}"
            f" (cosine {share(plain[:first], kind):.1%}); {len(found)} listed"
        )
    strangers = STRANGERS * share([each.path for each in audit.outliers[:25]], "strangers")
    print(f"Strangers among the first 25: {strangers:.0f}; {len(audit.outliers)} listed")
    groups = [{Path(path).name for path in leak.paths} for leak in audit.leaks]
    leaks = sum(any(leak <= group for group in groups) for leak in planted["leaks"])
    print(f"Leaks found: {leaks} of {LEAKS}; {len(groups)} listed")
    compare_outlier_methods({name: each[1] for name, each in sets.items()}, rng)


if __name__ == "__main__":
    main()
