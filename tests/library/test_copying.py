import csv
import io
import zipfile

import openpyxl
import pyarrow.parquet
import pytest
from PIL import Image

from picsift.errors import InputError
from picsift.library import Search
from picsift.photos.tags import read_tags
from tests.photos.samples import exif, gps
from tests.pictures import picture, write_photo, write_photos
from tests.videos import write_video


@pytest.fixture
def trip(library, folder):
    """Two photos of one name, and one in another format. All have a date and a place."""
    paths = [folder / "a/IMG.jpg", folder / "b/img.jpg", folder / "c.webp"]
    tags = exif(shot={0x9003: "2016:06:05 10:20:30"}, gps=gps((38, 42, 0), (9, 8, 0), "NW"))
    for seed, path in enumerate(paths):
        path.parent.mkdir(exist_ok=True)
        picture(seed).save(path, exif=tags)
    library.index(folder)
    return paths


def test_a_zip_holds_the_originals_and_names_what_is_missing(library, trip, tmp_path):
    trip[2].unlink()
    [path] = written = library.copy(trip, tmp_path / "out.zip")
    assert (written.total, len(written.notes)) == (2, 1)
    for content in (path.read_bytes(), b"".join(library.zipped(library.photos()))):
        archive = zipfile.ZipFile(io.BytesIO(content))
        assert archive.namelist() == ["IMG.jpg", "img (2).jpg", "Left out.txt"]
        assert archive.read("img (2).jpg") == trip[1].read_bytes()
        assert b"c.webp" in archive.read("Left out.txt")
    with pytest.raises(InputError, match="exists already"):
        library.copy(trip, path)


def test_copying_to_a_folder_replaces_nothing_and_repeats_nothing(library, trip, tmp_path):
    theirs = write_photo(tmp_path / "out/IMG.jpg", 9)
    content, written = theirs.read_bytes(), library.copy(trip, theirs.parent)
    assert [path.read_bytes() for path in written] == [path.read_bytes() for path in trip]
    assert library.copy(trip, theirs.parent) == written
    assert (theirs.read_bytes(), len(list(theirs.parent.iterdir()))) == (content, 4)


def test_a_converted_copy_keeps_its_date_and_loses_its_place_on_request(library, trip, tmp_path):
    own = read_tags(trip[2])
    same, _, converted = library.copy(trip, tmp_path / "jpeg", jpeg=True)
    assert (same.read_bytes(), Image.open(converted).format) == (trip[0].read_bytes(), "JPEG")
    assert read_tags(converted).taken_at == own.taken_at
    assert read_tags(converted).place == pytest.approx((38.7, -9.1333), abs=1e-4)
    shared = library.copy(trip, tmp_path / "shared", places=False)
    assert [(read_tags(p).taken_at, read_tags(p).place) for p in shared] == [
        (own.taken_at, None)
    ] * 3
    assert shared[0].stat().st_mtime == own.taken_at.timestamp()


def test_an_album_is_what_its_search_finds(library, trip):
    library.save_search("like c", Search(like=(library.photos()[2].id,)))
    assert [file.path for file in library.album("like c", limit=1)] == [trip[2]]
    with pytest.raises(InputError, match="no saved search"):
        library.album("other")


@pytest.mark.parametrize("by", ["folders", "table"])
def test_a_data_set_keeps_its_splits(library, folder, tmp_path, by):
    homes = ["train", "train", "test"] if by == "folders" else ["", "", ""]
    paths = [write_photo(folder / home / f"{seed}.jpg", seed) for seed, home in enumerate(homes)]
    if by == "table":
        (folder / "metadata.csv").write_text("file,split\n0.jpg,Training\n1.jpg,train\n2.jpg,test")
    library.index(folder)
    library.save_labels("set", ["cat", "dog"])
    library.confirm("set", paths, "cat")
    written = library.export("set", "copies", tmp_path / "out")
    names = sorted(path.relative_to(tmp_path / "out").as_posix() for path in written)
    assert names == ["test/cat/2.jpg", "train/cat/0.jpg", "train/cat/1.jpg"]

    [path] = library.export("set", "parquet", tmp_path / "v.parquet")
    rows = {row["path"]: row for row in pyarrow.parquet.read_table(path).to_pylist()}
    row = rows[str(paths[2])]
    assert (len(rows), row["split"], row["label"]) == (3, "test", "cat")
    assert row["vector"] == pytest.approx(library.vectors([row["id"]])[0].tolist())


def test_an_export_inside_a_followed_folder_is_not_indexed(library, folder, trip):
    library.save_labels("set", ["cat", "dog"])
    for kind in ("links", "copies"):
        library.export("set", kind, folder / kind)
    assert (library.index(folder).added, library.status().files) == (0, 3)


def test_labels_go_into_a_copy_of_the_users_own_table(library, folder, tmp_path):
    paths = write_photos(folder, 2)
    text = "SKU;Photo;Price\n007;p0.jpg;-1,50\n008;gone.jpg;2\n009;p1.jpg;3\n"
    (folder / "metadata.csv").write_text(text)
    library.index(folder)
    library.save_labels("kind", ["=mug", "cup"])
    library.confirm("kind", paths[:1], "=mug")
    library.confirm("kind", paths[1:], "cup")
    [copy] = library.export("kind", "table", tmp_path / "out.csv")
    assert list(csv.reader(copy.read_text("utf-8-sig").splitlines(), delimiter=";")) == [
        ["SKU", "Photo", "Price", "kind", "kind score"],
        ["007", "p0.jpg", "-1,50", "'=mug", "1,0"],
        ["008", "gone.jpg", "2", "", ""],
        ["009", "p1.jpg", "3", "cup", "1,0"],
    ]

    book = openpyxl.Workbook()
    for row in (["Spring"], ["SKU", "Photo", "Gross"], [7, "p0.jpg", "=A3*2"]):
        book.active.append(row)
    book.save(folder / "stock.xlsx")
    [copy] = library.export("kind", "table", tmp_path / "out.xlsx", table=folder / "stock.xlsx")
    sheet = openpyxl.load_workbook(copy).active
    assert list(sheet.values)[1:] == [
        ("SKU", "Photo", "Gross", "kind", "kind score"),
        (7, "p0.jpg", "=A3*2", "=mug", 1),
    ]
    assert (sheet["C3"].data_type, sheet["D3"].data_type) == ("f", "s")


def test_a_video_is_shared_with_its_date_and_without_its_place(library, folder, tmp_path):
    tags = {"location": "+38.7000-009.1333/", "creation_time": "2016-06-05T10:20:30Z"}
    write_video(folder / "a.mp4", tags=tags)
    library.index(folder, quick=True)
    library.copy(folder / "a.mp4", tmp_path / "shared", places=False)
    library.index(tmp_path / "shared", quick=True)
    own, shared = library.photos()
    assert (own.lat, shared.lat) == (pytest.approx(38.7), None)
    assert (shared.taken_at.date(), shared.duration) == (own.taken_at.date(), own.duration)
