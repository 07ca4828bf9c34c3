import numpy as np
import pytest
from open_clip.transform import image_transform
from PIL import Image

from picsift.embedder.preprocess import Preprocess


def preprocess(size, **settings):
    return Preprocess.of(
        {"model_cfg": {"vision_cfg": {"image_size": size}}, "preprocess_cfg": settings}
    )


@pytest.mark.parametrize("interpolation", ["bicubic", "bilinear"])
@pytest.mark.parametrize("resize_mode", ["squash", "shortest", "longest"])
@pytest.mark.parametrize("size", [32, (24, 40)])
def test_pixels_equal_open_clips(size, resize_mode, interpolation):
    settings = {"resize_mode": resize_mode, "interpolation": interpolation}
    ours, theirs = preprocess(size, **settings), image_transform(size, False, **settings)
    chance = np.random.default_rng(0)
    for height, width in chance.integers(8, 120, (25, 2)):
        image = Image.fromarray(chance.integers(0, 256, (height, width, 3), np.uint8))
        np.testing.assert_allclose(ours(image), theirs(image).numpy(), atol=1e-6)


@pytest.mark.parametrize("resize_mode", ["squash", "shortest", "longest"])
def test_a_strip_one_pixel_high_needs_little_memory(resize_mode):
    strip = Image.new("L", (60_000, 1), 255)
    planes = preprocess(224, resize_mode=resize_mode, mean=0, std=1)(strip)
    assert planes.shape == (3, 224, 224) and planes[:, 111].min() == 1
