"""Files as cameras, phones and editors write them, against what exiftool reads in them."""

import csv
from datetime import datetime
from pathlib import Path

import pytest

from picsift.photos import decode, kind_of

FORMATS = Path(__file__).resolve().parents[3] / "shared" / "data" / "formats"
if not FORMATS.is_dir():
    pytest.skip("the sample files are not here", allow_module_level=True)
ROWS = list(csv.DictReader((FORMATS / "expected.csv").read_text("utf-8").splitlines()))
# The table has no date for these, though exiftool reads one in their XMP.
XMP_DATES = {
    "icc/example.png": "2015-11-20T05:20:30",
    "jpeg/pil_sample_cmyk.jpg": "2009-03-06T22:15:00",
    "jpeg/pil_sample_rgb.jpg": "2009-03-06T22:15:29",
}


@pytest.mark.parametrize("side", [224, None])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file_name"])
def test_size_date_and_place_are_exiftools(row, side):
    size = int(row["width"]), int(row["height"])
    if side is None and size[0] * size[1] > 100e6:
        pytest.skip("whole, it takes gigabytes; benchmarks/previews.py --giant decodes it")
    photo = decode(FORMATS / row["file_name"], side=side)

    assert kind_of(row["file_name"]) == "photo"
    assert (photo.width, photo.height) == size
    assert photo.image.mode == "RGB"
    assert photo.image.width / photo.image.height == pytest.approx(size[0] / size[1], rel=0.01)
    assert side or photo.image.size == size
    date = row["taken_at"] or XMP_DATES.get(row["file_name"])
    assert photo.taken_at == (datetime.fromisoformat(date) if date else None)
    place = [float(row[key]) if row[key] else None for key in ("lat", "lon")]
    assert [photo.lat, photo.lon] == pytest.approx(place, abs=1e-6)
