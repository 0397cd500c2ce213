"""Leaving alone an endpoint or tool that keeps failing."""

from datetime import timedelta

import sqlalchemy as sa

from catalog.database import insert_new
from catalog.schema.agents import breakers
from catalog.schema.base import now
from catalog.store import Catalog

FAILURES, PAUSE = 5, timedelta(seconds=30)


class Breaker:
    """Opens after `FAILURES` in a row. After each `PAUSE` one call may try again."""

    def __init__(self, catalog: Catalog, *name: str) -> None:
        self._catalog, self._id = catalog, catalog.keys.digest("breaker", *name)

    def allows(self) -> bool:
        if self._failures() < FAILURES:
            return True
        with self._catalog.write() as db:
            return db.execute(self._put_off().where(breakers.c.retry_at <= now())).rowcount > 0

    def failed(self) -> None:
        with self._catalog.write() as db:
            insert_new(db, breakers, [{"id": self._id, "failures": 0, "retry_at": now()}])
            db.execute(self._put_off().values(failures=breakers.c.failures + 1))

    def succeeded(self) -> None:
        if self._failures():
            with self._catalog.write() as db:
                db.execute(sa.delete(breakers).filter_by(id=self._id))

    def _put_off(self) -> sa.Update:
        return sa.update(breakers).filter_by(id=self._id).values(retry_at=now() + PAUSE)

    def _failures(self) -> int:
        return self._catalog.scalar(sa.select(breakers.c.failures).filter_by(id=self._id)) or 0
