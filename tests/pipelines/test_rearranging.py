"""What people do to a knowledge base between syncs: nest, rename and move sources, tenants and folders."""

import shutil

import pytest

from tests.office import Office

LEAVE = "# Leave\n\nEmployees get ten days of paid leave each year."
PAY = "# Salary bands\n\nThe Zeppelin engineer's salary is 140,000 dollars."


@pytest.fixture
def synced(office):
    office.write("docs/leave.md", LEAVE)
    office.write("docs/pay/bands.md", PAY)
    office.sync()
    return office


def rename_tenant(office):
    office.config["tenants"] = {"initech": office.config["tenants"]["acme"]}
    office.source(tenant="initech")


def test_a_source_inside_another_keeps_its_files_to_its_own_readers(synced):
    synced.source("pay", location="./docs/pay", readers=["group:hr"])
    synced.write("docs/payday.md", "Wages arrive on the last Friday.")
    assert [batch["excluded"] for batch in synced.json("sync")["batches"]] == [1, 0]
    assert set(synced.found("salary", "bo")) == {"docs/leave.md", "docs/payday.md"}
    assert synced.found("salary", "ana")[0] == "pay/bands.md"


def test_the_key_file_is_never_a_document(synced, monkeypatch):
    monkeypatch.setenv("RAGTRAIL_KEY_FILE", str(synced.write("docs/key", "correct horse battery staple")))
    synced.json("erase", "--document", "docs/pay/bands.md", "--yes")
    assert synced.sync()["added"] == 0
    assert synced.found("correct horse") == ["docs/leave.md"]


def test_a_file_that_began_empty_takes_no_other_empty_file_with_it_when_erased(synced):
    for text in ("", "The merger closes in autumn."):
        synced.write("docs/plan.md", text)
        synced.sync()
    synced.json("erase", "--document", "docs/plan.md", "--yes")
    for text in ("", "The canteen opens at noon."):
        synced.write("docs/canteen.md", text)
        synced.sync()
    assert synced.found("canteen")[0] == "docs/canteen.md"


def test_a_new_empty_file_is_no_move_of_a_deleted_one(synced):
    draft = synced.write("docs/pay/draft.md", "")
    synced.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}])
    synced.sync()
    draft.unlink()
    synced.write("docs/canteen.md", "")
    assert synced.sync()["held"] == 0


def test_a_move_is_judged_by_the_place_just_left(synced):
    synced.source(readers=["user:ana"])
    (synced.home / "docs/leave.md").rename(synced.home / "docs/holidays.md")
    synced.sync()
    synced.source(readers=["everyone"])
    synced.sync()
    (synced.home / "docs/holidays.md").rename(synced.home / "docs/time-off.md")
    assert synced.sync()["held"] == 0
    assert synced.found("paid leave", "bo")[0] == "docs/time-off.md"


def test_erasing_reaches_what_was_stored_under_a_sources_former_name(synced):
    synced.config["sources"] = {"handbook": synced.config["sources"]["docs"]}
    synced.configure()
    synced.sync("handbook")
    assert synced.json("erase", "--document", "handbook/pay/bands.md", "--yes")["copies"] == []
    assert synced.files_holding("zeppelin") == []


@pytest.mark.parametrize("target", [("--document", "docs/pay/bands.md"), ("--subject", "Zeppelin")])
def test_erasing_reaches_what_was_stored_under_a_tenants_former_name(synced, target):
    rename_tenant(synced)
    synced.sync()
    receipt = synced.json("erase", *target, "--yes")
    assert synced.files_holding("zeppelin") == []
    assert receipt["former_tenants"] == ["acme"] and synced.json("verify")["ok"]


def test_the_operator_can_erase_from_a_tenant_that_has_left_the_configuration(synced):
    synced.configure(tenants={"globex": {}}, sources={})
    assert synced.run("erase", "--subject", "zeppelin", "--tenant", "acme", "--as", "ana", "--yes").status == 2
    synced.json("erase", "--subject", "zeppelin", "--tenant", "acme", "--yes")
    assert synced.files_holding("zeppelin") == []


def test_renaming_a_tenant_does_not_bring_back_what_was_erased(synced):
    synced.json("erase", "--document", "docs/pay/bands.md", "--yes")
    rename_tenant(synced)
    outcome = synced.run("sync")
    assert synced.files_holding("zeppelin") == []
    assert outcome.status == 1 and "tenant 'acme'" in outcome.err


def test_syncing_a_source_of_another_tenant_is_no_silent_success(office):
    office.configure(tenants=office.config["tenants"] | {"globex": {}})
    outcome = office.run("sync", "docs", "--tenant", "globex")
    assert outcome.status == 2 and "belongs to tenant 'acme'" in outcome.err


def test_a_copied_knowledge_base_works_where_it_lands(synced, tmp_path):
    copy = Office(tmp_path / "copy")
    synced.close()
    shutil.copytree(synced.home, copy.home, dirs_exist_ok=True)
    (batch,) = copy.json("sync")["batches"]
    assert (batch["unchanged"], batch["chunks_embedded"]) == (2, 0)
    assert copy.json("search", "salary")["hits"][0]["document"] == "docs/pay/bands.md"
    assert copy.json("verify")["ok"]


def test_a_documents_own_link_is_withheld_like_the_values_in_it(office):
    links = {"plain": "leave", "name": "people/ingrid-solvang", "mail": "find?who=ingrid@example.com&tab=1"}
    for name, link in links.items():
        office.write(f"docs/{name}.md", f"---\nurl: https://wiki.example.com/{link}\n---\n{LEAVE} See {name}.")
    office.sync()

    def linked(**options):
        hits = office.search("leave", "ana", **options)
        return {hit["url"].removeprefix("https://wiki.example.com/") for hit in hits if hit["url"]}

    assert linked(for_people=False) == {links["plain"]}
    assert linked() == {links["plain"], links["name"]}
    assert linked(reveal=True) == set(links.values())


@pytest.mark.parametrize("rule_comes", ["first", "later"])
def test_a_file_moved_behind_a_rule_cannot_be_read_under_its_old_name(synced, rule_comes):
    rules = [{"path": "hr/**", "readers": ["group:hr"]}]
    synced.source(rules=rules if rule_comes == "first" else [])
    (synced.home / "docs/pay").rename(synced.home / "docs/hr")
    synced.sync()
    synced.source(rules=rules)
    old = ("show", "docs/pay/bands.md", "--version", 1, "--as")
    assert (synced.run(*old, "ana").status, synced.run(*old, "bo").status) == (0, 2)


def test_deleting_a_file_beside_a_restricted_copy_is_no_move(synced):
    synced.write("docs/hr/bands.md", PAY)
    synced.source(rules=[{"path": "hr/**", "readers": ["group:hr"]}])
    synced.sync()
    (synced.home / "docs/pay/bands.md").unlink()
    synced.sync()
    assert synced.json("show", "docs/pay/bands.md", "--version", 1, "--as", "bo")["text"] == PAY


def test_another_folder_under_a_used_name_does_not_open_up_the_old_documents(office):
    office.source(readers=["group:hr"])
    for name in ("index", "bands", "bonus"):
        office.write(f"docs/{name}.md", PAY)
    office.sync()
    office.write("public/index.md", LEAVE)
    office.write("public/canteen.md", "The canteen opens at noon.")
    office.source(location="./public", readers=["everyone"])
    assert office.found("salary", "bo") == []
    assert office.sync(may_fail=True)["error"] and office.found("salary", "bo") == []
    assert office.sync(allow_deletes=True)["held"] == 1
    assert office.found("salary", "bo") == ["docs/canteen.md"]
    for name in ("index", "bands"):
        assert office.run("show", f"docs/{name}.md", "--version", 1, "--as", "bo").status == 2


def test_after_a_sync_from_its_new_location_a_source_opens_up_as_usual(synced):
    (synced.home / "docs").rename(synced.home / "handbook")
    synced.source(location="./handbook", readers=["group:hr"])
    assert synced.sync()["unchanged"] == 2
    synced.source(readers=["everyone"])
    assert len(synced.found("leave", "bo")) == 2


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_a_source_that_lacks_a_variable_does_not_stop_the_others(synced, options):
    synced.source("tickets", location="${NO_SUCH_VARIABLE}/tickets")
    outcome = synced.run("sync", "tickets", "docs", "--json", *options)
    assert outcome.status == 2 and "NO_SUCH_VARIABLE" in outcome.err
    assert [(each["source"], each["unchanged"]) for each in outcome.json["batches"]] == [("docs", 2)]


def test_a_new_file_is_compared_only_with_documents_that_have_fewer_readers(synced, monkeypatch):
    synced.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}])
    synced.sync()
    compared = []
    monkeypatch.setattr("pipelines.steps.moves.origins.near_pairs", lambda _, many: compared.extend(many) or ())
    synced.source("wiki", readers=["everyone"])
    synced.write("wiki/canteen.md", "The canteen opens at noon.")
    assert synced.json("sync", "wiki")["batches"][0]["added"] == 1
    assert len(compared) == 1
