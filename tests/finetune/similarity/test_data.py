import shutil

import pytest

from picsift.errors import InputError
from picsift.finetune import Data, check_data
from picsift.finetune.data import kinds
from picsift.finetune.data.checking import open_splits
from picsift.progress import silent
from tests.finetune.shapes import write_table
from tests.pictures import write_photos


def write_groups(folder, sizes):
    for number, size in enumerate(sizes):
        write_photos(folder / f"g{number}", size, first=100 * number)
    return folder


def counts(check):
    return [(size.photos, size.captions) for size in check.splits.values()]


def test_the_data_says_what_it_can_teach_unless_an_objective_does(folder):
    photos = write_photos(folder, 14)
    assert check_data(folder).kind == "photos"
    rows = [{"file_name": photo.name, "Class": n % 2} for n, photo in enumerate(photos)]
    write_table(folder, rows)
    assert check_data(folder).kind == check_data(folder, objective="infonce").kind == "groups"
    write_table(folder, [row | {"caption": f"photo {n}"} for n, row in enumerate(rows)])
    assert check_data(folder).kind == "captions"
    assert counts(check_data(folder, objective="triplet")) == [(6, 2), (4, 2), (4, 2)]
    assert check_data(Data(source=folder, label_column="class")).kind == "groups"
    assert check_data(folder, objective="dino").kind == "photos"


def test_a_table_that_is_not_understood_is_never_taken_for_photos_alone(folder):
    write_table(folder, [{"file_name": p.name, "Titel": "x"} for p in write_photos(folder, 14)])
    with pytest.raises(InputError, match="no caption column"):
        check_data(folder)
    with pytest.raises(InputError, match="has no groups"):
        check_data(folder, objective="groups")
    with pytest.raises(InputError, match="no column 'dog'"):
        check_data(Data(source=folder, label_column="dog"))


def test_folders_are_groups_and_what_cannot_teach_is_listed(folder):
    write_groups(folder, [7, 6, 1])
    shutil.copy(folder / "g0" / "p0.jpg", folder / "g1")
    write_photos(folder, 1, first=999)
    check = check_data(folder)
    assert counts(check) == [(4, 2)] * 3
    assert sorted(row.reason for row in check.skipped) == [
        "in no group's folder",
        *["it is in more than one group"] * 2,
        "it is the only photo of its group",
    ]


def test_small_groups_are_held_out_whole_and_split_folders_are_honoured(folder):
    write_groups(folder / "train", [2, 3] * 4)
    write_photos(folder / "test" / "a", 2, first=5000)
    write_photos(folder / "test" / "b", 1, first=6000)
    write_photos(folder / "train" / "b", 1, first=7000)
    with open_splits(folder, silent, None) as (splits, _):
        assert sorted(splits.test.captions) == ["a", "b"]
        assert len(splits.val.captions) == 2
        assert not {*splits.val.captions} & {*splits.train.captions}


@pytest.mark.parametrize(
    ("sizes", "objective", "message"),
    [
        ([12], None, "Only one group, “g0”"),
        ([1] * 12, None, "No group has two different photos"),
        ([3, 3], None, "too few photos.*two groups of 6"),
        ([3, 3], "photos", "at least 12 different ones.*has 6"),
        ([], None, "has no photos"),
    ],
)
def test_too_little_data_says_what_is_needed(folder, sizes, objective, message):
    with pytest.raises(InputError, match=message):
        check_data(write_groups(folder, sizes), objective=objective)


def test_photos_alone_are_sampled_before_any_is_opened(folder, monkeypatch):
    monkeypatch.setattr(kinds, "MAX_PHOTOS_ALONE", 12)
    write_photos(folder, 20)
    check = check_data(folder)
    assert sum(photos for photos, _ in counts(check)) == 12
    assert "12 of the 20" in check.notes[0]
