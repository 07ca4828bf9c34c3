import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont
from skimage import data

from picsift.duplicates.grouping import AlikeRows, find_duplicates
from picsift.errors import Cancelled
from picsift.photos import thumbnail
from picsift.photos.signatures import signature
from picsift.vectors import unit

NAN = float("nan")


@pytest.fixture(scope="module")
def pictures():
    names = ["astronaut", "chelsea", "coffee", "rocket", "camera", "coins"]
    return [Image.fromarray(getattr(data, name)()).convert("RGB") for name in names]


def resaved(image, factor=1.0, format="JPEG", quality=70):
    size = round(image.width * factor), round(image.height * factor)
    out = io.BytesIO()
    image.resize(size).save(out, format, quality=quality)
    return Image.open(out).convert("RGB")


def nudged(image, pixels=6):
    return image.crop((pixels, pixels, image.width, image.height)).resize(image.size)


def groups_of(images, *, scenes=None, times=None, **options):
    """Images of one scene get the same vector: the model sees no difference between them."""
    scenes = scenes or [0] * len(images)
    return find_duplicates(
        unit(np.random.default_rng(0).normal(size=(max(scenes) + 1, 32)))[scenes],
        [signature(image) for image in images],
        lambda row: Image.open(io.BytesIO(thumbnail(images[row]))),
        np.array(times or [NAN] * len(images), dtype=float),
        **options,
    )


def copies(images, **options):
    return [group.rows for group in groups_of(images, **options) if group.kind == "copy"]


@pytest.mark.parametrize(
    ("factor", "format", "quality"),
    [(1, "JPEG", 20), (0.5, "JPEG", 60), (0.2, "JPEG", 70), (0.7, "WEBP", 50), (1.3, "BMP", 0)],
)
def test_copies_are_found_even_where_the_model_sees_no_likeness(pictures, factor, format, quality):
    images = pictures + [resaved(picture, factor, format, quality) for picture in pictures]
    expected = [AlikeRows("copy", [row, row + 6]) for row in range(6)]
    assert groups_of(images, scenes=list(range(12))) == expected


@pytest.mark.parametrize("turn", Image.Transpose)
def test_mirrored_and_turned_copies_are_found(pictures, turn):
    images = pictures + [resaved(picture.transpose(turn), 0.6) for picture in pictures]
    assert copies(images) == [[row, row + 6] for row in range(6)]


@pytest.mark.parametrize("turn", [None, *Image.Transpose])
@pytest.mark.parametrize("size", [(499, 333), (191, 501)])
def test_sharp_odd_sized_photos_are_found_in_all_eight_orientations(pictures, turn, size):
    originals = [each.resize(size).filter(ImageFilter.SHARPEN) for each in pictures[:2]]
    turned = [each if turn is None else each.transpose(turn) for each in originals]
    for made in (map(resaved, turned), (resaved(e.reduce(2), 1, "WEBP", 70) for e in turned)):
        images = [*originals, *made]
        assert copies(images, large=images.__getitem__) == [[0, 2], [1, 3]]


def test_a_mirrored_frame_of_a_burst_is_no_copy(pictures):
    mirrored = nudged(pictures[0]).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    assert copies([pictures[0], mirrored]) == []


def test_half_size_copies_of_odd_sized_photos_are_found(pictures):
    originals = [picture.resize((499, 375)) for picture in pictures]
    halves = [resaved(original.reduce(2), 1, "WEBP", 60) for original in originals]
    assert copies(originals + halves) == [[row, row + 6] for row in range(6)]


def test_many_copies_of_two_sizes_make_one_group(pictures):
    large, small = resaved(pictures[1], 0.4), resaved(pictures[1], 0.2)
    assert copies([large] * 9 + [small] * 9) == [list(range(18))]


@pytest.mark.parametrize("times", [None, [0, 0], [0, 1]])
def test_two_frames_of_a_burst_are_similar(pictures, times):
    assert groups_of([pictures[0], nudged(pictures[0])], times=times) == [
        AlikeRows("similar", [0, 1])
    ]


def test_a_burst_is_found_among_other_photos(pictures):
    images = [*pictures, nudged(pictures[2], 15)]
    assert groups_of(images, scenes=[0, 1, 2, 3, 4, 5, 2]) == [AlikeRows("similar", [2, 6])]


def test_the_same_scene_in_other_colours_is_no_burst(pictures):
    images = [*pictures, ImageEnhance.Color(pictures[2]).enhance(0.5)]
    assert groups_of(images, scenes=[0, 1, 2, 3, 4, 5, 2]) == []


def test_different_scenes_taken_moments_apart_are_not_a_burst(pictures):
    assert groups_of(pictures, scenes=list(range(6)), times=[0, 1, 2, 3, 4, 5]) == []


def test_an_undated_copy_does_not_link_two_frames_from_a_tripod(pictures):
    groups = groups_of([pictures[0]] * 3, times=[NAN, 10, 11])
    assert groups == [AlikeRows("copy", [0, 1]), AlikeRows("similar", [0, 2])]


def test_one_small_thing_that_moved_is_no_copy(pictures):
    blinked = pictures[0].copy()
    blinked.paste(pictures[0].crop((190, 115, 260, 135)), (190, 92))
    assert copies([pictures[0], blinked]) == []


def test_another_exposure_is_no_copy(pictures):
    assert copies([pictures[1], ImageEnhance.Brightness(pictures[1]).enhance(1.05)]) == []


def test_a_product_in_another_dark_colour_is_no_copy():
    belts = [Image.new("RGB", (224, 224), "white") for _ in range(2)]
    for belt, colour in zip(belts, [(40, 40, 40), (50, 36, 34)], strict=True):
        ImageDraw.Draw(belt).rectangle((20, 95, 204, 125), colour)
    assert copies([resaved(belt, quality=90) for belt in belts]) == []


def test_pages_with_other_words_are_no_copies():
    pages = [Image.new("RGB", (620, 880), "white") for _ in range(2)]
    for page, line in zip(pages, ["Invoice 1041, paid", "Invoice 2877, open"], strict=True):
        ImageDraw.Draw(page).text((50, 60), line, "black", ImageFont.load_default(16))
    assert copies([*pages, resaved(pages[0], 0.5)]) == [[0, 2]]


def test_among_look_alikes_few_pairs_are_compared_and_every_copy_is_found(pictures, monkeypatch):
    monkeypatch.setattr("picsift.maths.copies._CROWDED_PAIRS", 50)
    images, compared = [pictures[2].resize((341, 256)) for _ in range(40)], []
    for number, image in enumerate(images):
        left, top = 40 * (number % 8), 48 * (number // 8)
        image.paste((0, 255, 255), (left, top, left + 16, top + 16))
    images += [resaved(images[7], 0.37, quality=40), resaved(images[20].rotate(180), 0.75)]

    def counting(one, other, compare):
        compared.append((one, other))
        return compare()

    assert copies(images, recall=counting) == [[7, 40], [20, 41]]
    assert len(compared) < 30


def test_another_shape_is_no_copy(pictures):
    assert copies([pictures[0], pictures[0].resize((512, 400))]) == []


@pytest.mark.parametrize("size", [(1, 1), (900, 1), (1, 900)])
def test_slivers_are_compared(size):
    images = [Image.new("RGB", size, colour) for colour in ["red", "blue", "red"]]
    assert copies(images) == [[0, 2]]


def test_no_photo_or_one_has_no_duplicates(pictures):
    assert find_duplicates(np.empty((0, 8)), [], pictures.__getitem__, np.empty(0)) == []
    assert groups_of(pictures[:1]) == []


def test_the_search_can_be_cancelled(pictures):
    def cancel(progress):
        raise Cancelled

    with pytest.raises(Cancelled):
        groups_of(pictures, progress=cancel)
