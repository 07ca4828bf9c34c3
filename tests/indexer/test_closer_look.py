"""The closer look reads crops of the photos that can gain, and only when it is asked for."""

import pickle

import pytest
from PIL import Image

from picsift.adding.closer_look import closer_look
from picsift.catalogue.indexing import due
from picsift.errors import Cancelled, InputError
from picsift.extractors.scene import CROPS, MOST_REGIONS, Scene
from picsift.indexer.passes import Pass
from picsift.indexer.qdrant.embedded import EmbeddedIndex
from picsift.progress import silent
from tests.commands import runner
from tests.pictures import picture, write_photo

LARGE = 160, 120  # the tiny model reads 32 pixels a side


@pytest.fixture(autouse=True)
def without_text(library):
    library.turn("text", False)


def catalogue(library):
    return library._services.storage.catalogue


def boxes(library):
    """The bytes of each photo's stored boxes, eight for a region."""
    with catalogue(library).reading() as db:
        stored = dict(db.execute("SELECT photo_id, boxes FROM parts"))
    return {photo.path.stem: stored[photo.id] for photo in library.photos()}


def counts(library):
    return {name: len(each) // 8 for name, each in boxes(library).items()}


def test_only_a_thorough_run_takes_it_and_only_once(library, folder, embedded):
    write_photo(folder / "room.jpg", 0, size=LARGE)
    library.index(folder)
    library.catch_up()
    [photo] = library.photos()
    whole, [before] = library.vectors([photo.id]), library.search("cat")
    assert (len(embedded), counts(library)) == (1, {"room": 16})

    library.index(thorough=True)
    library.index(thorough=True)
    library.index()
    assert (len(embedded), counts(library)) == (1 + len(CROPS), {"room": MOST_REGIONS})
    assert (library.vectors([photo.id]) == whole).all()
    assert library.search("cat")[0].score != before.score


def test_the_command_line_takes_it_when_thorough(library, folder, tiny_model, capsys):
    write_photo(folder / "room.jpg", 0, size=LARGE)
    runner(library.folder, capsys)("index", folder, "--thorough", "--model", tiny_model)
    assert counts(library) == {"room": MOST_REGIONS}


def test_pictures_that_cannot_gain_are_not_read_again(library, folder, embedded):
    write_photo(folder / "room.jpg", 0, size=LARGE)
    write_photo(folder / "icon.jpg", 1, size=(48, 48))
    write_photo(folder / "panorama.jpg", 2, size=(400, 100))
    for name, background in (("product", "white"), ("bird in the sky", "steelblue")):
        image = Image.new("RGB", LARGE, background)
        image.paste(picture(3, (60, 100)), (50, 20))
        image.save(folder / f"{name}.jpg")
    library.index(folder)
    before, read = boxes(library), len(embedded)
    library.index(thorough=True)
    changed = {name for name, each in boxes(library).items() if each != before[name]}
    assert (changed, len(embedded) - read) == ({"room", "bird in the sky"}, 2 * len(CROPS))


def test_an_edited_photo_gets_it_again(library, folder):
    path = write_photo(folder / "room.jpg", 0, size=LARGE)
    library.index(folder, thorough=True)
    write_photo(path, 0, size=LARGE, description="Tagged elsewhere")
    library.index()
    assert counts(library) == {"room": 16}
    library.index(thorough=True)
    assert counts(library) == {"room": MOST_REGIONS}


def test_it_waits_for_a_normal_look_that_would_replace_it(library, folder, monkeypatch):
    """As when another process has just given a photo its first look."""
    write_photo(folder / "room.jpg", 0, size=LARGE)
    library.index(folder)
    with catalogue(library).writing() as db:
        due.queue(db, [library.photos()[0].id], [Scene(library.embedder()).name])
    with monkeypatch.context() as patch:
        patch.setattr(library._services.passes, "first", lambda embedder: Pass("Nothing", ()))
        library.catch_up(thorough=True)
    library.catch_up(thorough=True)
    assert counts(library) == {"room": MOST_REGIONS}


def test_the_search_index_keeps_up_with_a_run_that_is_stopped(library, folder, monkeypatch):
    for seed in range(3):
        write_photo(folder / f"{seed}.jpg", seed, size=LARGE)
    library.index(folder)
    monkeypatch.setattr("picsift.indexer.passes.COMMIT_FILES", 1)
    monkeypatch.setattr("picsift.indexer.passes.FOLLOW_UP_SECONDS", -1)

    def stop(progress):
        if progress.done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        library.catch_up(thorough=True, progress=stop)
    assert sorted(counts(library).values()) == [16, MOST_REGIONS, MOST_REGIONS]
    written, write = [], EmbeddedIndex.write
    monkeypatch.setattr(
        EmbeddedIndex, "write", lambda *given: written.append(given) or write(*given)
    )
    assert (len(library.search("cat")), written) == (3, [])


def test_it_can_be_turned_off_and_is_never_quick(library, folder):
    write_photo(folder / "room.jpg", 0, size=LARGE)
    with pytest.raises(InputError, match="not both"):
        library.index(folder, quick=True, thorough=True)
    library.turn("closer", False)
    library.index(folder, thorough=True)
    assert counts(library) == {"room": 16}


def test_another_computer_is_sent_the_same_level(library):
    scene = closer_look(catalogue(library), library.embedder()).extractor
    scene.prepare(silent)
    sent = pickle.loads(pickle.dumps(scene))
    assert (sent.name, sent.needs) == (scene.name, scene.needs)
