import os
import shutil

import pytest
from PIL import Image
from pillow_heif import from_pillow

from picsift.duplicates.twins import find_twins
from picsift.errors import InputError
from picsift.indexer.thumbnails import Thumbnails
from tests.photos.samples import dng
from tests.pictures import page, picture, write_photo, write_photos
from tests.trash import own_trash

SIZE = 320, 240


@pytest.fixture
def trash(tmp_path, monkeypatch):
    return own_trash(tmp_path, monkeypatch)


@pytest.fixture
def copies(library, folder):
    """An original, a file with its bytes, and a smaller copy."""
    write_photos(folder, 5)
    original = write_photo(folder / "a.jpg", 50, size=SIZE)
    shutil.copy(original, folder / "a (copy).jpg")
    write_photo(folder / "small.jpg", 50, size=(160, 120))
    library.index(folder, quick=True)
    return original, folder / "a (copy).jpg", folder / "small.jpg"


def groups(library):
    return [(group.kind, *(path.name for path in group.paths)) for group in library.duplicates()]


def shot(size=SIZE):
    exif = Image.Exif()
    exif[0x010F] = "Maker"
    exif.get_ifd(0x8769).update({0x9003: "2020:01:02 03:04:05", 0xA002: size[0], 0xA003: size[1]})
    return exif


def test_links_and_hard_links_are_no_copies(library, folder):
    original = write_photo(folder / "original.jpg", 1, size=SIZE)
    (folder / "a.jpg").symlink_to(original)
    os.link(original, folder / "hard-link.jpg")
    library.index(folder, quick=True)
    assert groups(library) == []
    shutil.copy(original, folder / "b.jpg")
    library.index(folder, quick=True)
    assert groups(library) == [("exact", "original.jpg", "b.jpg")]


def test_an_original_comes_before_larger_files_that_were_made_from_it(library, folder):
    from_pillow(picture(1, SIZE)).save(folder / "a.heic", quality=60, exif=shot().tobytes())
    picture(1, SIZE).save(folder / "a.jpg", quality=100, exif=shot())
    picture(2, SIZE).save(folder / "camera.jpg", quality=80, exif=shot())
    picture(2, (640, 480)).save(folder / "big.jpg", quality=95, exif=shot())
    picture(2, SIZE).save(folder / "b.png")
    library.index(folder, quick=True)
    assert sorted(groups(library)) == [
        ("copy", "a.heic", "a.jpg"),
        ("copy", "camera.jpg", "big.jpg", "b.png"),
    ]


def test_a_copy_that_is_dated_by_its_name_is_still_a_copy(library, folder):
    write_photo(folder / "a.jpg", 1, size=SIZE, taken="2020:01:02 03:04:05")
    write_photo(folder / "IMG-20220528-WA0004.jpg", 1, size=(160, 120))
    library.index(folder, quick=True)
    assert groups(library) == [("copy", "a.jpg", "IMG-20220528-WA0004.jpg")]


def test_spares_go_to_the_trash_and_their_labels_to_the_kept_one(library, copies, trash):
    original, same, small = copies
    library.save_labels("set", ["cat", "dog"])
    [guess] = {each.label for each in library.labelled("set") if each.path == original}
    other = "cat" if guess == "dog" else "dog"
    library.confirm("set", [small], other)
    spares, content = library.spares(), small.read_bytes()
    assert {(each.path, each.kept.path) for each in spares} == {(same, original), (small, original)}
    assert [each.path for each in library.spares(kinds=["copy"])] == [small]
    assert not trash.exists()

    assert len(library.trash(spares)) == 2
    assert (trash / "small.jpg").read_bytes() == content
    assert [path.exists() for path in copies] == [True, False, False]
    [kept] = [each for each in library.labelled("set") if each.confirmed]
    assert (kept.path, kept.label) == (original, other)
    assert (groups(library), library.status().missing, library.trash(spares)) == ([], 0, [])


@pytest.mark.parametrize("fate", ["gone", "link", "changed"])
def test_nothing_moves_once_the_kept_file_is_not_as_it_was(library, copies, trash, fate):
    original, same, small = copies
    spares = library.spares()
    original.unlink()
    if fate == "link":
        original.symlink_to(same)
    if fate == "changed":
        original.write_bytes(b"\0" * same.stat().st_size)
    gone = library.trash(spares)
    assert (gone, len(gone.notes), same.exists(), small.exists()) == ([], 2, True, True)


def test_a_spare_that_was_edited_since_the_preview_stays(library, copies, trash):
    spares = library.spares()
    write_photo(copies[2], 77)
    assert [each.path for each in library.trash(spares)] == [copies[1]]
    with pytest.raises(InputError, match="spares"):
        library.trash([copies[2]])


def test_bursts_are_spare_only_when_asked_for(library, folder):
    for second in (1, 2):
        write_photo(folder / f"{second}.jpg", 1, taken=f"2020:01:02 03:04:0{second}")
    library.index(folder, quick=True)
    assert (groups(library)[0][0], library.spares()) == ("similar", [])
    assert len(library.spares(kinds=["similar"])) == 1


def test_a_file_that_a_table_names_is_never_spare(library, folder, copies):
    (folder / "metadata.csv").write_text("file,caption\nsmall.jpg,a mug")
    library.index(folder, quick=True)
    assert [each.path for each in library.spares()] == [copies[1]]


def test_nothing_in_an_apple_photos_library_is_spare(library, folder):
    write_photo(folder / "a.jpg", 1)
    write_photo(folder / "Photos.photoslibrary/originals/0/long-name.jpg", 1)
    library.index(folder, quick=True)
    assert (groups(library)[0][0], library.spares()) == ("exact", [])


def test_pages_that_differ_in_one_digit_are_no_copies(library, folder):
    page("Total 1,253.00").save(folder / "march.png")
    page("Total 1,258.00").save(folder / "april.png")
    page("Total 1,258.00").resize((1440, 810)).save(folder / "sent.jpg")
    library.index(folder, quick=True)
    assert [each for each in groups(library) if each[0] == "copy"] == [
        ("copy", "april.png", "sent.jpg")
    ]


def test_pages_are_not_judged_while_their_disk_is_away(library, folder):
    page("Total 1,253.00").save(folder / "march.png")
    page("Total 1,258.00").save(folder / "april.png")
    library.index(folder, quick=True)
    away = folder.rename(folder.with_name("away"))
    assert groups(library) == []
    away.rename(folder)
    assert [each for each in groups(library) if each[0] == "copy"] == []


def test_copies_that_differ_only_in_their_tags_are_not_compared(library, folder, monkeypatch):
    from picsift.maths import copies

    compared, difference = [], copies.difference
    monkeypatch.setattr(copies, "difference", lambda *two: compared.append(1) or difference(*two))
    for name, size in (("large", SIZE), ("small", (160, 120))):
        for number in "123":
            write_photo(folder / f"{name} {number}.jpg", 50, size=size, description=f"Tag {number}")
    for number in "12":
        write_photo(folder / f"other {number}.jpg", 51, size=SIZE, description=f"Tag {number}")
    library.index(folder, quick=True)
    assert sorted([name.split()[0] for name in group] for group in groups(library)) == [
        ["copy", *["large"] * 3, *["small"] * 3],
        ["copy", "other", "other"],
    ]
    assert len(compared) == 1


def test_pages_with_the_same_thumbnail_are_twins_only_if_their_pixels_are(library, folder):
    exif = Image.Exif()
    for name, total in (("a", "1,253.00"), ("b", "1,253.00"), ("c", "1,258.00")):
        exif[0x010E] = f"Page {name}"
        page(f"Total {total}").save(folder / f"{name}.jpg", exif=exif)
    library.index(folder, quick=True)
    a, b, c = sorted(library.photos(), key=lambda file: file.path)
    thumbnails = Thumbnails(library.folder)
    thumbnails.put(c.digest, library.thumbnail(a.id))
    assert find_twins([a, b, c], {a.id: b"", b.id: b"", c.id: b""}, thumbnails) == {b.id: a.id}


def test_a_copy_with_a_detail_of_its_own_stays(library, folder, trash):
    image = picture(1, (2000, 1500))
    image.save(folder / "a.jpg", quality=95)
    image.transpose(Image.Transpose.ROTATE_90).reduce(2).save(folder / "turned.jpg")
    for x in range(1000, 1012, 6):
        image.paste("white", (x, 700, x + 3, 706))
        image.paste("black", (x + 3, 700, x + 6, 706))
    image.save(folder / "marked.jpg", quality=90)
    library.index(folder, quick=True)
    gone = library.trash(library.spares())
    assert [each.path.name for each in gone] == ["turned.jpg"]
    assert "marked.jpg: seen closely" in gone.notes[0]


@pytest.mark.parametrize("name", ["cut-out.png", "moving.webp", "described.jpg", "twin of a.jpg"])
def test_a_copy_that_holds_more_than_the_kept_file_is_not_spare(library, folder, name):
    original, small, path = folder / "a.jpg", picture(1, (160, 120)), folder / name
    write_photo(original, 1, size=SIZE)
    if name == "cut-out.png":
        small.putalpha(254)
        small.save(path)
    elif name == "moving.webp":
        small.save(path, save_all=True, append_images=[picture(2, small.size)], lossless=True)
    elif name == "described.jpg":
        write_photo(path, 1, size=small.size, description="The last day at the farm")
    else:
        shutil.copy(original, path)
        (folder / f"{name}.json").write_text('{"photoTakenTime": {"timestamp": "1258372800"}}')
    library.index(folder, quick=True)
    assert ([each[1:] for each in groups(library)], library.spares()) == ([("a.jpg", name)], [])


def test_a_jpeg_is_not_taken_from_beside_its_raw_file(library, folder):
    shutil.copy(write_photo(folder / "shoot/IMG_1.jpg", 9, size=(96, 64)), folder)
    (folder / "shoot/IMG_1.dng").write_bytes(dng(picture(9, (96, 64))))
    library.index(folder, quick=True)
    assert (groups(library)[0][0], library.spares()) == ("exact", [])


def test_the_owners_file_is_kept_rather_than_the_one_dropped_on_the_app(library, folder):
    own = write_photo(folder / "2020/trip/day 1/a.jpg", 1)
    dropped = library.receive("a.jpg", [own.read_bytes()])
    library.index([folder, dropped], quick=True)
    assert [(each.path, each.kept.path) for each in library.spares()] == [(dropped, own)]
