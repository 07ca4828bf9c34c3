import io
import json
import shutil
import socket
import tarfile

import pytest
from PIL import Image

from picsift.errors import InputError
from picsift.finetune import Data, check_data
from picsift.finetune.data.checking import open_split, open_splits
from picsift.progress import silent
from tests.finetune.shapes import write_shapes, write_table


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "shop [1]"


@pytest.fixture
def rows(folder):
    rows = write_shapes(folder, 20)
    rows[0]["caption"], rows[1]["caption"] = "NA", "007"
    write_table(folder, rows)
    return rows


def contents(pairs):
    return {(pairs.photos[photo].digest, pairs.captions[text]) for photo, text in pairs.links}


def split_contents(data):
    with open_splits(data, silent) as (splits, _):
        return {name: contents(pairs) for name, pairs in splits.by_name.items()}


def as_sidecars(folder, rows):
    for row in rows:
        (folder / row["file_name"]).with_suffix(".TXT").write_text(row["caption"] + "\n\n")
    return folder


def as_coco(folder, rows):
    images = [{"id": i, "file_name": row["file_name"]} for i, row in enumerate(rows)]
    notes = [{"image_id": i, "caption": row["caption"]} for i, row in enumerate(rows)]
    (folder.parent / "c.json").write_text(json.dumps({"images": images, "annotations": notes}))
    return Data(source=folder.parent / "c.json", photos=folder)


def as_parquet(folder, rows):
    import datasets

    names = [row["caption"] for row in rows]
    features = {"image": datasets.Image(), "label": datasets.ClassLabel(names=names)}
    images = [{"bytes": (folder / row["file_name"]).read_bytes(), "path": None} for row in rows]
    columns = {"image": images, "label": list(range(len(rows)))}
    datasets.Dataset.from_dict(columns, datasets.Features(features)).to_parquet(
        folder / "a.parquet"
    )
    return folder / "a.parquet"


def as_parquet_of_paths(folder, rows):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), folder / "a.parquet")
    return folder


def as_webdataset(folder, rows):
    for shard in (0, 1):
        with tarfile.open(folder / f"{shard}.tar", "w") as archive:
            for row in rows[shard::2]:
                archive.add(folder / row["file_name"], row["file_name"])
                text = tarfile.TarInfo(row["file_name"].replace("png", "txt"))
                text.size = len(row["caption"])
                archive.addfile(text, io.BytesIO(row["caption"].encode()))
    return folder


def as_reversed_table(folder, rows):
    write_table(folder, rows[::-1])
    return (folder / "metadata.csv").rename(folder / "products.csv")


@pytest.mark.parametrize(
    "form",
    [as_sidecars, as_coco, as_parquet, as_parquet_of_paths, as_webdataset, as_reversed_table],
)
def test_every_form_gives_the_same_pairs_and_splits_offline(folder, rows, form, monkeypatch):
    expected = split_contents(folder)
    assert {"NA", "007"} <= {caption for part in expected.values() for _, caption in part}
    (folder / "metadata.csv").unlink()
    looked_up = []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *address, **_: looked_up.append(address) or []
    )
    assert split_contents(form(folder, rows)) == expected
    assert not looked_up


def test_a_hub_set_keeps_its_splits(folder, rows, monkeypatch):
    """`datasets` reads a local repository in the Hub's place."""
    import datasets

    repository = folder.parent / "repository"
    repository.mkdir()
    as_parquet(folder, rows[:15]).rename(repository / "train.parquet")
    as_parquet(folder, rows[15:]).rename(repository / "test.parquet")
    load = datasets.load_dataset
    monkeypatch.setattr(datasets, "load_dataset", lambda _, *a, **k: load(str(repository), *a, **k))
    sizes = check_data("hf:shop/photos", objective="sigmoid").splits
    assert [sizes[name].photos for name in ("train", "val", "test")] == [12, 3, 5]


@pytest.mark.parametrize("typed", ["Pictures/birthday", "shop/photos:large"])
def test_only_the_prefix_reaches_the_hub(typed, monkeypatch):
    monkeypatch.setattr("picsift.finetune.data.sources.hub_entries", lambda *_: pytest.fail())
    with pytest.raises(InputError, match=f"does not exist.*hf:{typed}"):
        check_data(typed)


def test_rows_left_out_are_listed_with_their_lines(folder, rows):
    rows[2]["caption"] = " "
    (folder / "3.png").unlink()
    (folder / "4.png").write_bytes(b"not a picture")
    write_table(folder, rows)
    check = check_data(folder)
    assert [row.where for row in check.skipped] == ["line 4", "line 5", "line 6"]
    assert [row.reason for row in check.skipped[:2]] == ["no caption", "no such file"]
    assert check.skipped[2].path == str(folder / "4.png")
    assert sum(size.photos for size in check.splits.values()) == 17


def test_a_photo_and_its_copies_stay_on_one_side(folder, rows):
    for row in rows[:]:
        Image.open(folder / row["file_name"]).save(folder / f"{row['file_name']}.bmp")
        rows.append({"file_name": f"{row['file_name']}.bmp", "caption": f"copy {len(rows)}"})
    write_table(folder, rows)
    sizes = check_data(folder).splits.values()
    assert sum(size.photos for size in sizes) == 20
    assert all(size.pairs == 2 * size.photos for size in sizes)


def test_a_given_split_is_honoured_but_for_photos_that_are_also_held_out(folder, rows):
    spellings = ["Train"] * 11 + [""] + ["validation", "Dev.", "ＶＡＬ"] + [" TEST"] * 5
    rows = [row | {"split": split} for row, split in zip(rows, spellings, strict=True)]
    shutil.copy(folder / "19.png", folder / "0.png")
    write_table(folder, rows)
    check = check_data(folder)
    assert [size.photos for size in check.splits.values()] == [11, 3, 5]
    assert [(row.where, row.reason) for row in check.skipped] == [
        ("line 2", "the same photo is in the test split")
    ]
    with open_split(folder, None, silent) as (pairs, _):
        assert contents(pairs) == split_contents(folder)["test"]


def test_folders_name_splits_only_by_their_whole_name(folder, rows):
    (folder / "metadata.csv").unlink()
    for name, part in {"test": rows[:4], "test_drive": rows[4:10], "train": rows[10:]}.items():
        (folder / name).mkdir()
        write_table(folder / name, part)
        for row in part:
            (folder / row["file_name"]).rename(folder / name / row["file_name"])
    assert [size.photos for size in check_data(folder).splits.values()] == [13, 3, 4]


def test_without_splits_all_is_scored_or_the_part_that_training_holds_out(folder, rows):
    with open_split(folder, None, silent) as (pairs, _):
        assert len(pairs) == 20
    with open_split(folder, "test", silent) as (pairs, _):
        assert contents(pairs) == split_contents(folder)["test"]
    with pytest.raises(InputError, match="no split 'tset'"), open_split(folder, "tset", silent):
        pass


def test_where_validation_serves_as_the_test_split_it_is_scored_as_one(folder, rows):
    marked = [row | {"split": "val" if at < 4 else "train"} for at, row in enumerate(rows)]
    write_table(folder, marked)
    with open_split(folder, "test", silent) as (pairs, _):
        assert {photo.path.name for photo in pairs.photos} == {r["file_name"] for r in rows[:4]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows[:5], "at least 12 .* has 5"),
        (lambda rows: [row | {"caption": "a shape"} for row in rows], "different captions"),
        (lambda rows: [row | {"file_name": "x.png"} for row in rows], "'x.png': no such file"),
        (lambda rows: [row | {"split": "tarin"} for row in rows], r"'tarin' \(line 2\)"),
    ],
)
def test_data_that_cannot_teach_says_why(folder, rows, change, cause):
    write_table(folder, change(rows))
    with pytest.raises(InputError, match=cause):
        check_data(folder)


def test_other_things_than_data_say_what_is_wrong(folder, rows, monkeypatch):
    monkeypatch.chdir(folder.parent)
    (folder.parent / "photos").mkdir()
    (folder.parent / "broken.parquet").write_text("no")
    causes = {
        "photos": "has no photos",
        "photos/typo": "does not exist",
        folder / "0.png": "is not a table",
        "broken.parquet": "cannot be read",
    }
    for source, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            check_data(source)


@pytest.mark.parametrize(
    ("column", "value", "options", "labels"),
    [
        ("Category", lambda i: ("Shirts", "shirts ", "Shoes", "")[i % 4], {}, 2),
        ("kind", lambda i: "ab"[i % 2], {"caption_column": "caption", "label_column": "kind"}, 2),
        ("label", lambda i: i % 2, {}, 0),
        ("label", lambda i: f"item {i}", {}, 0),
        ("label", lambda i: "ab"[i % 2], {"caption_column": "label"}, 0),
    ],
)
def test_labels_beside_captions_are_words_that_photos_share(folder, column, value, options, labels):
    write_table(
        folder, [row | {column: value(i)} for i, row in enumerate(write_shapes(folder, 40))]
    )
    check = check_data(Data(source=folder, **options))
    assert (check.kind, check.labels, check.skipped) == ("captions", labels, ())


def test_a_label_is_spelled_as_most_of_its_rows_spell_it(folder):
    labels = ["shirts", "ＳＨＯＥＳ", *["Shirts", "Shoes"] * 9]
    rows = zip(write_shapes(folder, 20), labels, strict=True)
    write_table(folder, [row | {"label": label} for row, label in rows])
    with open_splits(folder, silent) as (splits, _):
        assert splits.labels == ["Shirts", "Shoes"]
