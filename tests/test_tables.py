import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from picsift.errors import InputError
from picsift.tables import Columns, captions_in, captions_of, entries_of, read_table

CLEAN = {"a.jpg": ["A dog, running"], "sub/café.jpg": ["007"]}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shop/sub").mkdir(parents=True)
    for name in CLEAN:
        (tmp_path / "shop" / name).touch()
    return tmp_path / "shop"


def read(folder, text, name="metadata.csv"):
    (folder / name).write_bytes(text.encode())
    return captions_in(folder)


def under(folder, captions):
    return {str(folder / name): texts for name, texts in captions.items()}


@pytest.mark.parametrize(
    "text",
    [
        'file_name,caption\na.jpg,"A dog, running"\nsub/café.jpg,007\n',
        "\ufeffFile Name;CAPTION;;\r\na.jpg;A dog, running;;\r\n;;;\r\nsub\\café.jpg;007;;\r\n",
        "sep=;\nSpring catalogue, 2024\n\nimage;text\n\na.jpg;A dog, running\nsub/café.jpg;007",
        "Title\tPhoto\rA dog,  running \t./A.JPG\r007\tSUB/cafe\u0301.jpg\r",
        "file, caption\na.jpg, A dog, running\nfile, caption\nsub/café.jpg, 007\n",
        'id,title\na,"A dog,\nrunning"\nsub/café,007\n',
        'path,caption\nC:\\Me\\shop\\a.jpg,"A dog, running"\n/old/shop/sub/café.jpg,007\n',
        'path,caption\nshop/a.jpg,"A dog, running"\nshop/sub/café.jpg,007\n',
    ],
)
def test_tables_as_people_save_them_read_like_a_clean_one(folder, text):
    assert read(folder, text, "Metadata.CSV") == under(folder, CLEAN)


def test_several_captions_come_from_rows_columns_and_lists(folder):
    expected = under(folder, {"a.jpg": ["NA", "1.50", "null"]})
    table = "file,caption_1,caption_2\na.jpg,NA,1.50\na.jpg,null,NA\n"
    assert read(folder, table) == expected
    (folder / "metadata.csv").unlink()
    lines = '{"file": "a.jpg", "text": ["NA", 1.50, null]}\n\n{"file": "a.jpg", "text": "null"}'
    assert read(folder, lines, "metadata.jsonl") == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("metadata.csv", "", "is empty"),
        ("metadata.csv", "Shop\nfile_name,price\na.jpg,3", "no caption column.*'price'"),
        ("metadata.csv", "a.jpg,a dog", "no photo column"),
        ("metadata.csv", "file,caption,split\na.jpg,big, red,train", "line 2 has 4 values"),
        ("metadata.csv", 'file,caption\n\na.jpg,"big\nb.jpg,small', "line 3.*quotation mark"),
        ("metadata.jsonl", '{"file": "a.jpg", "text": "x"}\n{"file": }', "line 2 is not JSON"),
        ("metadata.jsonl", "3", "line 1 is not like"),
    ],
)
def test_an_unusable_table_names_the_cause(folder, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(folder, text, name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_with_the_fix(folder, encoding):
    (folder / "metadata.csv").write_text("file,caption\na.jpg,crème", encoding=encoding)
    with pytest.raises(InputError, match="CSV UTF-8"):
        captions_in(folder)


def test_no_table_gives_no_captions_and_two_are_ambiguous(folder):
    assert captions_in(folder) == {}
    (folder / "metadata.tsv").touch()
    with pytest.raises(InputError, match=r"metadata\.csv and metadata\.tsv"):
        read(folder, "file,caption\na.jpg,x")


def test_a_missing_photos_caption_never_goes_to_a_namesake(folder):
    table = "file,caption\na.jpg,kept\ncafé.jpg,gone\nother/a.jpg,gone"
    assert read(folder, table) == under(folder, {"a.jpg": ["kept"]})


def test_bare_names_are_found_in_a_subfolder_unless_two_hold_them(folder):
    assert read(folder, "file,caption\ncafé.jpg,x") == under(folder, {"sub/café.jpg": ["x"]})
    (folder / "other").mkdir()
    (folder / "other/café.jpg").touch()
    [entry] = entries_of(read_table(folder / "metadata.csv"))
    assert entry.path is None
    assert entry.problem.startswith("could be")


def test_columns_can_be_named(folder):
    (folder / "t.csv").write_text("Bild,caption,Titel\na.jpg,no,ja")
    [entry] = entries_of(read_table(folder / "t.csv", Columns(photo="bild", caption="Titel")))
    assert (entry.path, entry.captions) == (folder / "a.jpg", ("ja",))
    with pytest.raises(InputError, match="no column 'Teil'"):
        read_table(folder / "t.csv", Columns(photo="bild", split="Teil"))


def test_coco_photos_are_found_beside_the_annotations(folder):
    (folder / "annotations").mkdir()
    document = {
        "images": [{"id": 1, "file_name": "café.jpg"}],
        "annotations": [{"id": 9, "image_id": i, "caption": "a cup"} for i in (1, 2)],
    }
    (folder / "annotations/captions.json").write_text(json.dumps(document))
    entries = entries_of(read_table(folder / "annotations/captions.json"))
    assert [entry.path for entry in entries] == [folder / "sub/café.jpg", None]
    assert entries[0].captions == ("a cup",)


@settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(caption=st.text(',;"\t\n\\ aé0', max_size=12), delimiter=st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_comes_back(folder, caption, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["caption", "file"], [caption, "a.jpg"]])
    found = read(folder, text.getvalue())
    assert found.get(str(folder / "a.jpg"), []) == list(captions_of(caption))
