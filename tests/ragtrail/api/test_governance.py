"""Erasing, verifying and backing up, in this process and over HTTP."""

import pytest

import ragtrail
from ragtrail.api.restoring import restore
from ragtrail.results.governance.upkeep import Redacted
from tests.serving import furnish, serving

PERSON = "Maria Gonzalez"


@pytest.fixture
def own_site(office, tiny):
    """One that a test may erase from."""
    office.configure(models={"embedder": tiny})
    furnish(office)
    with serving(office) as site:
        yield site


def both(site, user, tenant="acme"):
    yield site.office.client(user, tenant)
    with ragtrail.connect(site.url, site.key(user, tenant)) as client:
        yield client


@pytest.mark.parametrize("target", [{"document": "docs/travel.md"}, {"subject": PERSON}, {"user": "cy"}])
def test_a_preview_is_the_same_through_every_door(site, target):
    local, remote = (client.erase(**target) for client in both(site, None))
    ((option, value),) = target.items()
    assert local == remote and not local.erased
    assert local.to_json() == site.office.json("erase", f"--{option}", value, "--tenant", "acme")


def test_only_an_admin_erases_and_only_in_their_tenant(site):
    for client in both(site, "ana"):
        with pytest.raises(ragtrail.ForbiddenError):
            client.erase(document="docs/travel.md", confirm=True)
    for client in (site.office.client("ana", "globex"), ragtrail.connect(site.url, site.key(None, "globex"))):
        with client, pytest.raises(ragtrail.NotFoundError):
            client.erase(document="docs/travel.md", confirm=True)


def test_erasing_over_http_takes_a_plain_true(own_site):
    for unclear in ("true", 1, None):
        assert own_site().post("/v1/erase", json={"subject": PERSON, "confirm": unclear}).status_code == 422
    with ragtrail.connect(own_site.url, own_site.key()) as client:
        assert not client.erase(subject=PERSON).erased and PERSON in client.search(PERSON).model_dump_json()
        receipt = client.erase(subject=[PERSON], confirm=True)
        assert receipt.erased and receipt.files_rewritten and receipt.id and receipt.time
        assert receipt.documents == [Redacted(document="docs/leave.md", versions=1, mentions=1, in_name=False)]
        assert PERSON not in client.search(PERSON).model_dump_json()


def test_a_tenant_that_has_left_the_settings_is_open_only_on_the_machine(own_site):
    office, key = own_site.office, own_site.key(None, "globex")
    holder = office.opened.as_key(key)
    del office.config["tenants"]["globex"], office.config["sources"]["wiki"]
    office.configure()
    with ragtrail.connect(own_site.url, key) as remote:
        for client in (holder, remote):
            with pytest.raises(ragtrail.UnauthenticatedError):
                client.erase(document="wiki/parking.md")
    assert office.client(None, "globex").erase(document="wiki/parking.md", confirm=True).erased
    local, remote = (client.verify() for client in both(own_site, None))  # one tenant is now all of them
    assert local.ok and remote.ok and local.checked.texts == remote.checked.texts == 4


def test_verifying_is_for_the_operator_of_all_tenants(site):
    assert site.office.client().verify().ok
    for client in both(site, "ana", "globex"):
        with pytest.raises(ragtrail.ForbiddenError):
            client.verify()
    with ragtrail.connect(site.url, site.key()) as client, pytest.raises(ragtrail.ForbiddenError, match="all tenants"):
        client.verify()


def test_backing_up_and_moving_are_for_the_operator_on_the_machine(site, tmp_path):
    with ragtrail.connect(site.url, site.key()) as remote:
        for client in (remote, site.office.opened.as_key(site.key()), site.office.client("ana", "globex")):
            with pytest.raises(ragtrail.ForbiddenError):
                client.backup(tmp_path)
            with pytest.raises(ragtrail.ForbiddenError):
                client.move()
    assert list(tmp_path.iterdir()) == []


def test_a_backup_is_restored_without_an_open_knowledge_base(office, tiny, tmp_path):
    office.configure(models={"embedder": tiny})
    office.write("docs/a.md", "Lunch is at noon.")
    office.sync()
    saved = office.client().backup(tmp_path / "saved")
    restored = restore(saved.file, tmp_path / "new")
    assert (restored.time, restored.documents) == (saved.time, 1)
    with ragtrail.open(tmp_path / "new") as base:
        assert [hit.text for hit in base.as_user("bo").search("lunch").hits] == ["Lunch is at noon."]
