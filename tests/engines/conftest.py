import pytest
from browser import jupyter
from webdriver import ENGINES, launch


@pytest.fixture(scope="session", params=ENGINES)
def page(request, tmp_path_factory):
    """Each test runs in every engine, one engine after another."""
    with launch(request.param, tmp_path_factory.mktemp("home")) as page:
        yield page


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with jupyter(tmp_path_factory.mktemp("lab")) as server:
        yield server
