import pytest

from tests.pipelines.sources.connectors.confluence.service import EMAIL, TOKEN, Cloud, DataCenter


@pytest.fixture(params=[Cloud, DataCenter])
def site(request, monkeypatch, pauses):
    monkeypatch.setenv("CONFLUENCE_TOKEN", TOKEN)
    monkeypatch.setenv("CONFLUENCE_EMAIL", EMAIL)
    with request.param() as running:
        yield running
