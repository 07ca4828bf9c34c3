import csv
import json
import os
import subprocess
import sys

import pytest

from picsift.cli import main
from tests.pictures import write_photo, write_photos


@pytest.fixture
def run(tmp_path, tiny_model, capsys):
    def run(*args):
        main([*map(str, args), "--library", str(tmp_path / "library"), "--model", str(tiny_model)])
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in args else out

    return run


def test_every_job_prints_the_documented_json(run, folder, monkeypatch):
    write_photos(folder, 4)
    dated = write_photo(folder / "dated.jpg", 9, taken="2020:01:02 03:04:05")
    (folder / "bad.jpg").write_text("x")
    monkeypatch.chdir(folder)
    report = run("index", ".", "--json")
    assert [report[key] for key in ("added", "moved", "unchanged", "missing")] == [5, 0, 0, 0]
    assert [each["path"] for each in report["skipped"]] == [str(folder / "bad.jpg")]
    expected = {"path": str(dated), "width": 64, "height": 48, "taken_at": "2020-01-02T03:04:05"}
    assert (expected | {"lat": None, "lon": None}).items() <= run("list", "--json")[0].items()
    [best] = run("search", "--like", "dated.jpg", "--limit", 1, "--json")
    assert (best["path"], best["score"]) == (str(dated), pytest.approx(1, abs=2e-3))
    assert run("search", "a", "cat", "--json") == run("search", "a cat", "--json")
    [one] = run("classify", "p0.jpg", "--label", "Cat, big", "--label", "Dog", "--json")
    assert (one["label"], one["score"] >= 0.5) in (("Cat, big", True), ("Dog", True))
    assert sum(len(each["paths"]) for each in run("cluster", "--k", 2, "--json")) == 5
    assert run("forget", "p0.jpg", "--json") == {"forgotten": 1}
    assert run("status", "--json")["photos"] == 4


def test_a_set_is_saved_corrected_and_exported(run, folder, tmp_path):
    [path, _] = write_photos(folder, 2)
    run("index", folder)
    table = run("classify", "--label", "cat", "--label", "dog", "--save", "pets", "--csv")
    assert len(list(csv.DictReader(table.splitlines()))) == 2
    run("labels", "confirm", "pets", path, "--label", "dog")
    run("labels", "rename", "pets", "dog", "hound")
    assert len(run("labels", "review", "pets", "--json")) == 1
    assert run("labels", "list", "--json")[0]["labels"]["hound"] >= 1
    run("export", "pets", "json", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())[0]["label"] == "hound"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["search", "cat"], "no photos yet"),
        (["search", ""], "empty"),
        (["search", "cat", "--limit", "many"], "many"),
        (["index", "no/such/folder"], "no folder"),
        (["classify", "--label", "cat"], "one label"),
        (["classify", "--labels", "no-such.txt"], "cannot be read"),
        (["cluster"], "no photos yet"),
    ],
)
def test_a_mistake_is_one_line_and_a_failure(run, capsys, args, message):
    with pytest.raises(SystemExit) as stopped:
        run(*args, "--json")
    out, err = capsys.readouterr()
    assert stopped.value.code
    assert (out, len(err.splitlines())) == ("", 1)
    assert message in err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_survive_a_redirect_and_cannot_drive_the_terminal(library, folder):
    write_photo(folder / os.fsdecode(b"caf\xe9 \xf0\x9f\x90\x88 \x1b[2J.jpg"), 1)
    library.index(folder)
    command = [sys.executable, "-m", "picsift", "list", "--library", library.folder]
    out = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert out.endswith(b"caf\xe9 \xf0\x9f\x90\x88 \\x1b[2J.jpg\n")


def modules_after(*args):
    code = "import sys; from picsift.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    out = subprocess.check_output([sys.executable, "-c", code, *map(str, args)], text=True)
    return set(out.splitlines()[-1].split())


def test_commands_import_only_what_they_need(library, folder):
    write_photos(folder, 1)
    library.index(folder)
    library.search("cat")
    heavy = {"torch", "streamlit", "qdrant_client", "sklearn", "qdrant_edge", "onnxruntime"}
    assert not heavy & modules_after("--help")
    assert not heavy & modules_after("index", "--library", library.folder)
    searched = modules_after("search", "cat", "--library", library.folder)
    assert heavy & searched == {"qdrant_edge", "onnxruntime"}
