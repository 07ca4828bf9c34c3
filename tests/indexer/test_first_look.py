"""A large import is searchable after a first look, and ends as if it had had none."""

import copy
import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from starlette.applications import Starlette
from starlette.testclient import TestClient

from picsift import Library
from picsift.api.app import routes
from picsift.errors import InputError
from picsift.indexer.first_look import MIN_IF_WAITING
from picsift.web.state.app_state import AppState
from picsift.web.state.feeds import Feed, tile
from tests.pictures import picture, write_photos
from tests.tiny_model import CONFIG, make_tiny_model


@pytest.fixture(scope="module")
def fine_model(tmp_path_factory):
    """With 14 patches a side, as the default model has."""
    config = copy.deepcopy(CONFIG)
    vision = config["model_cfg"]["vision_cfg"]
    vision["image_size"] = vision["timm_model_kwargs"]["img_size"] = 112
    return make_tiny_model(tmp_path_factory.mktemp("fine-model"), config=config)


@pytest.fixture
def pair(tmp_path, fine_model):
    with (
        Library(tmp_path / "quick", model=fine_model) as quick,
        Library(tmp_path / "direct", model=fine_model) as direct,
    ):
        quick.turn("text", False)
        direct.turn("text", False)
        yield quick, direct


def vectors(library):
    return library.vectors([photo.id for photo in library.photos()])


def seen(library):
    hits = library.search("a red circle", limit=20)
    return (
        vectors(library).tolist(),
        [(hit.path, hit.score, hit.box) for hit in hits],
        [library.thumbnail(photo.id) for photo in library.photos()],
        {photo.path: photo.labels for photo in library.labelled("pets")},
    )


@pytest.mark.slow
def test_a_finished_library_equals_one_that_had_no_first_look(pair, folder):
    quick, direct = pair
    write_photos(folder, MIN_IF_WAITING)
    assert quick.index(folder, quick=True).first_look == MIN_IF_WAITING
    assert direct.index(folder).first_look == 0
    for library in pair:
        library.save_labels("pets", ["cat", "dog", "bird"])
    assert len(quick.search("a red circle", limit=MIN_IF_WAITING)) == MIN_IF_WAITING
    assert not np.isclose(vectors(quick), vectors(direct), atol=1e-3).all(axis=1).any()
    with pytest.raises(InputError, match="finish indexing"):
        quick.export_vectors(folder.parent / "vectors.parquet")
    first = quick.photos()[0]
    assert quick.verify(first.id, first.path).score == pytest.approx(1, abs=1e-4)
    assert quick.index(quick=True).unchanged == MIN_IF_WAITING

    quick.catch_up()
    assert seen(quick) == seen(direct)


def test_sharpness_is_measured_on_the_final_thumbnail(pair, folder, monkeypatch):
    monkeypatch.setattr("picsift.adding.library_indexer.MIN_IF_WAITING", 1)
    picture(0, (640, 427)).save(folder / "photo.jpg")  # a first look decodes it at half size
    quick, direct = pair
    assert quick.index(folder, quick=True).first_look == 1
    direct.index(folder, quick=True, first_look=False)

    def sharpness(library):
        with library._services.storage.catalogue.reading() as db:
            return db.execute("SELECT value FROM findings WHERE name = 'sharpness'").fetchall()

    assert sharpness(quick) != sharpness(direct)
    quick.catch_up()
    assert sharpness(quick) == sharpness(direct)


def test_a_small_import_is_read_properly_at_once(pair, folder):
    quick, direct = pair
    write_photos(folder, 5)
    assert quick.index(folder, quick=True).first_look == 0
    direct.index(folder)
    assert (vectors(quick) == vectors(direct)).all()


def test_a_heic_is_first_read_from_its_preview_which_no_browser_keeps(pair, folder):
    quick, _ = pair
    for seed in range(MIN_IF_WAITING // 4):
        heif = pillow_heif.from_pillow(picture(seed, (400, 300)))
        heif.info["thumbnails"] = [160]
        heif.save(folder / f"{seed}.heic", enc_params={"preset": "ultrafast"})
    quick.index(folder, quick=True)
    photo, app_state = quick.photos()[0], AppState(quick)
    address = f"/photos/{photo.id}/thumbnail?v={photo.digest[:12]}"
    feed = Feed([tile(photo)])
    with TestClient(Starlette(routes=routes(app_state))) as client:
        first, before = client.get(address), app_state.page_of(feed)["tiles"]
        quick.catch_up()
        last, after = client.get(address), app_state.page_of(feed)["tiles"]
    app_state.close()

    assert (photo.width, photo.height) == (400, 300)
    assert [Image.open(io.BytesIO(each.content)).height for each in (first, last)] == [120, 256]
    assert [each["version"] for each in before + after] == ["", photo.digest[:12]]
    assert first.headers["cache-control"] == "no-store"
    assert "immutable" in last.headers["cache-control"]
