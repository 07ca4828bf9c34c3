import json
import shutil
import zipfile

import pyarrow.parquet
import pytest

from picsift.cli import main
from tests.pictures import write_photos
from tests.trash import own_trash


@pytest.fixture
def run(tmp_path, tiny_model, capsys):
    def run(*args):
        library = ["--library", str(tmp_path / "library"), "--model", str(tiny_model)]
        main([*map(str, args), *library, "--json"])
        return json.loads(capsys.readouterr().out)

    return run


def test_a_table_goes_in_and_its_photos_and_vectors_come_out(run, folder, tmp_path):
    write_photos(folder, 4)
    text = "Nr\tVorn\tFarbe\n1\tp0\tgrün\n2\tp1\tgrün\n3\tp2\trot\n"
    (table := tmp_path / "Sortiment.txt").write_text(text, "utf-16")
    assert run("index", table, "--photo-column", "Vorn", "--photos", folder)["added"] == 3
    [listed] = run("list", "--column", "Farbe=rot")
    assert listed["columns"] == {"Nr": "3", "Vorn": "p2", "Farbe": "rot"}

    [archive] = run("copy", tmp_path / "green.zip", "--column", "Farbe=grün")
    assert sorted(zipfile.ZipFile(archive).namelist()) == ["p0.jpg", "p1.jpg"]
    largest = run("cluster", "--k", 2)[0]["paths"]
    assert len(run("copy", tmp_path / "first", "--cluster", 1, "--k", 2)) == len(largest) == 2
    assert len(run("copy", tmp_path / "near", "--search", "a cat", "--limit", 1)) == 1
    [vectors] = run("vectors", tmp_path / "all.parquet")
    assert pyarrow.parquet.read_table(vectors).num_rows == 3


def test_nothing_goes_to_the_trash_without_a_yes(run, folder, tmp_path, monkeypatch):
    trash = own_trash(tmp_path, monkeypatch)
    shutil.copy(write_photos(folder, 2)[0], folder / "p0 (copy).jpg")
    run("index", folder)
    [spare] = run("duplicates", "--trash")
    assert (spare["kept"], spare["trashed"], trash.exists()) == (
        str(folder / "p0.jpg"),
        False,
        False,
    )
    assert run("duplicates", "--trash", "--yes") == [spare | {"trashed": True}]
    assert [path.name for path in trash.iterdir()] == ["p0 (copy).jpg"]
