import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from picsift import Library
from picsift.errors import LibraryError
from picsift.indexer import priority
from picsift.indexer.qdrant import replica
from picsift.indexer.qdrant.embedded import EmbeddedIndex
from tests.pictures import write_photo, write_photos
from tests.running_app import until


def ranking(folder, model):
    with Library(folder, model=model) as library:
        return [(hit.path, round(hit.score, 4)) for hit in library.search("cat", limit=99)]


def zero(path):
    with path.open("r+b") as file:
        file.write(bytes(min(path.stat().st_size, 1 << 16)))


@pytest.mark.parametrize("damage", [zero, lambda path: path.write_bytes(b""), Path.unlink])
@pytest.mark.parametrize("files", ["*/0/**/*", "*/0/**/vector_storage*/**/*"])
def test_a_damaged_shard_is_rebuilt(library, folder, tiny_model, damage, files):
    write_photos(folder, 5)
    library.index(folder)
    library.close()
    before = ranking(library.folder, tiny_model)
    victims = [path for path in (library.folder / "qdrant").glob(files) if path.is_file()]
    assert victims
    for path in victims:
        damage(path)
    assert ranking(library.folder, tiny_model) == before


def test_a_sound_shard_is_not_rebuilt(library, folder, tiny_model, monkeypatch):
    write_photos(folder, 2)
    library.index(folder)
    library.close()
    monkeypatch.delattr(EmbeddedIndex, "reset")
    for _ in range(3):
        assert len(ranking(library.folder, tiny_model)) == 2


def test_a_change_is_saved_after_the_search_that_applies_it(
    library, folder, tiny_model, tmp_path, monkeypatch
):
    def sealed():
        shards = [path for path in library.folder.glob("qdrant/*/0") if path.is_dir()]
        return {path.with_suffix(".json").exists() for path in shards}

    files = write_photos(folder, 2)
    library.index(folder)
    monkeypatch.setattr(priority, "LONGEST_PAUSE_SECONDS", 60)
    monkeypatch.setattr(replica, "SAVE_SECONDS", 0)
    with priority.FOREGROUND.work():
        library.hide(files[0])
        assert len(library.search("cat")) == 1
        assert sealed() == {False}
    until(lambda: sealed() == {True})
    shutil.copytree(library.folder, tmp_path / "as after a kill")
    monkeypatch.delattr(EmbeddedIndex, "reset")
    assert [path for path, _ in ranking(tmp_path / "as after a kill", tiny_model)] == files[1:]


def test_a_shard_deleted_under_an_open_library_is_rebuilt(library, folder):
    write_photos(folder, 2)
    library.index(folder)
    shutil.rmtree(library.folder / "qdrant", ignore_errors=True)
    write_photo(folder / "new.jpg", 5)
    library.index(folder)
    assert len(library.search("cat")) == 3


def test_a_restored_backup_is_not_answered_from_a_later_shard(
    library, folder, tiny_model, tmp_path
):
    kept = write_photos(folder / "a", 2)
    library.index(folder / "a")
    library.close()
    catalogue = library.folder / "catalogue.sqlite"
    shutil.copy(catalogue, tmp_path / "backup")
    for name, first in (("b", 10), ("c", 20)):
        shutil.copy(tmp_path / "backup", catalogue)
        later = write_photos(folder / name, 2, first=first)
        with Library(library.folder, model=tiny_model) as restored:
            restored.index(folder / name)
            for path in kept + later:
                [best] = restored.search(like=path, limit=1)
                assert (best.path, best.score) == (path, pytest.approx(1, abs=2e-3))


def test_two_open_libraries_see_each_others_photos(library, folder, tiny_model):
    with Library(library.folder, model=tiny_model) as other:
        library.index(write_photo(folder / "a.jpg", 1))
        other.index(write_photo(folder / "b.jpg", 2))
        assert len(library.search("cat")) == len(other.search("cat")) == 2
        other.forget(folder / "a.jpg")
        assert [hit.path.name for hit in library.search("cat")] == ["b.jpg"]


def test_a_newer_format_is_refused_and_left_alone(library):
    library.close()
    catalogue = library.folder / "catalogue.sqlite"
    with closing(sqlite3.connect(catalogue)) as db:
        db.execute("PRAGMA user_version = 99")
    before = catalogue.read_bytes()
    with pytest.raises(LibraryError, match=r"format 99.*upgrade"):
        Library(library.folder)
    assert catalogue.read_bytes() == before
