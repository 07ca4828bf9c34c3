import itertools
import json
import os
from pathlib import Path

import pytest

from picsift.web.background.watching import LONGEST_SECONDS, ChangedPaths, Watcher
from tests.pictures import write_photo, write_photos
from tests.running_app import until


def test_a_move_is_taken_up_whole_and_a_file_still_being_written_waits():
    changes, (old, new, growing) = ChangedPaths(), map(Path, "abc")
    changes.add(new, 0)
    changes.add(old, 0.5)
    assert changes.take_settled(1.2) == []
    changes.add(growing, LONGEST_SECONDS)
    assert changes.take_settled(LONGEST_SECONDS + 0.1) == [new, old]
    assert changes.take_settled(LONGEST_SECONDS + 2) == [growing]


def test_a_steady_copy_is_indexed_as_it_goes(app_state, library, folder):
    write_photos(folder, 1)
    library.index(folder, quick=True)
    watcher, numbers = Watcher(library, app_state.indexer), itertools.count(1)

    def copy_one_more():
        number = next(numbers)
        write_photo(folder / f"p{number}.jpg", number)
        return library.status().photos

    watcher.start()
    try:
        until(lambda: app_state.indexer.runs >= 1)  # the scan at the start
        before = until(copy_one_more)
        until(lambda: copy_one_more() > before + 10)
    finally:
        watcher.close()


def test_a_renamed_subfolder_keeps_its_photos(app_state, library, folder):
    write_photos(folder / "old", 3)
    library.index(folder, quick=True)
    ids, watcher = {each.id for each in library.photos()}, Watcher(library, app_state.indexer)
    watcher.start()
    try:
        until(lambda: app_state.indexer.runs >= 1)
        (folder / "old").rename(folder / "new")
        until(lambda: library.subfolders(folder) == [folder / "new"])
    finally:
        watcher.close()
    assert {each.id for each in library.photos()} == ids


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_new_link_to_a_photo_elsewhere_is_noticed(app_state, library, folder, tmp_path):
    write_photos(folder, 1)
    library.index(folder, quick=True)
    watcher = Watcher(library, app_state.indexer)
    watcher.start()
    try:
        until(lambda: app_state.indexer.runs >= 1)
        (folder / "link.jpg").symlink_to(write_photo(tmp_path / "elsewhere.jpg", 7))
        until(lambda: library.status().photos == 2)
    finally:
        watcher.close()


def test_a_sidecar_that_is_written_beside_a_photo_is_read(app_state, library, folder):
    [photo] = write_photos(folder, 1)
    library.index(folder, quick=True)
    watcher = Watcher(library, app_state.indexer)
    watcher.start()
    try:
        until(lambda: app_state.indexer.runs >= 1)
        taken = {"title": photo.name, "photoTakenTime": {"timestamp": "1560000000"}}
        Path(f"{photo}.json").write_text(json.dumps(taken))
        assert until(lambda: library.photos()[0].taken_at).year == 2019
    finally:
        watcher.close()
