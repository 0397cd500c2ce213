"""Keeping the names of the files that a listing left out, for the source's owner to see."""

from collections.abc import Mapping

import sqlalchemy as sa

from catalog.database import in_groups, insert
from catalog.erasures import records
from catalog.schema.knowledge import ExcludedFile, excluded_files
from pipelines.batch import Batch
from pipelines.sources import Entry


def keep(batch: Batch, entries: Mapping[str, Entry]) -> None:
    """`entries` are by id. Only what differs from the last listing is written."""
    keys, place = batch.catalog.keys, {"tenant": batch.tenant, "source": batch.rules.name}
    known = set(batch.catalog.execute(sa.select(excluded_files.c.id, excluded_files.c.reason).filter_by(**place)))
    found = {(key, entry.excluded) for key, entry in entries.items()}
    for group in in_groups({key for key, _ in known ^ found}):
        with batch.catalog.write() as db:
            batch.claim(db)
            db.execute(sa.delete(excluded_files).where(excluded_files.c.id.in_(group)))
            people, gone = records.subjects(keys, db, batch.tenant), records.of_documents(db, batch.tenant, "documents")
            paths = {key: people.erase(entries[key].path, any_case=True) for key in set(group) & entries.keys() - gone}
            new = [
                ExcludedFile(key, **place, path=keys.seal(path), reason=str(entries[key].excluded))
                for key, path in paths.items()
            ]
            insert(db, *new)
