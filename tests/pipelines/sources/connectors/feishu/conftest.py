import pytest

from tests.pipelines.sources.connectors.feishu.service import APP, SECRET, Feishu


@pytest.fixture
def site(monkeypatch, pauses):
    monkeypatch.setenv("FEISHU_APP_ID", APP)
    monkeypatch.setenv("FEISHU_APP_SECRET", SECRET)
    with Feishu() as running:
        yield running
