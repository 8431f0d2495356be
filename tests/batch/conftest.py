import pytest

from tests.batch.support import Gate


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def gate(tmp_path_factory, monkeypatch):
    gate = Gate(tmp_path_factory.mktemp("gate"))
    monkeypatch.setenv("ISA_ANALYZER_LLVM", str(gate.program))
    return gate
