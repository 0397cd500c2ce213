"""Putting a backup in the place of a catalog. What was erased or revoked since then stays so."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa

from catalog import facts, migrations
from catalog.audit import chain
from catalog.database import Database, count
from catalog.erasures import pending_rewrites
from catalog.keys import Keys, key_file
from catalog.schema.agents import memory_indexes
from catalog.schema.doors import credentials
from catalog.schema.erasure import erasures
from catalog.schema.knowledge import documents, indexes
from catalog.settings import file as settings_file
from catalog.store import Catalog
from governance import erasure
from governance.backup import copying, drafts, erasure_record
from governance.backup.saving import SETTINGS, TIME
from governance.text_removal import rewriting
from pipelines.indexing import housekeeping
from ragtrail.common import space
from ragtrail.common.errors import UsageError, is_out_of_space
from ragtrail.common.files import write_atomically
from ragtrail.results.governance.upkeep import Restored
from retrieval.index import open_index
from retrieval.projection import Projection

_ROOM_TO_RESTORE = 3  # times the backup: for the catalog, its log and the index


def restore(home: Path, path: Path, *, overwrite: bool = False, without_erasure_record: bool = False) -> Restored:
    """Replace the catalog in one transaction, repeat the erasures made since, and build the index.

    That transaction notes the rest as due, so the next command finishes a restore that is killed after it.
    """
    with _opened(path) as source:
        about, keys = facts.read(source), Keys.load(create=False)
        if about["key check"] != keys.digest("key check"):
            raise UsageError(f"This backup was made with another key; put that in RAGTRAIL_KEY or {key_file()}.")
        if not (without_erasure_record or _replaces_own(home, about)):
            erasure_record.require_record(source)
        if not (home / settings_file.FILE_NAME).exists():
            _restore_settings(home, bytes.fromhex(keys.unseal(bytes.fromhex(about[SETTINGS]))))
        with Catalog(home) as catalog, copying.no_syncs(catalog), rewriting.lock(catalog):
            space.require(catalog.state, space.RESERVE + _ROOM_TO_RESTORE * path.stat().st_size)
            counts = _replace(catalog, source, about, overwrite)
            is_checked = about["id"] == catalog.id or (not without_erasure_record and erasure_record.is_complete(about))
    with Catalog(home) as catalog, closing(Projection(catalog)) as projection:
        erasure.resume(catalog)
        embedded = housekeeping.finish_purge(catalog, projection).chunks_embedded
    saved_at, unchecked = datetime.fromisoformat(about[TIME]), 0 if is_checked else counts["keys"]
    return Restored(time=saved_at, keys_unchecked=unchecked, chunks_embedded=embedded, **counts)


def _replaces_own(home: Path, about: dict[str, str]) -> bool:
    if not (home / settings_file.FILE_NAME).exists():
        return False
    with Catalog(home) as catalog:
        return erasure_record.is_own(catalog, about)


@contextmanager
def _opened(path: Path) -> Iterator[sa.Connection]:
    """A checked copy, brought to this release's schema."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    with drafts.folder(Path(tempfile.gettempdir())) as folder:
        shutil.copyfile(path, folder / "catalog.db")
        with closing(Database(None, folder)) as copy:
            try:
                with copy.write() as db:
                    is_intact = db.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
                    if is_sound := is_intact and TIME in facts.read(db):
                        migrations.upgrade(db)
            except sa.exc.DatabaseError as error:
                if is_out_of_space(error):
                    raise
                is_sound = False
            if not is_sound:
                raise UsageError(f"{path} is damaged, or is not a file that `ragtrail backup` wrote.")
            with copy.read() as db:
                yield db


def _restore_settings(home: Path, settings: bytes) -> None:
    """Without `storage`: the servers that it names belong to the knowledge base from which the backup came."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, settings_file.FILE_NAME)
        draft.write_bytes(settings)
        with settings_file.editing(draft.parent) as document:
            document.pop("storage", None)
        write_atomically(home / settings_file.FILE_NAME, draft.read_bytes())


def _replace(catalog: Catalog, source: sa.Connection, about: dict[str, str], overwrite: bool) -> dict[str, int]:
    inherited = erasure_record.of(catalog, about)
    built = sa.select(indexes.c.id, indexes.c.server), sa.select(memory_indexes.c.name, memory_indexes.c.server)
    with catalog.lock("rebuild"):
        with catalog.write() as db:
            if not overwrite and db.scalar(sa.select(sa.exists().select_from(documents))):
                raise UsageError(
                    "This knowledge base has documents, which a restore would replace; confirm with --yes."
                )
            retired = db.execute(sa.union_all(*built)).all()
            is_same = about["id"] == catalog.id
            with erasure_record.still_revoked(catalog.keys, db, inherited.revoked, is_same_catalog=is_same):
                counts = _copy_in(catalog, source, db, about[TIME])
                inherited.apply(db)
            counts["erasures_repeated"] = count(db, erasures, erasures.c.finished.is_(None))
            counts["keys"] = count(db, credentials, credentials.c.kind.in_(["key", "metrics", "open-webui"]))
        for name, server in retired:
            with closing(open_index(catalog, name, server)) as index:
                index.drop()
    return counts | {"erasures_of_copies": inherited.passed_over}


def _copy_in(catalog: Catalog, source: sa.Connection, db: sa.Connection, saved_at: str) -> dict[str, int]:
    counts = copying.copy(source, db)
    for table in (indexes, memory_indexes):  # those of the backup may still serve where it came from
        db.execute(sa.delete(table))
    pending_rewrites.add(db, pending_rewrites.REBUILD)
    for name in (TIME, SETTINGS):
        facts.put(db, name, None)
    for tenant in catalog.settings.tenant_names:
        chain.append(catalog.keys, db, "restore", tenant=tenant, user=None, subject=saved_at)
    return counts
