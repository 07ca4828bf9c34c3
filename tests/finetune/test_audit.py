"""Through the library and the command. The model's weights are random, so labels are colours."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from picsift.cli import main
from picsift.errors import InputError
from picsift.finetune import Data
from picsift.finetune.auditing import annotations
from picsift.finetune.data.checking import open_splits
from picsift.progress import silent
from tests.finetune.shapes import write_table

COLOURS = {"red": (200, 30, 30), "blue": (30, 30, 200)}


def paint(path, colour, seed):
    """Blotches around one colour, so that no two are copies."""
    blotches = np.random.default_rng(seed).integers(-30, 30, (6, 8, 3)) + colour
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(blotches.astype(np.uint8)).resize((160, 120)).save(path)
    return path


def leak(original, path, turn):
    Image.open(original).resize((120, 90)).transpose(turn).save(path, quality=90)


@pytest.fixture
def sorted_photos(folder):
    for offset, (label, colour) in enumerate(COLOURS.items()):
        for n in range(20):
            split = "train" if n < 15 else "test"
            paint(folder / split / label / f"{n}.png", colour, 100 * offset + n)
    return folder


def relative(paths, folder):
    return [Path(path).relative_to(folder).as_posix() for path in paths]


def test_each_planted_mistake_is_listed_first(library, sorted_photos, tiny_model, capsys):
    folder = sorted_photos
    paint(folder / "train/red/wrong.png", COLOURS["blue"], 900)
    paint(folder / "train/blue/stranger.png", (40, 220, 40), 901)
    leak(folder / "train/red/0.png", folder / "test/red/turned.jpg", Image.Transpose.ROTATE_90)
    leak(folder / "train/red/1.png", folder / "train/red/no leak.jpg", Image.Transpose.ROTATE_180)
    main(
        [
            "audit",
            str(folder),
            "--json",
            "--library",
            str(library.folder),
            "--model",
            str(tiny_model),
        ]
    )
    found = json.loads(capsys.readouterr().out)
    wrong = found["mislabelled"][0]
    assert (Path(wrong["path"]).name, wrong["label"], wrong["suggested"]) == (
        "wrong.png",
        "red",
        "blue",
    )
    assert Path(found["outliers"][0]["path"]).name == "stranger.png"
    [copies] = found["leaks"]
    assert sorted(relative(copies["paths"], folder)) == ["test/red/turned.jpg", "train/red/0.png"]
    right = sum(each["photos"] * each["accuracy"] for each in found["labels"])
    assert found["accuracy"] == pytest.approx(right / 44)
    assert sum(each["photos"] for each in found["confusions"]) == 44 - round(right)
    assert library.status().photos == 0


def test_copies_cannot_vouch_for_a_wrong_label(library, sorted_photos):
    wrong = paint(sorted_photos / "train/red/wrong.png", COLOURS["blue"], 900)
    for turn in Image.Transpose:
        leak(wrong, wrong.with_name(f"wrong {turn}.jpg"), turn)
    listed = [Path(each.path).name for each in library.audit(sorted_photos).mislabelled]
    assert len(listed) == 8 and all(name.startswith("wrong") for name in listed)


def test_vectors_that_the_library_has_are_used(library, sorted_photos, tmp_path, request):
    library.index(sorted_photos, quick=True)
    embedded = request.getfixturevalue("embedded")
    copy = shutil.copytree(sorted_photos, tmp_path / "copy")
    paint(copy / "train/red/0.png", COLOURS["red"], np.random.SeedSequence())
    assert library.audit(copy).photos == 40 and len(embedded) == 1


def test_a_saved_set_is_checked_like_any_data(library, sorted_photos):
    wrong = paint(sorted_photos / "train/red/wrong.png", COLOURS["blue"], 900)
    library.enrol_folders(sorted_photos / "train")
    [found] = library.audit("labels:Groups").mislabelled
    assert (found.path, found.suggested) == (str(wrong), "blue")
    doubted = [(library.photo(i).path, label) for i, label in library.doubts("Groups").items()]
    assert doubted == [(wrong, "blue")]


def test_a_table_gives_its_captions_and_its_labels(library, sorted_photos):
    files = relative(sorted(sorted_photos.rglob("*.png")), sorted_photos)
    rows = [{"file": f, "title": f"<b>{f}", "kind": f"<i>{f.split('/')[1]}"} for f in files]
    write_table(sorted_photos, [*rows, {"file": "gone.png", "title": "gone", "kind": "<i>red"}])
    captions_alone = library.audit(sorted_photos)
    assert (captions_alone.accuracy, captions_alone.captions) == (None, 40)
    both = library.audit(Data(source=sorted_photos, caption_column="title", label_column="kind"))
    assert ({each.label for each in both.labels}, both.captions) == ({"<i>red", "<i>blue"}, 40)
    assert [row.path for row in both.skipped] == ["gone.png"] and both.leaks == ()
    assert "&lt;i&gt;red" in both.page and "<i>" not in both.page and "<b>train" not in both.page
    assert both.page.count(' src="') == both.page.count(' src="data:image/jpeg') > 0


@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("label", ["", "red"])
def test_a_handful_of_photos_can_be_audited(library, folder, count, label):
    for n in range(count):
        paint(folder / label / f"{n}.png", COLOURS["red"], n)
    found = library.audit(folder)
    assert (found.photos, found.mislabelled) == (count, ())


def test_the_page_is_private_and_replaces_only_its_own(library, sorted_photos, tmp_path):
    found = library.audit(sorted_photos)
    assert found.save(found.save(tmp_path / "audit.html")).stat().st_mode & 0o77 == 0
    with pytest.raises(InputError, match="already in use"):
        found.save(sorted_photos / "train/red/0.png")


def test_too_many_photos_are_refused_before_any_is_opened(library, sorted_photos, monkeypatch):
    monkeypatch.setattr(annotations, "MAX_PHOTOS", 39)
    monkeypatch.setattr(annotations, "usable_rows", None)
    with pytest.raises(InputError, match="at most 39"):
        library.audit(sorted_photos)


@pytest.mark.parametrize("kind", ["captions", "groups", "photos"])
def test_fine_tuning_keeps_copies_on_one_side_of_its_splits(folder, kind):
    for n in range(30):
        original = paint(folder / f"group {n % 2}" / f"{n}.png", COLOURS["red"], n)
        leak(original, original.with_suffix(".jpg"), Image.Transpose(n % 7))
        original.with_suffix(".txt").write_text(f"number {n}")
    with open_splits(folder, silent, kind) as (splits, _):
        sides = [[photo.path.stem for photo in pairs.photos] for pairs in splits.by_name.values()]
    assert sum(map(len, sides)) == 60 and sum(len(set(side)) for side in sides) == 30


def test_a_copy_of_a_test_photo_is_not_trained_on(sorted_photos):
    copy = sorted_photos / "train/red/flipped.jpg"
    leak(sorted_photos / "test/red/19.png", copy, Image.Transpose.FLIP_LEFT_RIGHT)
    with open_splits(sorted_photos, silent, "groups") as (_, check):
        assert [row.path for row in check.skipped] == [str(copy)]
