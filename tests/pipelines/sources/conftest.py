import pytest

from tests.pipelines.sources.wiki import installed


@pytest.fixture
def wiki(tmp_path, monkeypatch, pauses):
    with installed(tmp_path, monkeypatch) as running:
        yield running
