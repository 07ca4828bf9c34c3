import pytest

from tests.finetune.shapes import write_shapes


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    write_shapes(folder, 300)
    return folder
