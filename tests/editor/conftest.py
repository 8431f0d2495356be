import pytest

from tests.editor.client import Client


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    client = Client(tmp_path_factory.mktemp("editor").resolve())
    yield client
    assert client.stop() == 0


@pytest.fixture
def client(server, tmp_path):
    """One server for all tests, each in a folder of its own."""
    server.folder = tmp_path.resolve()
    yield server
    for name in list(server.texts):
        server.close(name)
    server.seen.clear()
