import pytest

from picsift import Library
from picsift.errors import InputError, ModelError
from tests.pictures import write_photos


def scores(library):
    return {hit.path: hit.score for hit in library.search("cat")}


def test_models_never_share_vectors_and_switching_back_is_free(
    library, folder, tiny_model, other_model
):
    write_photos(folder, 3)
    library.index(folder)
    first = scores(library)
    visitor = Library(library.folder, model=other_model)
    with visitor, pytest.raises(InputError, match="No photo has been embedded"):
        visitor.search("cat")

    assert library.use_model(other_model).added == 3
    with Library(library.folder) as reopened:
        assert scores(reopened) == scores(library) != first
        assert reopened.use_model(tiny_model).added == 0
    assert scores(library) == first
    assert [(m.name, m.current, m.photos) for m in library.models()] == [
        (str(tiny_model), True, 3),
        (str(other_model), False, 3),
    ]


def test_a_failed_switch_changes_nothing(library, folder, tiny_model):
    write_photos(folder, 1)
    library.index(folder)
    with pytest.raises(ModelError):
        library.use_model(folder)
    assert [model.name for model in library.models()] == [str(tiny_model)]
