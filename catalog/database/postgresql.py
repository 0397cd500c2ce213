"""What takes more than plain SQL on PostgreSQL: named locks, and getting deleted rows out of the files."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from catalog.schema import metadata
from ragtrail.common import waiting
from ragtrail.common.errors import UnavailableError, UsageError, install_hint

_NO_TIMEOUTS = sa.text(
    "SELECT set_config(name, '0', true) FROM pg_settings "
    "WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')"
)
# Whatever may still read the rows that were deleted before `barrier`. Autovacuum, which has no user, does not.
_OLDER_READERS = sa.text("""
    SELECT count(*) FROM (
        SELECT backend_xmin FROM pg_stat_activity
        WHERE usesysid IS NOT NULL AND (datname = current_database() OR datname IS NULL)
        UNION ALL SELECT slot.xmin FROM pg_replication_slots AS slot
    ) AS reader (horizon) WHERE age(horizon) >= age(CAST(:barrier AS xid))
""")
_SAMPLED = sa.text("""
    SELECT attname, format_type(atttypid, atttypmod) FROM pg_stats JOIN pg_attribute USING (attname)
    WHERE schemaname = current_schema() AND tablename = :name AND attrelid = to_regclass(:name)
""")
_OWNS_DATABASE = sa.text("SELECT pg_has_role(datdba, 'USAGE') FROM pg_database WHERE datname = current_database()")


def engine(url: str, options: dict[str, object]) -> sa.Engine:
    scheme, _, rest = url.partition("://")
    if not scheme.startswith("postgres"):
        raise UsageError("storage.catalog must be a URL like postgresql://user:${PASSWORD}@host/database.")
    try:
        return sa.create_engine(f"postgresql+psycopg://{rest}", pool_pre_ping=True, **options)
    except ImportError:
        raise UsageError(f"A catalog on PostgreSQL needs the `cluster` extra: {install_hint('cluster')}.") from None


def try_lock(db: sa.Connection, number: int) -> bool:
    """The lock lasts as long as the transaction, so it works through a connection pooler too."""
    return bool(db.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(sa.cast(number, sa.BigInteger)))))


@contextmanager
def lock(engine: sa.Engine, number: int) -> Iterator[sa.Connection]:
    """It polls, because a statement that waits has a snapshot, which keeps VACUUM from removing rows."""
    with engine.connect().execution_options(isolation_level="READ COMMITTED") as db:
        while not try_lock(db, number):
            db.rollback()
            time.sleep(waiting.POLL)
        db.execute(_NO_TIMEOUTS)
        confirm(db)
        yield db
        confirm(db)


def confirm(holder: sa.Connection) -> None:
    """Raise if a lock's connection has gone. A query's snapshot lingers until the next statement; SET takes none."""
    try:
        holder.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    except (sa.exc.DBAPIError, sa.exc.PendingRollbackError):
        raise UnavailableError(
            "The connection that held a lock on the catalog was lost, so the work stopped; run it again."
        ) from None


def vacuum(db: sa.Connection) -> None:
    """Free the space of deleted rows. Their bytes stay until it is used again."""
    db.exec_driver_sql(f"VACUUM {', '.join(metadata.tables)}")


def rewrite_files(db: sa.Connection, patience: float) -> bool:
    """Copy each table's live rows into new files, and return whether that has left all deleted ones behind."""
    _resample(db)
    barrier = db.scalar(sa.text("SELECT CAST(txid_current() % 4294967296 AS text)"))
    if not waiting.until(lambda: not db.scalar(_OLDER_READERS, {"barrier": barrier}), patience):
        return False
    tables = [*metadata.tables, *(["pg_catalog.pg_statistic"] if db.scalar(_OWNS_DATABASE) else [])]
    return all(_rewrite(db, table, patience) for table in tables)


def _resample(db: sa.Connection) -> None:
    """The planner's statistics quote values. ANALYZE keeps those of an empty table, but restating a type drops them."""
    db.exec_driver_sql(f"ANALYZE {', '.join(metadata.tables)}")
    for name, table in metadata.tables.items():
        if not db.scalar(sa.select(sa.exists().select_from(table))):
            for column, kind in db.execute(_SAMPLED, {"name": name}).all():
                db.exec_driver_sql(f'SET LOCAL lock_timeout = 5000; ALTER TABLE {name} ALTER "{column}" TYPE {kind}')


def _rewrite(db: sa.Connection, table: str, patience: float) -> bool:
    """It does not queue for the table, since every later reader would queue behind it."""
    file = sa.select(sa.func.pg_relation_filenode(sa.func.to_regclass(table)))
    before = db.scalar(file)

    def attempt() -> bool:
        db.exec_driver_sql(f"VACUUM (FULL, SKIP_LOCKED) {table}")
        return bool(db.scalar(file) != before)

    return waiting.until(attempt, patience)
