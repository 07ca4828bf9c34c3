import os
import shutil
import sys

import numpy as np
import pytest
from PIL import Image, ImageOps

from picsift import Filter, Library
from picsift.errors import Cancelled, InputError
from tests.pictures import picture, write_photo, write_photos


def counts(report):
    return report.added, report.moved, report.unchanged, report.missing, len(report.skipped)


def names(library, **options):
    return sorted(photo.path.name for photo in library.photos(**options))


def test_a_rescan_embeds_only_what_is_new(library, folder, embedded):
    write_photos(folder / "deep" / "er", 3)
    assert counts(library.index(folder)) == (3, 0, 0, 0, 0)
    write_photo(folder / "new.jpg", 9)
    assert counts(library.index()) == (1, 0, 3, 0, 0)
    assert len(embedded) == 4


def test_originals_are_left_as_they_were(library, folder):
    paths = write_photos(folder, 2)
    before = [(path.read_bytes(), path.stat().st_mtime_ns) for path in paths]
    library.index(folder)
    library.forget(paths[0])
    assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in paths] == before
    assert sorted(folder.iterdir()) == paths


def test_litter_and_other_files_are_passed_over(library, folder):
    for name in ("ok.JPG", "._ok.JPG", "@eaDir/t.jpg", ".thumbnails/t.jpg", "$RECYCLE.BIN/t.jpg"):
        write_photo(folder / name, 1)
    (folder / "notes.txt").write_text("text")
    assert counts(library.index(folder)) == (1, 0, 0, 0, 0)


def test_a_broken_file_is_named_on_every_scan_and_its_neighbours_keep_their_vectors(
    library, folder
):
    paths = write_photos(folder, 6)
    (folder / "p2b.jpg").write_bytes(b"not a photo")
    for _ in range(2):
        [skipped] = library.index(folder).skipped
        assert skipped.path == folder / "p2b.jpg"
        assert skipped.reason
    alone = [library.embedder().embed_images([Image.open(path)])[0] for path in paths]
    stored = library.vectors([photo.id for photo in library.photos()])
    assert (stored @ np.array(alone).T).argmax(axis=1).tolist() == list(range(6))


def test_a_photo_that_breaks_is_no_longer_offered(library, folder):
    paths = write_photos(folder, 2)
    library.index(folder)
    paths[0].write_bytes(b"damaged")
    assert len(library.index(folder).skipped) == 1
    assert [hit.path for hit in library.search("cat")] == [paths[1]]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")
def test_awkward_names_and_a_link_loop_work(library, folder):
    awkward = ["100%_sure.jpg", 'it\'s "x".jpg', "🐈.jpg", os.fsdecode(b"caf\xe9/\xff.jpg")]
    paths = {write_photo(folder / name, seed) for seed, name in enumerate(awkward)}
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.jpg")
    assert counts(library.index(folder)) == (4, 0, 0, 0, 0)
    assert {hit.path for hit in library.search("cat")} == paths
    assert counts(library.index(folder)) == (0, 0, 4, 0, 0)


def test_a_renamed_folder_is_not_embedded_again_and_its_labels_follow(library, folder, embedded):
    paths = write_photos(folder / "old", 3)
    library.index(folder / "old")
    library.save_labels("pets", ["cat", "dog"])
    library.confirm("pets", [paths[0]], "dog")
    (folder / "old").rename(folder / "new")
    assert counts(library.index(folder / "new")) == (0, 3, 0, 0, 0)
    assert len(embedded) == 3
    assert library.status().folders == [folder / "new"]
    confirmed = [(each.path, each.label) for each in library.labelled("pets") if each.confirmed]
    assert confirmed == [(folder / "new" / "p0.jpg", "dog")]


def test_an_unmounted_disk_is_missing_but_not_forgotten(library, folder, embedded):
    write_photos(folder / "disk", 2)
    write_photo(folder / "home" / "here.jpg", 7)
    library.index([folder / "disk", folder / "home"])
    (folder / "disk").rename(folder / "away")
    assert counts(library.index()) == (0, 0, 1, 2, 0)
    assert names(library) == [hit.path.name for hit in library.search("cat")] == ["here.jpg"]
    assert len(names(library, missing=True)) == 3
    assert len(library.search("cat", where=Filter(missing=True))) == 3
    (folder / "away").rename(folder / "disk")
    assert counts(library.index()) == (0, 0, 3, 0, 0)
    assert (len(library.search("cat")), len(embedded)) == (3, 3)


def test_identical_files_are_one_photo(library, folder):
    shutil.copy(write_photo(folder / "a.jpg", 1), folder / "b.jpg")
    assert library.index(folder).added == 2
    assert (len(library.photos()), len(library.search("cat"))) == (2, 1)


def test_an_edited_file_replaces_its_photo(library, folder):
    path = write_photo(folder / "a.jpg", 1)
    library.index(folder)
    write_photo(path, 2, size=(30, 40))
    assert counts(library.index(folder)) == (1, 0, 0, 0, 0)
    assert [(hit.photo.width, hit.photo.height) for hit in library.search("cat")] == [(30, 40)]
    assert len(list(library.folder.glob(".thumbnails/*/*.jpg"))) == 1


def test_a_confirmed_label_survives_retagging_but_not_another_photo(library, folder):
    path = write_photo(folder / "a.jpg", 1)
    library.index(folder)
    library.save_labels("pets", ["cat", "dog"])
    library.confirm("pets", [path], "dog")
    write_photo(path, 1, description="Tagged elsewhere")
    library.index(folder)
    assert [(each.label, each.confirmed) for each in library.labelled("pets")] == [("dog", True)]
    ImageOps.invert(picture(1)).save(path)
    library.index(folder)
    assert [each.confirmed for each in library.labelled("pets")] == [False]


@pytest.mark.parametrize(
    "glob",
    [
        "private",
        "Private/",
        "priv*",
        "**/private/**",
        "*/private/*",
        "2024/private",
        "{}/2024/private",
    ],
)
def test_an_exclusion_holds_however_it_is_typed_and_on_later_scans(library, folder, glob):
    write_photo(folder / "2024" / "private" / "secret.jpg", 1)
    write_photo(folder / "2024" / "open.jpg", 2)
    library.index(folder, exclude=glob.format(folder))
    library.index(folder)
    library.index(folder / "2024")
    assert names(library) == ["open.jpg"]


def test_excluding_later_takes_photos_out_until_the_reset(library, folder):
    write_photo(folder / "[old]" / "secret.jpg", 1)
    write_photo(folder / "open.jpg", 2)
    library.index(folder / "[old]")
    assert library.index(folder, exclude="[old]").missing == 0
    assert names(library, missing=True) == ["open.jpg"]
    assert library.index(folder, reset_exclusions=True).added == 1


def test_forgetting_holds_until_the_path_is_indexed_by_name(library, folder):
    write_photo(folder / "a_b" / "gone.jpg", 1)
    write_photo(folder / "a_b2" / "kept.jpg", 2)
    write_photo(folder / "axb" / "kept too.jpg", 3)
    library.index(folder)
    assert library.forget(folder / "a_b") == 1
    library.index(folder)
    assert names(library, missing=True) == ["kept too.jpg", "kept.jpg"]
    assert len(library.search("cat")) == len(list(library.folder.glob(".thumbnails/*/*"))) == 2
    assert library.index(folder / "a_b").added == 1
    with pytest.raises(InputError, match="not in the library"):
        library.forget(folder / "never")


def test_a_cancelled_run_keeps_its_work_and_the_next_does_the_rest(library, folder):
    write_photos(folder, 30)

    def cancel(progress):
        if progress.stage == "Reading photos" and progress.done == 10:
            raise Cancelled

    with pytest.raises(Cancelled):
        library.index(folder, progress=cancel)
    assert counts(library.index(folder)) == (20, 0, 10, 0, 0)


def test_photos_are_searchable_while_indexing_runs(library, folder, tiny_model, monkeypatch):
    monkeypatch.setattr("picsift.indexer.passes.COMMIT_FILES", 5)
    write_photos(folder, 12)
    seen = []

    def search(progress):
        if progress.stage == "Reading photos" and progress.done == 6:
            with Library(library.folder, model=tiny_model) as other:
                seen.extend(other.search("cat"))

    library.index(folder, progress=search)
    assert 0 < len(seen) <= 6


def test_a_library_inside_the_indexed_folder_adds_no_thumbnails(folder, tiny_model):
    write_photos(folder, 2)
    with Library(folder / "library", model=tiny_model) as library:
        library.index(folder)
        assert counts(library.index(folder)) == (0, 0, 2, 0, 0)


@pytest.mark.parametrize("path", ["no/such/folder", ""])
def test_a_missing_folder_is_refused(library, path):
    with pytest.raises(InputError, match=r"no folder|empty"):
        library.index(path)
