import io
import os
import sys

import pytest

from picsift.cli import main
from tests.commands import runner
from tests.pictures import write_photo, write_photos


@pytest.fixture
def files(library, folder):
    written = [*write_photos(folder, 2), write_photo(folder / "z é.jpg", 5)]
    library.index(folder)
    return [str(path) for path in written]


@pytest.fixture
def run(library, tiny_model, capsys, monkeypatch):
    def run(*arguments, piped=b"", code=0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
        return runner(library.folder, capsys)(*arguments, "--model", tiny_model, code=code)

    return run


def test_paths_are_printed_alone(run, library, files):
    assert run("list", "--paths") == "".join(f"{path}\n" for path in files)
    assert run("list", "-0") == "".join(f"{path}\0" for path in files)
    assert run("list", "--paths", "--json") == files
    assert run("search", "--like", files[2], "--limit", 1, "--paths") == f"{files[2]}\n"
    library.create_album("One", files[1:2])
    assert run("search", "--album", "One", "--paths", "--json") == files[1:2]


@pytest.mark.skipif(sys.platform == "win32", reason="its file names have no line breaks")
def test_a_name_with_a_line_break_never_becomes_two_paths(library, folder, capsys):
    odd = write_photo(folder / "a\nb.jpg", 1)
    library.index(folder)
    main(["list", "--paths", "--library", str(library.folder)])
    out, err = capsys.readouterr()
    assert out == "" and "use -0" in err
    main(["list", "-0", "--library", str(library.folder)])
    assert capsys.readouterr().out == f"{odd}\0"


def test_a_list_of_paths_is_read_however_it_was_saved(run, files, tmp_path):
    lists = [
        "\0".join(files[1:]).encode(),
        "\n\n".join(files[1:]).encode(),
        f' {files[1]}\t\n"{files[2]}"\n'.encode(),
        *("\r\n".join([*files[1:], ""]).encode(each) for each in ("utf-8-sig", "utf-16")),
    ]
    for number, piped in enumerate(lists):
        run("copy", tmp_path / str(number), "-", piped=piped)
        assert sorted(os.listdir(tmp_path / str(number))) == ["p1.jpg", "z é.jpg"]
    labelled = run("classify", "-", "--label", "a", "--label", "b", "--json", piped=lists[0])
    assert [each["path"] for each in labelled] == files[1:]


def test_like_takes_a_path_or_the_picture_itself(run, files):
    with open(files[1], "rb") as picture:
        for piped in (f"{files[1]}\n".encode(), picture.read()):
            assert run("search", "--like", "-", "--json", piped=piped)[0]["path"] == files[1]


def test_a_piped_picture_is_labelled_as_a_dash_and_a_video_is_refused(run, files):
    with open(files[1], "rb") as picture:
        labels = ["--label", "a", "--label", "b"]
        assert run("classify", "-", *labels, "--json", piped=picture.read())[0]["path"] == "-"
    video = b"\0\0\0\x18ftypisom\0\0\2\0"
    assert "neither a list" in run("search", "--like", "-", piped=video, code=1)


def test_a_search_by_an_album_alone_gives_all_of_it(run, library, files, monkeypatch):
    monkeypatch.setattr("picsift.search.service.DEFAULT_LIMIT", 2)
    library.create_album("All", files)
    assert sorted(run("search", "--album", "All", "--paths", "--json")) == files


def test_an_empty_pipe_does_not_stand_for_the_whole_library(run, files, tmp_path):
    for command in (["copy", tmp_path / "out"], ["classify", "--label", "a", "--multi"]):
        assert "names no photos" in run(*command, "-", piped=b"\n", code=1)
    assert not (tmp_path / "out").exists()


def test_tab_completes_commands_and_options_and_else_file_names(capsys, monkeypatch):
    main(["completion", "zsh"])
    assert "_PICSIFT_COMPLETE=zsh_complete" in capsys.readouterr().out
    monkeypatch.setenv("_PICSIFT_COMPLETE", "bash_complete")
    for typed, offered in (
        ("picsift sea", "plain,search"),
        ("picsift search --pat", "plain,--paths"),
        ("picsift albums cr", "plain,create"),
        ("picsift index Pic", "file,Pic"),
    ):
        monkeypatch.setenv("COMP_WORDS", typed)
        monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
        with pytest.raises(SystemExit):
            main([])
        assert capsys.readouterr().out.split() == [offered]
