import csv
import io
import json
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from picsift.errors import InputError
from picsift.tables import (
    Columns,
    LocatedTable,
    TableReading,
    captions_of,
    cells_of,
    entries_of,
    read_list,
    read_table,
    table_in,
)

CLEAN = {"a.jpg": ["A dog, running"], "sub/café.jpg": ["007"]}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "shop/sub").mkdir(parents=True)
    for name in CLEAN:
        (tmp_path / "shop" / name).touch()
    return tmp_path / "shop"


def captions_in(folder):
    path = table_in(folder)
    details = LocatedTable.at(path, TableReading()).details() if path else {}
    return {file: each.captions for file, each in details.items()}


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
        ("metadata.csv", "file,caption\na.jpg,a mug\nb.jpg,red,9.99", "line 3 has 3 values"),
        ("metadata.xlsx", "file,caption", "cannot be read as a workbook"),
        ("metadata.csv", "a.jpg,a dog", "no photo column"),
        ("metadata.csv", "file,caption,split\na.jpg,big, red,train", "line 2 has 4 values"),
        ("metadata.jsonl", '{"file": "a.jpg", "text": "x"}\n{"file": }', "line 2 is not JSON"),
        ("metadata.jsonl", "3", "line 1 is not like"),
    ],
)
def test_an_unusable_table_names_the_cause(folder, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(folder, text, name)


def rows(folder, text, **columns):
    (folder / "t.csv").write_text(text, "utf-8")
    entries = entries_of(read_table(folder / "t.csv", Columns(**columns)))
    return [(entry.path and entry.path.name, *entry.captions) for entry in entries]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, grid in sheets.items():
        sheet = book.create_sheet(name)
        for row in grid:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
@pytest.mark.parametrize(
    "caption",
    ["crème", "São João", "Größe 40 – “blau” €5", "£5 ½", "naïve art", "perché è così", "résumé ½"],
)
def test_excels_encodings_are_read(folder, encoding, caption):
    (folder / "metadata.csv").write_text(f"file,caption\r\na.jpg,{caption}", encoding=encoding)
    assert captions_in(folder) == under(folder, {"a.jpg": [caption]})


@pytest.mark.parametrize(
    ("encoding", "captions"),
    [
        ("cp1250", ["Żółta koszula męska", "Różowa sukienka z długim rękawem"]),
        ("cp1250", ["Červené šaty", "Pánská košile s dlouhým rukávem, světle modrá"]),
        ("cp1251", ["Красное платье", "Кружка"]),
        ("cp1253", ["Κόκκινο φόρεμα", "Ανδρικό πουκάμισο"]),
        ("cp1254", ["Kırmızı elbise", "Erkek gömleği, açık yeşil"]),
        ("cp932", ["夏の赤いドレス、半袖", "綿の青いシャツ、男性用の大きいサイズです"]),
        ("gbk", ["红色连衣裙", "男士蓝色衬衫"]),
        ("mac_roman", ["Robe d'été à fleurs", "Chemise légère, crème"]),
    ],
)
def test_excels_csv_is_read_from_any_country(folder, encoding, captions):
    text = "file;caption\r\n" + "".join(f"a.jpg;{caption}\r\n" for caption in captions)
    (folder / "metadata.csv").write_bytes(text.encode(encoding))
    assert captions_in(folder) == under(folder, {"a.jpg": captions})


def test_a_file_that_is_not_text_is_refused_with_the_fix(folder):
    (folder / "metadata.csv").write_bytes(bytes(range(256)) * 4)
    with pytest.raises(InputError, match="CSV UTF-8"):
        captions_in(folder)


def test_every_sheet_that_names_photos_is_read_with_its_cells_as_they_show(folder):
    path = workbook(
        folder / "stock.xlsx",
        notes=[["Read me"], ["Prices are net"]],
        spring=[
            ["Spring"],
            [],
            ["SKU", "Photo", "Title", "Since"],
            [1042, "a.jpg", "Mug", date(2024, 3, 1)],
        ],
        autumn=[["Title", "Photo", "Price"], ["Cup", "sub/café.jpg", 19.5]],
    )
    table = read_table(path)
    assert [(entry.path.name, *entry.captions) for entry in entries_of(table)] == [
        ("a.jpg", "Mug"),
        ("café.jpg", "Cup"),
    ]
    assert cells_of(table) == {
        "row 4 of sheet 'spring'": {
            "SKU": "1042",
            "Photo": "a.jpg",
            "Title": "Mug",
            "Since": "2024-03-01",
        },
        "row 2 of sheet 'autumn'": {"Photo": "sub/café.jpg", "Title": "Cup", "Price": "19.5"},
    }


def test_a_cell_that_is_merged_down_belongs_to_each_row(folder):
    book = openpyxl.Workbook()
    for row in [["Title", "Photo"], ["Mug", "a.jpg"], [None, "sub/café.jpg"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(folder / "metadata.xlsx")
    assert captions_in(folder) == under(folder, {name: ["Mug"] for name in CLEAN})


@pytest.mark.parametrize("name", ["stock.xls", "stock.ods"])
def test_older_and_open_workbooks_are_read(name):
    table = read_table(Path(__file__).with_name("workbooks") / name)
    assert list(cells_of(table).values()) == [
        {"SKU": "1042", "Photo": "a.jpg", "Title": "Crème mug", "Since": "2024-03-01"},
        {"SKU": "007", "Photo": "b.jpg", "Title": "Кружка"},
    ]


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize(
    "captions",
    [
        ['"Best dad" mug', "plain", '27" screen'],
        ['"Best dad mug', "plain", 'screen 27"'],
        ['"Best dad mug', "plain", "screen"],
    ],
)
def test_a_stray_quotation_mark_is_text(folder, delimiter, captions):
    text = "\n".join(
        f"{f}{delimiter}{c}" for f, c in [("file", "caption"), *(("a.jpg", c) for c in captions)]
    )
    assert rows(folder, text) == [("a.jpg", caption) for caption in captions]


def test_a_typed_caption_keeps_its_commas_and_the_row_is_named(folder):
    assert rows(folder, "file,caption\na.jpg,A dog, running") == [("a.jpg", "A dog, running")]
    assert "line 2" in read_table(folder / "t.csv").notes[0]


def test_a_row_without_a_caption_takes_its_description(folder):
    text = "file,caption,description,label\na.jpg,,a mug,x\na.jpg,{},long,x\na.jpg,,,x"
    assert rows(folder, text.format("")) == [("a.jpg", "a mug"), ("a.jpg", "long"), ("a.jpg",)]
    assert rows(folder, text.format("cup")) == [("a.jpg", "a mug"), ("a.jpg", "cup"), ("a.jpg",)]


def test_photos_are_known_by_their_cells_under_any_heading(folder):
    text = "Sortiment\nID;Bild 1;Bild 2;Preis\n7;a.jpg;sub/café.jpg;3"
    assert rows(folder, text, needs_caption=False) == [("a.jpg",), ("café.jpg",)]
    with pytest.raises(InputError, match=r"no caption column.*'Preis'"):
        rows(folder, text)


def test_a_shops_web_addresses_are_matched_to_files_by_name(folder):
    cdn = "https://cdn.example.com/s/files/1"
    shopify = (
        "Handle,Title,Variant SKU,Image Src\n"
        f"mug,Mug,M-1,{cdn}/a_0f8fad5b-d9cb-469f-a165-70867728950e.jpg?v=17\n"
        f"mug,,,{cdn}/caf%C3%A9.webp\nmug,,M-2,\ncup,Cup,C-1,{cdn}/gone.jpg\n"
    )
    expected = [("a.jpg", "Mug"), ("café.jpg", "Mug"), ("a.jpg", "Mug"), (None, "Cup")]
    assert rows(folder, shopify) == expected
    assert rows(folder, f'ID,Name,Images\n3,Mug,"{cdn}/a.jpg, {cdn}/café.jpg"') == expected[:2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("l.txt", "cat\ndog, wild\nlabel\n"),
        ("l.txt", 'cat,,\n"dog, wild",,\nlabel,,\n,,\n'),
        ("l.csv", 'Label\ncat\n"dog, wild"\nlabel\n'),
        ("l.csv", "Our classes;;\n;;\nid;Class name;\n1;cat;\n2;dog, wild;\n3;label;\n"),
        ("l.csv", '# Exported: 2024\n# By: shop\nclass\ncat\n"dog, wild"\nlabel\n'),
        ("l.csv", ";cat\n;dog, wild\n;label"),
        ("l.tsv", "0\tcat\n1\tdog, wild\n2\tlabel\n"),
    ],
)
def test_label_lists_as_spreadsheets_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(filter(None, read_list(tmp_path / name))) == ["cat", "dog, wild", "label"]


def test_a_list_takes_prompts_only_under_a_heading(tmp_path):
    grid = [["label", "prompt"], ["pet", "a cat"]]
    assert read_list(workbook(tmp_path / "l.xlsx", labels=grid)) == ["pet | a cat"]
    with pytest.raises(InputError, match="row 1 of sheet 'labels' has 2 values"):
        read_list(workbook(tmp_path / "l.xlsx", labels=[["pet", "a cat"], ["car", "a van"]]))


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


def test_a_folder_of_some_copies_does_not_make_names_ambiguous(folder):
    for name in ("sub/b.jpg", "chosen/b.jpg"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    table = "file,caption\ncafé.jpg,x\nb.jpg,y"
    assert read(folder, table) == under(folder, {"sub/café.jpg": ["x"], "sub/b.jpg": ["y"]})
    assert read(folder, f"{table}\nb.jpg,z") == under(folder, {"sub/café.jpg": ["x"]})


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
