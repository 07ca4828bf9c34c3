from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageOps

from picsift.catalogue import Catalogue
from picsift.errors import InputError
from picsift.extractors.faces.portraits import portrait
from picsift.library import Filter, Month
from picsift.timeline import bursts
from picsift.timeline.edits import original_stem
from tests.commands import runner
from tests.pictures import picture, write_photo
from tests.timeline.shots import blurred, names, real, save, shaken, write_burst


def index(library, folder):
    library.index(folder, quick=True)


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee", "rocket"])
def test_a_burst_is_one_stack_with_its_sharp_frame_on_top(library, folder, name):
    write_burst(folder, name, "2024:06:01 12:00")
    index(library, folder)
    [stack] = names(library.timeline())
    assert len(stack) == 3
    assert stack[0] == f"{name} sharp"


def test_only_like_photos_that_were_taken_moments_apart_are_a_burst(library, folder):
    cat = real("chelsea")
    save(cat, folder / "cat.jpg", "2024:06:01 12:00:00")
    save(real("rocket"), folder / "rocket.jpg", "2024:06:01 12:00:01")
    save(blurred(cat), folder / "cat again.jpg", "2024:06:01 12:00:02")
    save(cat, folder / "cat later.jpg", "2024:06:01 12:01:00")
    for n, image in enumerate([cat, blurred(cat)]):
        save(image, folder / f"Screenshot_{n}.jpg", f"2023:01:01 10:00:0{n}")
        save(image, folder / f"day only {n}.jpg", "2022:01:01 00:00:00")
    index(library, folder)
    stacks = names(library.timeline())
    assert stacks[:3] == [["cat later"], ["cat", "cat again"], ["rocket"]]
    assert [len(stack) for stack in stacks[3:]] == [1] * 4


def test_a_sharp_face_outweighs_a_sharp_background(library, folder):
    sharp, face = real("astronaut"), (0.34, 0.13, 0.53, 0.35)
    edges = [round(edge) for edge in np.multiply(face, sharp.size * 2)]
    frames = {"sharp face": (blurred(sharp), sharp), "moved face": (sharp.copy(), shaken(sharp))}
    for second, (name, (frame, of_face)) in enumerate(frames.items()):
        frame.paste(of_face.crop(edges), edges[:2])
        save(frame, folder / f"{name}.jpg", f"2024:06:01 12:00:0{second}")
    index(library, folder)
    assert names(library.timeline()) == [["moved face", "sharp face"]]

    # The tests' face detector finds only drawn faces, so this stores what a real one would find.
    with closing(Catalogue(library.folder / "catalogue.sqlite")) as own, own.writing() as db:
        for photo in library.photos():
            query = "INSERT INTO faces (id, photo_id, x0, y0, x1, y1, clear, quality) VALUES"
            db.execute(f"{query} (?1, ?1, ?2, ?3, ?4, ?5, 1, 1)", [photo.id, *face])
            webp = portrait(library.picture(photo.id), face)
            db.execute("INSERT INTO portraits VALUES (?, ?)", [photo.id, webp])
    assert names(library.timeline()) == [["sharp face", "moved face"]]


@pytest.mark.parametrize(
    ("edit", "original"),
    [
        ("IMG_1-edited.jpg", "IMG_1"),
        ("IMG_1-bearbeitet(2).jpg", "IMG_1(2)"),
        ("IMG_E1234.HEIC", "IMG_1234"),
        ("DSC_0042-Edit-2.tif", "DSC_0042"),
        ("PXL_20240101_120000~2.jpg", "PXL_20240101_120000"),
        ("my cat (edited).png", "my cat"),
        ("edited.jpg", None),
        ("credit.jpg", None),
        ("IMG_1-2.jpg", None),
    ],
)
def test_an_edit_names_its_original(edit, original):
    assert original_stem(str(Path("photos", edit))) == original


def test_an_edit_is_on_top_at_its_originals_date_whatever_its_own(library, folder):
    save(real("coffee"), folder / "IMG_1.jpg", "2020:03:01 12:00:00")
    save(blurred(ImageOps.grayscale(real("coffee"))), folder / "IMG_1-edited.jpg")
    save(real("rocket"), folder / "IMG_2.jpg", "2021:03:01 12:00:00")
    save(real("rocket").rotate(90), folder / "IMG_E2.jpg", "2024:01:01 12:00:00")
    save(real("chelsea"), folder / "IMG_10-edited.jpg", "2019:01:01 12:00:00")
    index(library, folder)
    stacks = library.timeline()
    assert names(stacks) == [["IMG_E2", "IMG_2"], ["IMG_1-edited", "IMG_1"], ["IMG_10-edited"]]
    assert [stack.taken_at.year for stack in stacks] == [2021, 2020, 2019]
    assert names(library.timeline(where=Filter(since="2024"))) == [["IMG_E2"]]

    step = library.correct(folder / "IMG_E2.jpg", date="1999")
    assert names(library.timeline(start="1999")) == [["IMG_E2"]]
    library.undo(step)
    step = library.correct(stacks[0].photos, shift="-20 years")
    assert names(library.timeline(start="2005")) == [["IMG_E2", "IMG_2"]]
    library.undo(step)

    library.hide([folder / "IMG_1.jpg", folder / "IMG_E2.jpg"])
    assert names(library.timeline()) == [["IMG_2"], ["IMG_10-edited"], ["IMG_1-edited"]]


def test_the_users_choice_outlasts_new_frames_and_can_be_undone(library, folder):
    write_burst(folder, "coffee", "2024:06:01 12:00")
    index(library, folder)
    library.put_on_top(folder / "coffee blurred.jpg")
    library.put_on_top(folder / "coffee shaken.jpg")
    save(real("coffee"), folder / "coffee sharp-edited.jpg", "2024:06:01 12:00:03")
    index(library, folder)
    tops = []
    for _ in range(2):
        tops.append(library.timeline()[0].top.path.stem)
        library.undo()
    assert tops == ["coffee shaken", "coffee blurred"]
    assert library.timeline()[0].top.path.stem == "coffee sharp-edited"
    with pytest.raises(InputError, match="no photo number"):
        library.put_on_top(999)


def test_pages_and_months_show_every_photo_exactly_once(library, folder):
    for n in range(70):
        write_photo(folder / f"p{n}.jpg", n, taken=f"2020:{1 + n % 3:02}:{1 + n // 3:02} 12:00:00")
    save(picture(200), folder / "p0-edited.jpg", "2020:03:30 12:00:00")
    save(picture(201), folder / "p68-edited.jpg")
    write_photo(folder / "undated.jpg", 100)
    index(library, folder)
    whole = library.timeline(limit=None)
    assert sorted(p.id for stack in whole for p in stack.photos) == [*range(1, 74)]
    assert [s for at in range(0, 80, 9) for s in library.timeline(limit=9, offset=at)] == whole
    assert library.timeline(start="2020-02") == whole[23:]
    assert names(library.timeline(start="undated")) == [["undated"]]
    counts = {"2020-03": 24, "2020-02": 23, "2020-01": 24, "undated": 2}
    assert library.months() == [Month(*each) for each in counts.items()]
    library.hide([folder / "p1.jpg"])
    assert library.months()[1] == Month("2020-02", 22)
    assert library.months(where=Filter(until="2020-01")) == [Month("2020-01", 24)]
    with pytest.raises(InputError, match="not a date"):
        library.timeline(start="soon")


def test_a_page_compares_only_the_photos_near_it(library, folder, monkeypatch):
    for n in range(4):
        write_burst(folder, ["coffee", "rocket", "chelsea", "china"][n], f"202{n}:06:01 12:00")
    index(library, folder)
    compared, alike = [], bursts._alike
    monkeypatch.setattr("picsift.timeline.stacks._BLOCK", 1)
    monkeypatch.setattr(bursts, "_alike", lambda *a: compared.extend(a[1]) or alike(*a))
    write_photo(folder / "new.jpg", 1, taken="2021:01:01 12:00:00")
    index(library, folder)
    assert not compared
    [stack] = library.timeline(start="2021", limit=1)
    assert sorted(compared) == sorted(photo.id for photo in stack.photos)


def test_the_commands_list_and_choose(library, folder, capsys):
    write_burst(folder, "coffee", "2024:06:01 12:00")
    write_photo(folder / "old.jpg", 1, taken="2020:01:01 12:00:00")
    index(library, folder)
    run = runner(library.folder, capsys)
    assert [len(each["photos"]) for each in run("timeline", "--json")] == [3, 1]
    assert "coffee" not in run("timeline", "--start", "2023")
    assert run("timeline", "--months", "--json")[0] == {"month": "2024-06", "count": 3}
    run("stacks", "--top", folder / "coffee shaken.jpg")
    [stack] = run("stacks", "--json")
    assert stack["photos"][0]["path"] == str(folder / "coffee shaken.jpg")
    assert "2024-06-01 12:00:02" in run("stacks")
    assert "is not a photo in the library" in run("stacks", "--top", folder / "no.jpg", code=1)
