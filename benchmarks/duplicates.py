"""Planted copies and bursts among Flickr's photos, and fashion's look-alike products.

The baseline calls two photos copies above a flat cosine. Run: python -m benchmarks.duplicates
"""

import io
import itertools

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from benchmarks.datasets import argument_parser, photo_vectors
from picsift.duplicates.grouping import find_duplicates
from picsift.embedder import Embedder
from picsift.maths.copies import find_copies
from picsift.maths.derived_copies import is_enlarged, is_saved_again
from picsift.photos import decode, thumbnail
from picsift.photos.signatures import signature
from tests.pictures import page

# Size, format and quality.
RECIPES = [
    (0.5, "JPEG", 70),
    (1, "JPEG", 30),
    (0.25, "JPEG", 60),
    (0.75, "WEBP", 50),
    (0.37, "JPEG", 40),
    (2, "JPEG", 80),
    (0.6, "PNG", 0),
]
BURSTS = 100


def resaved(image, factor, format, quality):
    out = io.BytesIO()
    size = round(image.width * factor), round(image.height * factor)
    image.resize(size).save(out, format, quality=quality)
    return Image.open(out).convert("RGB")


def next_frame(image, rng):
    """The camera moved by 1 to 5% of the picture."""
    left, top = rng.uniform(0.01, 0.05, 2) * image.size
    frame = image.crop((round(left), round(top), image.width, image.height)).resize(image.size)
    return resaved(frame, 1, "JPEG", 90)


def pairs_by_kind(vectors, images, times):
    groups = find_duplicates(
        vectors,
        [signature(image) for image in images],
        lambda row: Image.open(io.BytesIO(thumbnail(images[row]))),
        times,
        large=images.__getitem__,
    )
    pairs = {"copy": set(), "similar": set()}
    for group in groups:
        pairs[group.kind].update(itertools.combinations(group.rows, 2))
    return pairs


def report(vectors, images, copies, bursts):
    times = np.full(len(images), np.nan)
    found = pairs_by_kind(vectors, images, times)
    rules = {"picsift": found["copy"]}
    for cut in (0.9, 0.95, 0.98):
        above = np.argwhere(np.triu(vectors @ vectors.T >= cut, 1))
        rules[f"cosine >= {cut}"] = set(map(tuple, above.tolist()))
    for rule, pairs in rules.items():
        share = f"{len(pairs & copies) / len(copies):.1%} of copies found, " if copies else ""
        print(f"  {rule:16}{share}{len(pairs - copies)} false pairs")
    print(f"  similar: {len(found['similar'] - bursts - copies)} pairs that were not planted")
    if bursts:
        for first, second in bursts:
            times[first], times[second] = 3600 * first, 3600 * first + 1
        dated = pairs_by_kind(vectors, images, times)["similar"]
        print(
            f"  bursts called similar: {len(dated & bursts)} of {len(bursts)} with times, "
            f"{len(found['similar'] & bursts)} without"
        )


def remade(data, count=150):
    """Sharp COCO photos of 500 px and a copy of each, decoded from files as indexing does."""
    images = [Image.open(path) for path in sorted((data / "coco/photos").iterdir())[-count:]]
    images = [ImageOps.contain(image.convert("RGB"), (500, 500)) for image in images]
    images = [image.filter(ImageFilter.UnsharpMask(1, 80, 0)) for image in images]
    turns = itertools.cycle(Image.Transpose)
    ways = {
        "half-size WebP": lambda i: indexed(i.resize((i.width // 2, i.height // 2)), "WEBP", 60),
        "the same, rounded up": lambda i: indexed(i.reduce(2), "WEBP", 60),
        "mirrored or turned": lambda i: indexed(i.transpose(next(turns)), "JPEG", 75),
        "turned and half-size": lambda i: indexed(i.transpose(next(turns)).reduce(2), "WEBP", 70),
    }
    originals = [indexed(image, "JPEG", 90) for image in images]
    print(f"coco, {count} photos of 500 px")
    for name, make in ways.items():
        signatures, thumbnails, large = zip(*originals, *map(make, images), strict=True)
        groups = find_copies(
            signatures,
            lambda row, t=thumbnails: Image.open(io.BytesIO(t[row])),
            large=large.__getitem__,
        )
        found = sum(rows == [rows[0], rows[0] + count] for rows in groups)
        print(f"  {name:22}{found} copies found, {len(groups) - found} false groups")


def generations(data, count=60):
    """Whether the bigger of two copies is rightly taken for the later one."""
    paths = sorted((data / "coco/photos").iterdir())[-count:]
    images = [resaved(Image.open(path).convert("RGB"), 0.9, "PNG", 0) for path in paths]

    def saved(image, quality):
        out = io.BytesIO()
        image.save(out, "JPEG", quality=quality)
        return Image.open(out)

    def again(fine, coarse):
        return is_saved_again(fine, coarse, coarse.quantization[0])

    cases = {
        "enlarged 2x": lambda i: is_enlarged(resaved(i, 2, "JPEG", 90), i),
        "original, beside its half": lambda i: is_enlarged(i, resaved(i, 0.5, "JPEG", 80)),
        "saved again at 95": lambda i: again(saved(first := saved(i, 85), 95), first),
        "original, beside an 85": lambda i: again(first := saved(i, 95), saved(first, 85)),
    }
    print(f"coco, {count} photos: the bigger file is taken for a later copy")
    for name, test in cases.items():
        print(f"  {name:28}{sum(bool(test(image)) for image in images)}")


def pages():
    """Screenshots and scans of one form, which differ in one line, and a copy of each."""
    lines = "Total 1,253.00", "Total 7,253.00", "Total 1,258.00", "Code 482913", "Code 730566"
    sizes = {(1170, 2532): 42, (1920, 1080): 16, (2480, 3508): 44}
    images = [page(line, size, height) for size, height in sizes.items() for line in lines]
    images += [resaved(image, 1, "JPEG", 60) for image in images]
    signatures, thumbnails, _ = zip(*(indexed(image, "JPEG", 95) for image in images), strict=True)
    count = len(images) // 2
    print(f"{count} pages and a copy of each")
    for name, large in (("picsift", images.__getitem__), ("thumbnails alone", None)):
        groups = find_copies(
            signatures, lambda i: Image.open(io.BytesIO(thumbnails[i])), large=large
        )
        pairs = [pair for rows in groups for pair in itertools.combinations(rows, 2)]
        found = sum(other == one + count for one, other in pairs)
        print(f"  {name:22}{found} copies found, {len(pairs) - found} false pairs")


def indexed(image, format, quality):
    out = io.BytesIO()
    image.save(out, format, quality=quality)
    decoded = decode(out.getvalue(), side=224).image
    return signature(decoded), thumbnail(decoded), decoded


def photos_of(name, data):
    names, vectors = photo_vectors(name, data)
    return vectors, [Image.open(data / name / file).convert("RGB") for file in names]


def main():
    data = argument_parser(__doc__).parse_args().data
    rng = np.random.default_rng(0)
    vectors, images = photos_of("flickr", data)
    count = len(images)
    planted = [resaved(image, *RECIPES[row % len(RECIPES)]) for row, image in enumerate(images)]
    planted += [next_frame(image, rng) for image in images[:BURSTS]]
    print(f"flickr with {count} copies and {BURSTS} burst frames")
    report(
        np.concatenate([vectors, Embedder().embed_images(planted)]),
        images + planted,
        copies={(row, count + row) for row in range(count)},
        bursts={(row, 2 * count + row) for row in range(BURSTS)},
    )
    print("fashion, all different products")
    report(*photos_of("fashion", data), copies=set(), bursts=set())
    remade(data)
    generations(data)
    pages()


if __name__ == "__main__":
    main()
