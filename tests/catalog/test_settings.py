import threading

import pytest

from catalog.schema.base import now
from catalog.settings import file
from ragtrail.common.environment import expand
from ragtrail.common.errors import UsageError

SOURCE = "sources:\n  docs:\n    location: ./手册\n    owner: ana\n"


def load(folder, text, encoding="utf-8"):
    (folder / "ragtrail.yaml").write_bytes(text.encode(encoding))
    return file.load(folder)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SOURCE + "    reader: [everyone]", "sources.docs: unknown key 'reader'; did you mean 'readers'?"),
        ("source: {}", "did you mean 'sources'?"),
        (SOURCE + "    readers: [hr]", "write everyone, group:NAME or user:NAME"),
        (SOURCE + "    rules:\n      - path: pay\n        readers:", "rules.0.readers: missing"),
        (SOURCE + "    rules:\n      - path: *.md", "quote values"),
        (SOURCE + "    fresh_within: 24", "write it like 90s"),
        (SOURCE + "    pii: {keep: [person]}", "did you mean 'PERSON'?"),
        (SOURCE + "    owner: bo", "line 5: found duplicate key"),
        (SOURCE + "\treaders: [everyone]", "indent with spaces"),
        (SOURCE + "tenants: {a: {}, b: {}}", "sources.docs.tenant: missing; choose from a, b"),
        ("sources: [docs]", "sources: expected"),
        ("just words", "expected `key: value`"),
    ],
)
def test_a_mistake_is_named_in_one_line(tmp_path, text, message):
    with pytest.raises(UsageError) as raised:
        load(tmp_path, text)
    assert message in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_means_the_same(tmp_path, encoding):
    assert load(tmp_path, SOURCE.replace("\n", "\r\n"), encoding) == load(tmp_path, SOURCE)


def test_a_legacy_encoding_is_named(tmp_path):
    with pytest.raises(UsageError, match="save it as UTF-8"):
        load(tmp_path, SOURCE, "gbk")


@pytest.mark.parametrize("readers", ["group:hr", "[group:hr]", "[group: hr]", "['group: hr']"])
def test_readers_as_people_type_them(tmp_path, readers):
    text = f"{SOURCE}    readers: {readers}\ntenants:\n  no:\n    users:\n      ana:\n      1001: {{groups: hr}}"
    settings = load(tmp_path, text)
    assert (settings.sources["docs"].readers, settings.sources["docs"].tenant) == (("group:hr",), "no")
    assert settings.tenants["no"].users["1001"].groups == ("hr",)


def test_a_broken_edit_leaves_the_last_good_settings_in_force(office):
    good = office.catalog.settings
    (office.home / "ragtrail.yaml").write_text("sauces: {}")
    assert office.identity("bo").sources == ("docs",)
    assert office.catalog.settings is good and "sauces" in office.catalog.settings_problem


def test_a_slow_reload_does_not_put_an_older_file_back_in_force(office, monkeypatch):
    catalog, users, parse = office.catalog, office.config["tenants"]["acme"]["users"], file.from_bytes
    has_read, may_go_on = threading.Event(), threading.Event()
    slow, quick = (threading.Thread(target=catalog.reload_settings) for _ in range(2))

    def parse_slowly(*given):
        if threading.current_thread() is slow:
            has_read.set()
            may_go_on.wait()
        return parse(*given)

    monkeypatch.setattr(file, "from_bytes", parse_slowly)
    users["eve"] = {}
    office.configure()
    slow.start()
    assert has_read.wait(60)
    del users["bo"]
    office.configure()
    quick.start()
    quick.join(0.5)  # it waits for its turn, or overtakes
    may_go_on.set()
    for each in (slow, quick):
        each.join()
    assert set(catalog.settings.tenant("acme").users) == {"ana", "cy", "eve"}


def test_a_period_written_for_never_can_be_taken_from_today(tmp_path):
    assert now() - load(tmp_path, "retention: {versions: 9999y}").retention.versions < now()


def test_a_models_folder_is_found_from_the_configuration_not_the_working_directory(tmp_path):
    (tmp_path / "model").mkdir()
    models = load(tmp_path, "models: {embedder: ./model}").models
    assert (models.embedder, models.names) == (str(tmp_path / "model"), "dslim/bert-base-NER")


def test_an_empty_variable_counts_as_unset(monkeypatch):
    monkeypatch.setenv("DOCS", "")
    with pytest.raises(UsageError, match="DOCS"):
        expand("${DOCS}/")
