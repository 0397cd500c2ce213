import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from catalog.schema.knowledge import sources
from catalog.schema.synced import principals

pytestmark = pytest.mark.processes


def test_sources_show_who_is_not_mapped_and_that_rights_are_too_old(visit, site):
    catalog, name = site.office.catalog, "Dee <b>dee@acme.example</b>"
    person = {"id": "x", "tenant": "acme", "source": "docs", "kind": "user", "state": "named", "counts_as": []}
    with catalog.write() as db:
        db.execute(sa.update(sources).filter_by(name="docs").values(rights_key="x"))
        db.execute(sa.insert(principals).values(**person, name=catalog.keys.seal(name)))
    try:
        tab = visit(None)
        tab.open("sources")
        expect(tab.locator("details", has_text="Not mapped to a user")).to_contain_text(name)
        expect(tab.locator(".source .notice", has_text="too old to be trusted")).to_be_visible()
    finally:
        with catalog.write() as db:
            db.execute(sa.update(sources).values(rights_key=""))
            db.execute(sa.delete(principals))
