"""The vectors outside picsift: in Parquet, in the user's Qdrant, and as a query."""

import os
import sys
from contextlib import closing

import numpy as np
import pyarrow.parquet
import pytest
import torch
from PIL import Image
from qdrant_client import QdrantClient, models

from picsift.errors import InputError
from tests.commands import runner
from tests.pictures import write_photo, write_photos
from tests.qdrant_stand_in import qdrant_stand_in


@pytest.fixture
def files(library, folder):
    written = write_photos(folder, 3)
    rows = "image,caption,label,ID,vector\np0.jpg,A red mug,mug,007,x\np1.jpg,A hat,hat,8,y\n"
    (folder / "metadata.csv").write_text(rows)
    library.index(folder)
    return written


def test_parquet_keeps_a_tables_columns_beside_its_own(library, files, tmp_path):
    [path] = library.export_vectors(tmp_path / "all.parquet")
    first, _, last = pyarrow.parquet.read_table(path).to_pylist()
    own = {"caption": "A red mug", "label": "mug", "table_ID": "007", "table_vector": "x"}
    assert first.items() >= own.items() and last["caption"] is None
    assert first["vector"] == library.vectors([first["id"]])[0].tolist()

    library.save_labels("set", ["cat", "dog"])
    [path] = library.export("set", "parquet", tmp_path / "set.parquet")
    first = pyarrow.parquet.read_table(path).to_pylist()[0]
    assert first["label"] in ("cat", "dog") and first["table_label"] == "mug"


def test_the_users_collection_answers_a_query_as_the_library_does(
    library, files, tiny_model, capsys
):
    run = runner(library.folder, capsys)
    with qdrant_stand_in() as qdrant:
        for _ in range(2):
            said = run("vectors", qdrant.url, "--collection", "c", "--model", tiny_model, "--json")
        assert said["points"] == qdrant.store.count("c").count == 3
        [query] = library.embed("a cat")
        with closing(QdrantClient(qdrant.url, check_compatibility=False)) as client:
            points, hits = client.query_points("c", query).points, library.search(like=query)
    assert [each.payload["path"] for each in points] == [str(hit.path) for hit in hits]
    assert [each.score for each in points] == pytest.approx([hit.score for hit in hits], abs=2e-3)
    assert {each.payload.get("caption") for each in points} == {"A red mug", "A hat", None}


def test_a_collection_keeps_its_own_points_and_takes_only_its_own_model(library, files):
    width = library.embedder().info.dim
    with qdrant_stand_in() as qdrant:
        for name, size, metadata in (
            ("own", width, None),
            ("wider", width + 1, None),
            ("other", width, {"fingerprint": "another"}),
        ):
            shape = models.VectorParams(size=size, distance="Cosine")
            qdrant.store.create_collection(name, shape, metadata=metadata)
        qdrant.store.upsert("own", [models.PointStruct(id=1, vector=[1.0] * width)])
        assert library.export_to_qdrant(qdrant.url, "own") == 3
        assert qdrant.store.count("own").count == 4
        refused = {"wider": "unnamed vector", "other": "another", "a/b": "name", "..": "name"}
        for name, message in refused.items():
            with pytest.raises(InputError, match=message):
                library.export_to_qdrant(qdrant.url, name)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' file names are Unicode")
def test_names_that_are_not_utf8_are_points_of_their_own(library, folder):
    for number, name in enumerate((b"caf\xe8.jpg", b"caf\xe9.jpg")):
        write_photo(folder / os.fsdecode(name), number)
    library.index(folder)
    with qdrant_stand_in() as qdrant:
        assert library.export_to_qdrant(qdrant.url, "c") == qdrant.store.count("c").count == 2


def test_embed_takes_the_photos_that_a_search_takes(library, files):
    [hit] = library.search(like=files[1], limit=1)
    ids = np.array([hit.photo.id])
    with Image.open(files[1]) as image:
        vectors = library.embed(photos=[hit, ids[0], image])
    assert vectors @ library.vectors(ids)[0] == pytest.approx([1, 1, 1], abs=1e-2)


def test_a_search_takes_a_raw_vector_in_any_usual_form(library, files):
    [vector] = library.embed(photos=files[1])
    tensor = torch.tensor(vector[None], dtype=torch.bfloat16, requires_grad=True)
    for form in (vector, 5 * vector.astype(float), vector.tolist(), vector[None], [vector], tensor):
        best = library.search(like=form)[0]
        assert (best.path, best.score) == (files[1], pytest.approx(1, abs=2e-3))
    assert library.search(vector)[0].path == files[1]
    for wrong, message in ((vector[1:], "numbers, not"), (vector * np.nan, "finite")):
        with pytest.raises(InputError, match=message):
            library.search(like=wrong)
