"""A backup is one SQLite file with a snapshot of the catalog and the configuration, whichever database it came from.

It holds neither the key nor the index: the one must be kept apart, and the other is rebuilt from the catalog.
"""

import os
from contextlib import closing
from pathlib import Path

from catalog import facts, migrations
from catalog.database import Database
from catalog.erasures import record_folder
from catalog.keys import key_file
from catalog.schema.base import now
from catalog.store import Catalog
from governance.backup import copying, drafts
from ragtrail.common import progress
from ragtrail.common.errors import UsageError
from ragtrail.results.governance.upkeep import Saved

#: The facts that only a backup has.
TIME, SETTINGS = "backup time", "backup settings"


def save(catalog: Catalog, path: Path) -> Saved:
    """Syncs and questions may go on meanwhile. A folder gets a file named for the time."""
    moment = now()
    path = path / f"ragtrail-{moment:%Y%m%d-%H%M%S}.backup" if path.is_dir() else path
    if path.exists() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}; name a folder that exists, or a new file in one.")
    settings = catalog.keys.seal(catalog.settings_text().hex()).hex()
    record = record_folder.reconcile(catalog).record
    with drafts.for_backup(catalog, path.parent) as folder:
        with closing(Database(None, folder)) as draft:
            _copy(catalog, draft)
            with draft.write() as target:
                counts = copying.counts_in(target)
                facts.put(target, TIME, moment.isoformat(timespec="seconds"))
                facts.put(target, SETTINGS, settings)
            if not draft.make_single_file():
                raise UsageError(f"Another program has opened the unfinished backup in {path.parent}; try again.")
        (folder / "catalog.db").chmod(0o600)
        (folder / "catalog.db").replace(path)
    key = None if os.environ.get("RAGTRAIL_KEY") else str(key_file())
    return Saved(
        file=str(path),
        bytes=path.stat().st_size,
        key_file=key,
        erasure_record=str(record.folder),
        time=moment,
        **counts,
    )


def _copy(catalog: Catalog, draft: Database) -> None:
    if catalog.embedded:  # several times as fast as row by row
        with progress.task("Copying the catalog"), catalog.engine.connect() as db:
            db.exec_driver_sql("VACUUM INTO ?", (draft.engine.url.database,))
        return
    with catalog.read() as source, draft.write() as target:
        migrations.upgrade(target)
        copying.copy(source, target)
