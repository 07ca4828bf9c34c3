"""Which photos match a query, beside flat cosine cuts. Run: python -m benchmarks.matches

The general constants were set on the rows marked "validation" and on Flickr. Those for broad words,
phrases and other languages were set on Flickr, with the whole ImageNet and fashion rows in view.
"""

import re
import time

import numpy as np

from benchmarks.datasets import argument_parser, photo_vectors, table
from picsift.analysis.bank import Bank, bank_texts
from picsift.analysis.concepts import is_everyday_phrase, match_prompts
from picsift.analysis.relevance import matches
from picsift.embedder import DEFAULT_MODEL, Embedder
from picsift.vectors import unit

CUTS = (0.09, 0.13)
WORDS = (
    "dog man boy girl woman water child grass rock beach field ball mountain hat toy baby sand "
    "pool helmet car snow bike bench lake swing river ocean boat tree frisbee crowd backpack "
    "fountain horse statue guitar sunglasses street"
)
PHRASES = (
    "black dog,brown dog,white dog,red shirt,blue shirt,little girl,two dogs,dog running,"
    "dog swimming,dog in the snow,dog on the beach,man climbing,boy jumping,girl in pink,"
    "dog with a ball,people sitting,man on a bike,child in the water,yellow shirt,red jacket"
)
# Model-written: some of the WORDS in German, French, Spanish, Russian, and Japanese or Chinese.
TRANSLATIONS = {
    "dog": "ein Hund,un chien,perro,собака,犬",
    "man": "ein Mann,un homme,hombre,мужчина,男人",
    "beach": "am Strand,la plage,playa,пляж,海滩",
    "car": "ein Auto,une voiture,coche,машина,車",
    "snow": "Schnee,la neige,nieve,снег,雪",
    "bike": "ein Fahrrad,un vélo,bicicleta,велосипед,自転車",
    "horse": "ein Pferd,un cheval,caballo,лошадь,馬",
    "boat": "ein Boot,un bateau,barco,лодка,船",
    "guitar": "eine Gitarre,une guitare,guitarra,гитара,ギター",
    "swing": "eine Schaukel,une balançoire,columpio,качели,ブランコ",
}


def labelled(name, data):
    """Vectors, each photo's class number and split, and the class names."""
    names, vectors = photo_vectors(name, data)
    file = "labels.csv" if name == "imagenet" else "metadata.csv"
    rows = {row["file_name"]: row for row in table(data / name / file)}
    if name == "imagenet":
        classes = (data / name / "classes.txt").read_text("utf-8").splitlines()
    else:
        classes = sorted({row["label"] for row in rows.values()})
    answers = np.array([classes.index(rows[photo]["label"]) for photo in names])
    return vectors, answers, np.array([rows[photo].get("split", "") for photo in names]), classes


def mean_vectors(embedder, prompts):
    """One unit vector for each list of prompts."""
    flat = embedder.embed_texts([prompt for each in prompts for prompt in each], cache=True)
    return unit(np.add.reduceat(flat, np.cumsum([0, *map(len, prompts[:-1])])))


def flickr_words(data, texts=None):
    """Vectors, and (n, texts) truth: 1 if two captions have its words, 0 if none, else NaN."""
    joining = {"a", "the", "in", "on", "with"}
    wanted = [set(text.split()) - joining for text in texts or WORDS.split()]
    names, vectors = photo_vectors("flickr", data)
    counts = {name: np.zeros(len(wanted)) for name in names}
    for row in table(data / "flickr" / "metadata.csv"):
        said = row["caption"].lower()
        counts[row["file_name"]] += [
            all(re.search(rf"\b{w}s?\b", said) for w in each) for each in wanted
        ]
    mentions = np.array(list(counts.values()))
    return vectors, np.where(mentions == 1, np.nan, mentions > 1)


def f1(found, truth):
    hits = (found & (truth == 1)).sum()
    return 2 * hits / (hits + (found & (truth == 0)).sum() + (truth == 1).sum())


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a model tuned on its text side")
    options = parser.parse_args()
    data, embedder = options.data, Embedder(options.model)
    bank, scale = Bank.of(embedder.embed_texts(bank_texts(), cache=True)), embedder.info.logit_scale

    def report(title, photos, texts, truth):
        queries = mean_vectors(embedder, [match_prompts(text) for text in texts])
        found = np.stack(
            [
                matches(photos, query, bank, scale=scale, everyday=is_everyday_phrase(text))
                for text, query in zip(texts, queries, strict=True)
            ],
            axis=1,
        )
        flat = "  ".join(f"cut {cut}: {f1(photos @ queries.T > cut, truth):.3f}" for cut in CUTS)
        line = f"{title:22}F1 {f1(found, truth):.3f}  recall {found[truth == 1].mean():.2f}  {flat}"
        if title.startswith("imagenet"):
            line += f"  absent classes empty: {1 - found[:, ~truth.any(0)].any(0).mean():.1%}"
        print(line)

    photos, answers, _, classes = labelled("imagenet", data)
    half = np.random.default_rng(0).permutation(len(classes)) < len(classes) // 2
    for part, asked in {"validation": half, "held out": ~half, "whole": half | ~half}.items():
        numbers = np.flatnonzero(asked)
        texts = [classes[number] for number in numbers]
        report(f"imagenet {part}", photos, texts, answers[:, None] == numbers)
    photos, answers, splits, classes = labelled("fashion", data)
    test = splits == "test"
    for part, rows in {"validation": ~test, "held out": test, "whole": test | ~test}.items():
        report(f"fashion {part}", photos[rows], classes, answers[rows, None] == range(len(classes)))
    photos, truth = flickr_words(data)
    report("flickr words", photos, WORDS.split(), truth)
    foreign = {text: word for word, texts in TRANSLATIONS.items() for text in texts.split(",")}
    columns = [WORDS.split().index(word) for word in foreign.values()]
    report("flickr, translated", photos, list(foreign), truth[:, columns])
    phrases = PHRASES.split(",")
    report("flickr phrases", photos, phrases, flickr_words(data, phrases)[1])
    captions = table(data / "flickr" / "metadata.csv")[::10]
    names = np.array(photo_vectors("flickr", data)[0])
    truth = names[:, None] == [row["file_name"] for row in captions]
    report("flickr captions", photos, [row["caption"] for row in captions], truth)

    many, dog = np.tile(photos, (200, 1)), mean_vectors(embedder, [match_prompts("dog")])[0]
    start = time.perf_counter()
    count = matches(many, dog, bank, scale=scale).sum()
    print(f"{count:,} dogs among {len(many):,} photos: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
