import pytest

from pipelines.sources import kinds
from tests.pipelines.sources.wiki import PASSWORD


def add(office, location, *more):
    return office.run("add", location, "--name", "new", "--owner", "ana", *more)


def test_a_connector_is_tested_and_its_options_are_written(office, wiki, monkeypatch):
    monkeypatch.setenv("OTHER", PASSWORD)
    added = add(office, wiki.settings["location"], "--option", "password=${OTHER}")
    assert "readable by those who may read it at the source" in added.out
    assert wiki.count("/pages") == 1
    assert "password: ${OTHER}" in (office.home / "ragtrail.yaml").read_text()


@pytest.mark.parametrize(
    ("option", "status", "message"),
    [
        ("password=${UNSET}", 2, "set the environment variable UNSET"),
        ("password=${WRONG}", 1, "refused the credentials"),
        ("password=hush", 2, "keep the key out of this file"),
        ("pasword=${WRONG}", 2, "did you mean 'password'"),
        ("password", 2, "KEY=VALUE"),
    ],
)
def test_what_is_wrong_is_named_at_once_and_nothing_is_added(office, wiki, monkeypatch, option, status, message):
    monkeypatch.setenv("WRONG", "hush")
    before = (office.home / "ragtrail.yaml").read_text()
    outcome = add(office, wiki.settings["location"], "--option", option)
    assert (outcome.status, message in " ".join(outcome.err.split()), "hush" in outcome.err) == (status, True, False)
    assert (office.home / "ragtrail.yaml").read_text() == before


def test_without_the_test_nothing_is_contacted_but_a_secret_is_still_kept_out(office, wiki):
    assert add(office, wiki.settings["location"], "--no-check", "--option", "password=hush").status == 2
    assert add(office, wiki.settings["location"], "--no-check").status == 0
    assert wiki.count() == 0


def test_an_unknown_kind_and_a_missing_extra_are_named(office, monkeypatch):
    assert "no known kind" in add(office, "nosuch://files").err
    monkeypatch.setattr(kinds, "_BUILT_IN", [kinds.Kind("nosuch://", "not_installed:Connector", "files")])
    assert ".[files]" in add(office, "nosuch://files").err
