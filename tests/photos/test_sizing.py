import io

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import Base
from skimage import data as pictures

from picsift.photos import decode, thumbnail
from picsift.photos.sizing import reduced_edge
from tests.photos.samples import UPRIGHT, card, exif, quarters, saved


@pytest.mark.parametrize("name", ["JPEG", "BMP"])
def test_a_reduced_picture_gives_the_model_what_the_whole_one_does(name):
    data = saved(Image.fromarray(pictures.coffee()).resize((2403, 1602)), name)
    reduced, whole = decode(data, side=224), decode(data)
    assert (reduced.width, reduced.height) == whole.image.size == (2403, 1602)
    assert reduced_edge(224) <= reduced.image.height < 2 * reduced_edge(224)
    a, b = (np.asarray(photo.image.resize((224, 224)), dtype=int) for photo in (reduced, whole))
    assert np.abs(a - b).mean() < 2


@pytest.mark.parametrize("size", [(1, 1), (500, 1), (1, 500), (6000, 300)])
def test_a_thin_picture_keeps_its_short_edge_and_gets_a_thumbnail(size):
    photo = decode(saved(Image.new("L", size, 90), "JPEG"), side=224)
    assert photo.image.size == size
    assert Image.open(io.BytesIO(thumbnail(photo.image))).getpixel((0, 0)) == (90, 90, 90)


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ((900, 600), (384, 256)),
        ((600, 1200), (128, 256)),
        ((4000, 500), (1024, 128)),
        ((90, 60), (90, 60)),
    ],
)
def test_a_thumbnail_has_the_true_shape_and_is_never_enlarged(size, expected):
    small = Image.open(io.BytesIO(thumbnail(card(size))))
    assert (small.format, small.size, quarters(small)) == ("JPEG", expected, UPRIGHT)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_heic_preview_is_used_upright_and_only_when_large_enough(orientation):
    tags = exif({Base.Orientation: orientation})
    data = saved(card((256, 128), orientation), "HEIC", exif=tags, thumbnails=[128])
    for side, size in ((32, (128, 64)), (96, (256, 128))):
        photo = decode(data, side=side)
        assert (photo.width, photo.height, photo.image.size) == (256, 128, size)
        assert quarters(photo.image) == UPRIGHT


def test_a_very_long_panorama_still_comes_out_small():
    photo = decode(saved(Image.new("L", (30_000, 600)), "BMP"), side=224)
    assert (photo.width, photo.height, photo.image.size) == (30_000, 600, (10_000, 200))
