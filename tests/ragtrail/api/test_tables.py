"""Tables, in this process and over HTTP."""

import base64
import io
import zipfile

import pytest

import ragtrail
from ragtrail.common.errors import ForbiddenError, NotFoundError, UsageError
from tests.serving import furnish, serving

AWARDS = "code,contact,amount,due\nA1,kim@example.com,1.50,2026-03-05\nA2,=1+1,2,\nA3,,many,\n"
FIELDS = {"code": {}, "contact": {"required": False}, "amount": "number", "due": {"type": "date", "required": False}}


@pytest.fixture(scope="module")
def site(open_office):
    with open_office() as office:
        office.write("docs/awards.csv", AWARDS)
        furnish(office)
        office.configure(tables={"awards": {"source": "docs", "key": "code", "fields": FIELDS}})
        office.json("table", "run", "awards")
        with serving(office) as site:
            yield site


@pytest.fixture
def both(request, site):
    def made(user, tenant="acme"):
        request.addfinalizer((remote := ragtrail.connect(site.url, site.key(user, tenant))).close)
        return site.office.client(user, tenant), remote

    return made


def test_tables_and_their_rows_are_the_same_through_every_door(site, both):
    local, remote = both("bo")
    assert local.tables() == remote.tables()
    assert [(each.name, each.fields, each.key) for each in local.tables().tables] == [("awards", [*FIELDS], ["code"])]
    found = remote.table_rows("awards")
    assert found == local.table_rows("awards")
    assert found.to_json() == site.office.json("table", "rows", "awards", "--as", "bo")
    assert [repr(row.values["amount"]) for row in found.rows] == ["1.5", "2"]
    assert (found.review, found.types["due"]) == (1, "date")
    assert "kim@" not in found.model_dump_json()


def test_rows_are_filtered_ordered_and_paged_by_what_is_shown(both):
    def codes(client, **options):
        found = client.table_rows("awards", **options)
        return [row.values["code"] for row in found.rows], found.total

    for client in both("ana"):
        assert codes(client, where=["amount >= 1.5", "due="]) == (["A2"], 1)
        assert codes(client, order_by="amount", descending=True, offset=1, limit=1) == (["A1"], 2)
        assert codes(client, text="kim@") == codes(client, reviewed=True) == ([], 0)
        assert codes(client, text="KIM@ awards", reveal=True) == (["A1"], 1)
        for wrong in ("amount", "amount>lots", "colour=red"):
            with pytest.raises(UsageError):
                codes(client, where=[wrong])


def test_an_export_has_the_filtered_rows_with_their_origin_and_no_formula(both):
    for client in both("bo"):
        files = [client.export_table("awards", format=each, where=["code~2"]) for each in ("xlsx", "csv")]
        workbook, text = (base64.b64decode(each.content) for each in files)
        sheet = zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml").decode()
        assert "<t>=1+1</t>" in sheet and "<v>2</v>" in sheet and "<f>" not in sheet and "<t>A1</t>" not in sheet
        assert b"A2,'=1+1,2,,docs/awards.csv," in text


def test_revealing_takes_the_role(both):
    for client in both("ana"):
        assert client.table_rows("awards", reveal=True).rows[0].display["contact"] == "kim@example.com"
    for client in both("bo"):
        with pytest.raises(ForbiddenError, match="pii-reader"):
            client.table_rows("awards", reveal=True)


def test_only_the_operator_runs_a_table(both):
    local, remote = (client.run_table("awards") for client in both(None))
    assert local == remote
    assert (local.rows, local.review, local.error) == (2, 1, None)
    assert [(each.records, each.faults, each.new) for each in local.handoffs] == [(3, {"amount": 1}, False)]
    for client in both("ana"):
        with pytest.raises(ForbiddenError, match="operator"):
            client.run_table("awards")


def test_the_operator_of_another_tenant_finds_no_such_table(site, both):
    (other,) = site.office.config["tenants"].keys() - {"acme"}
    for client in both(None, other):
        assert client.tables().tables == []
        for call in (client.run_table, client.table_rows):
            with pytest.raises(NotFoundError, match="Unknown table"):
                call("awards")
