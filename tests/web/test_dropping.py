"""A drop keeps what its sidecars say, and is counted as one."""

import json
from datetime import datetime

from picsift.web.background.jobs import Job
from tests.pictures import write_photos


def takeout(year):
    noon = int(datetime(year, 6, 1, 12).timestamp())
    return json.dumps({"photoTakenTime": {"timestamp": str(noon)}}).encode()


def upload(client, content, **parameters):
    return client.post("/api/upload", params=parameters, content=content).json()


def test_a_sidecar_follows_its_photo_to_a_numbered_name(client, library, folder, indexed):
    for file, kept, year in zip(
        write_photos(folder, 2), ("a.jpg", "a (2).jpg"), (2011, 2012), strict=True
    ):
        assert upload(client, file.read_bytes(), name="trip/a.jpg")["path"].endswith(kept)
        indexed()
        upload(client, takeout(year), name="trip/a.jpg.supplemental-metadata.json", beside=kept)
        indexed()
    years = {photo.path.name: photo.taken_at.year for photo in library.photos()}
    assert years == {"a.jpg": 2011, "a (2).jpg": 2012}


def test_a_sidecar_needs_its_photo_and_replaces_nothing(client, library, folder):
    upload(client, write_photos(folder, 1)[0].read_bytes(), name="a.jpg")
    for _ in range(2):
        assert "path" in upload(client, b"<first/>", name="a.xmp", beside="a.jpg")
    for name, beside, refusal in (
        ("a.xmp", "a.jpg", "already has"),
        ("b.xmp", "b.jpg", "not been copied in"),
        ("p0.xmp", str(folder / "p0.jpg"), "not been copied in"),
        ("a.sh", "a.jpg", "not named like"),
    ):
        assert refusal in upload(client, b"<second/>", name=name, beside=beside)["error"]
    assert [path.read_bytes() for path in library.dropped_folder.rglob("*.xmp")] == [b"<first/>"]


def test_a_drop_that_is_read_in_batches_is_counted_as_one(
    app_state, library, folder, indexed, monkeypatch
):
    paths = [library.receive(file.name, [file.read_bytes()]) for file in write_photos(folder, 5)]
    counts, report = [], Job.report

    def listen(job, progress):
        if progress.stage == "Reading photos":
            counts.append((progress.done, progress.total))
            if len(counts) == 1:
                app_state.indexer.rescan(paths[3:])
        report(job, progress)

    monkeypatch.setattr(Job, "report", listen)
    app_state.indexer.rescan(paths[:3])
    indexed()
    assert counts == sorted(counts)
    assert {total for _, total in counts[1:]} == {5}
    assert counts[-1] == (5, 5)
