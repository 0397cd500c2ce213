"""Syncing a source takes no more work for there being many others."""

from collections import Counter
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from catalog.schema.base import now
from catalog.schema.knowledge import sources
from tests.serving import standing_in


def work_of_syncs(office, monkeypatch, count):
    """The queries and the look-ups of folders in a first sync, and in one long after with nothing changed."""
    for number in range(1, count):
        office.source(f"team{number}")
    for name in office.config["sources"]:
        office.write(f"{name}/rules/leave.md", f"# Leave\n\nThe staff of {name} get ten days.")
    work, resolve = Counter(), Path.resolve
    sa.event.listen(office.catalog.engine, "before_cursor_execute", lambda *_: work.update([(run, "queries")]))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "resolve", lambda *given: work.update([(run, "folders")]) or resolve(*given))
        for run in ("first", "unchanged"):  # noqa: B007
            assert not office.client().sync().failures
            with office.catalog.write() as db:
                db.execute(sources.update().values(last_success=now() - timedelta(hours=30)))
    return work


def test_five_times_the_sources_take_at_most_five_times_the_work(open_office, monkeypatch, tiny):
    works = []
    for count in (2, 10):
        with open_office() as office, standing_in(lambda request: {}) as webhook:
            office.configure(models={"embedder": tiny}, notify={"url": webhook.url})
            works.append(work_of_syncs(office, monkeypatch, count))
    few, many = works
    assert len(few) == 4
    assert {kind: many[kind] / few[kind] for kind in few if many[kind] > 5 * few[kind]} == {}
