"""One wrong letter: what it costs on COCO, and how much each way of mending it wins back.

python -m benchmarks.typos [--compare | --validate]

`--compare` ranks by whole photos alone, and adds SymSpell and a linear map from mistyped to clean
text vectors, trained contrastively on the concepts (as in SimCSE, Gao et al. 2021). `--validate`
needs no model: it has the words that set picsift's constants, none of them from COCO.

The constants were set with the lists of correct words in view. The rule for pairs and the household
words were added after a look at the failures on COCO, and unsought.txt covers the neighbours of
COCO's things too.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.datasets import argument_parser, library_of, photo_vectors, table
from picsift import Library
from picsift.embedder import Embedder
from picsift.search.language.interpreting import interpret
from picsift.text.concepts import concepts, things, word_list
from picsift.text.lexicon import forms
from picsift.text.library_vocabulary import LibraryVocabulary
from picsift.vectors import Vectors, unit

# Model-written. None of these should change.
FOREIGN = (
    "hund katze pferd vogel strand blume kuchen baum schnee berg boot fahrrad brücke kinder auto "
    "perro gato playa caballo barco flores nieve coche tarta puente pato tren oso vaca jirafa "
    "chien chat plage cheval bateau fleur neige gâteau vache mouton girafe banane lampe chaise "
    "cane gatto mare spiaggia treno torta barca neve ponte fiore hond paard fiets bloem kerk "
    "cachorro praia bolo carro pies kot rower katt koira kissa kedi deniz"
)
NAMES = (
    "thaddeus ottoline priya rahul mateo ingrid soren aoife niamh kenji yuki olga bruno luca "
    "nike adidas lego ikea iphone bmx suv atv drone selfie emoji kayaker paddleboard quinoa "
    "labradoodle pickleball shiba corgi ramen gyoza onsen fjord hygge"
)
SHORT = (
    "ben tom sam gary eric ed jo al max leo mia eva ian kim zoe liam noah emma lily jack ella ava "
    "ted ron tim lee uk la ny nz dj pc cd dvd rv ufo bbq vw bmw nyc pdf qr mri ct usb led gps ac "
    "kfc nba nfl ups dhl hp lg ipad xbox wii mac arbre eau sol mar luz pan vino bier eis see wald "
    "haus meer pain lait lit ville mer lac rue pont nuit ciel sole luna casa pane vela rio flor "
    "mesa zee huis boom kat koe"
)
SLIPS = {"dropped or swapped": 2, "any slip": 4}
KNOWN = LibraryVocabulary(
    today=date.today(), names={}, things=things(), everyday=word_list("broad_words")
)


def mistyped(text: str, chance: random.Random, kinds: int = 4) -> str:
    """A letter dropped, swapped with the next, replaced or added: one of the first `kinds`."""
    while True:
        at, letter = chance.randrange(len(text)), chance.choice(ascii_lowercase)
        start, rest = text[:at], text[at:]
        slips = (rest[1:], rest[1:2] + rest[0] + rest[2:], letter + rest[1:], letter + rest)
        wrong = start + chance.choice(slips[:kinds])
        if wrong != text and " " not in rest[:2]:
            return wrong


def menders() -> dict[str, Callable[[str], str]]:
    from symspellpy import SymSpell, Verbosity

    speller = SymSpell(1)
    speller.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)

    def symspell(word: str) -> str:
        return speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term

    return {
        "SymSpell": lambda text: " ".join(map(symspell, text.split())),
        "picsift": lambda text: interpret(text, KNOWN).mended,
    }


def trained_map(embedder: Embedder) -> Vectors:
    import torch

    chance = random.Random(1)
    typos = [mistyped(concept, chance) for concept in concepts()]
    clean, wrong = (torch.from_numpy(embedder.embed_texts(t)) for t in (concepts(), typos))
    change = torch.zeros(clean.shape[1], clean.shape[1], requires_grad=True)
    optimiser = torch.optim.AdamW([change], lr=3e-4)
    for _ in range(60):
        rows = torch.randperm(len(clean), generator=torch.manual_seed(_))[:512]
        typed = torch.cat([wrong[rows], clean[rows]])  # a clean text must stay where it is
        mapped = torch.nn.functional.normalize(typed + typed @ change)
        loss = torch.nn.functional.cross_entropy(mapped @ clean.T / 0.02, rows.repeat(2))
        optimiser.zero_grad()
        (loss + 20 * (1 - (mapped * clean[rows.repeat(2)]).sum(1)).mean()).backward()
        optimiser.step()
    return np.eye(len(change), dtype=np.float32) + change.detach().numpy()


def shown_in_coco(data: Path) -> dict[str, set[str]]:
    """The file names of each thing that is in five photos or more."""
    shown = defaultdict(set)
    for row in table(data / "coco" / "labels.csv"):
        shown[row["label"]].add(row["file_name"])
    return {label: found for label, found in sorted(shown.items()) if len(found) >= 5}


def validate(data: Path) -> None:
    captions = " ".join(row["caption"] for row in table(data / "flickr" / "metadata.csv"))
    counts = Counter(re.findall(r"\b[a-z]{3,}\b", captions))
    classes = (data / "imagenet" / "classes.txt").read_text().lower().splitlines()[::5]
    sets = {
        "Flickr's things": [word for word, _ in counts.most_common() if word in things()][:200],
        "fashion's labels": {r["label"].lower() for r in table(data / "fashion" / "metadata.csv")},
        "ImageNet's names": classes,
    }
    tested = {form for label in shown_in_coco(data) for form in forms(label)}
    sets = {title: sorted({*words} - tested) for title, words in sets.items()}
    for name, mend in menders().items():
        for title, words in sets.items():
            chance = random.Random(0)
            share = np.mean([mend(mistyped(word, chance)) == word for word in words])
            print(f"{name}, {title}: {share:.0%} mended")
        right = {"foreign": FOREIGN.split(), "names": NAMES.split(), "short": SHORT.split()}
        for title, words in (right | sets).items():
            changed = [word for word in words if mend(word) != word]
            print(
                f"{name}, {title}: {len(changed)} of {len(words)} right ones changed", changed[:12]
            )


def measure(library: Library, data: Path, draws: int) -> None:
    shown, count = shown_in_coco(data), len(library.photos())

    @cache
    def ranked(read: str) -> list[str]:
        return [hit.path.name for hit in library.search(f'"{read}"', limit=count)]

    def precision(text: str, label: str) -> float:
        truth = [name in shown[label] for name in ranked(library.interpret(text).text)]
        return float(average_precision_score(truth, -np.arange(len(truth))))

    clean = np.mean([precision(label, label) for label in shown])
    print(f"clean: mAP {clean:.3f}")
    for title, kinds in SLIPS.items():
        chance = random.Random(0)
        score = np.mean([precision(mistyped(t, chance, kinds), t) for t in [*shown] * draws])
        print(f"{title}: mAP {score:.3f}, {score / clean:.1%} of clean", flush=True)


def compare(names: list[str], photos: Vectors, data: Path, draws: int) -> None:
    shown = shown_in_coco(data)
    labels = [*shown] * draws
    truths = [[name in shown[label] for name in names] for label in labels]
    embedder, mending = Embedder(), menders()
    learnt = trained_map(embedder)

    vectors: dict[str, Vectors] = {}

    def embedded(texts: list[str]) -> Vectors:
        if new := sorted(set(texts) - vectors.keys()):
            vectors.update(zip(new, embedder.embed_texts(new), strict=True))
        return np.stack([vectors[text] for text in texts])

    def precision(queries: Vectors) -> float:
        return float(np.mean([*map(average_precision_score, truths, queries @ photos.T)]))

    clean = precision(embedded(labels))
    print(f"clean: mAP {clean:.3f}")
    for title, kinds in SLIPS.items():
        chance = random.Random(0)
        typos = [mistyped(label, chance, kinds) for label in labels]
        ways = {"as typed": embedded(typos)}
        ways |= {name: embedded([*map(mend, typos)]) for name, mend in mending.items()}
        ways["trained map"] = unit(ways["as typed"] @ learnt)
        for name, queries in ways.items():
            score = precision(queries)
            print(f"{title}, {name}: mAP {score:.3f}, {score / clean:.0%} of clean", flush=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--validate", action="store_true")
    parser.add_argument("--compare", action="store_true")
    parser.add_argument("--draws", type=int, default=4, help="typos of each name")
    options = parser.parse_args()
    if options.validate:
        validate(options.data)
    elif options.compare:
        compare(*photo_vectors("coco", options.data), options.data, options.draws)
    else:
        with library_of("coco", options.data) as library:
            measure(library, options.data, options.draws)


if __name__ == "__main__":
    main()
