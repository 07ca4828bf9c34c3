import io
import shutil
from datetime import datetime

import pytest
from PIL import Image

from picsift import Filter
from tests.pictures import picture, write_photo
from tests.videos import colour_of, write_video

FLAG = (("red", 4), ("green", 4), ("blue", 4))
LISBON = {"creation_time": "2016-06-04T11:00:00Z", "location": "+38.7223-009.1393/"}


def shown(library, photo_id, at=None):
    return colour_of(Image.open(io.BytesIO(library.thumbnail(photo_id, at))))


def test_a_video_is_searchable_after_the_first_pass_from_a_few_frames(library, folder, embedded):
    path = write_video(folder / "a.mp4", FLAG, tags=LISBON)
    report = library.index(folder, quick=True)
    assert (report.added, report.videos, report.new_videos, len(embedded)) == (1, 1, 1, 3)
    [video] = library.photos()
    assert (video.kind, video.duration, video.width, video.height) == ("video", 12, 96, 64)
    assert video.taken_at == datetime(2016, 6, 4, 12) and "Lisbon" in video.place
    assert [hit.path for hit in library.search("a red square")] == [path]
    assert shown(library, video.id) == "green"
    assert colour_of(library.picture(video.id, at=9)) == "blue"


def test_videos_are_filtered_grouped_and_forgotten_like_photos(library, folder):
    photo = write_photo(folder / "a.jpg", 1)
    video = write_video(folder / "b.mp4", [(picture(2, (96, 64)), 5)], tags=LISBON)
    twin = shutil.copy(video, folder / "c.mp4")
    library.index(folder)
    assert [hit.path for hit in library.search("cat", where=Filter(kind="photo"))] == [photo]
    assert [hit.path for hit in library.search("videos from Lisbon in 2016")] == [video]
    assert [(each.kind, each.paths) for each in library.duplicates()] == [("exact", [video, twin])]
    assert video in [each.path for each in library.classify(["cat", "dog"])]
    assert video in [path for cluster in library.cluster(2) for path in cluster.paths]
    library.forget([video, twin])
    assert [hit.path for hit in library.search("cat")] == [photo]
    assert len(list((library.folder / ".thumbnails").rglob("*.jpg"))) == 1


@pytest.mark.parametrize(("keep", "reason"), [(0, "empty"), (3000, "cut short")])
def test_a_broken_video_is_skipped_with_its_reason(library, folder, keep, reason):
    path = write_video(folder / "a.mp4", [(picture(n, (96, 64)), 1) for n in range(9)])
    path.write_bytes(path.read_bytes()[:keep])
    [skipped] = library.index(folder).skipped
    assert skipped.path == path and reason in skipped.reason


def test_a_video_may_be_far_larger_than_a_photo(library, tmp_path, monkeypatch):
    monkeypatch.setattr("picsift.photos.limits.MAX_FILE_BYTES", 100)
    library.receive("a.mov", [write_video(tmp_path / "a.mov").read_bytes()])
    assert library.index().added == 1
