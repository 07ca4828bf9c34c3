import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from picsift.web.routes import routes
from picsift.web.workbench import Workbench
from tests.running_app import until


@pytest.fixture
def bench(library):
    opened = Workbench(library)
    yield opened
    opened.close()


@pytest.fixture
def client(bench):
    with TestClient(Starlette(routes=routes(bench))) as opened:
        yield opened


@pytest.fixture
def indexed(bench):
    """Call it to wait until indexing is over."""
    return lambda: until(
        lambda: not any(job.running for job in bench.jobs.shown()) and not bench.intake.busy
    )
