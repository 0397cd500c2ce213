"""Single named values, such as the knowledge base's id."""

import sqlalchemy as sa

from catalog.database import Queryable
from catalog.schema.knowledge import facts

_ALL = sa.select(facts)


def read(db: Queryable) -> dict[str, str]:
    return dict(db.execute(_ALL).all())


def put(db: sa.Connection, name: str, value: str | None) -> None:
    """None removes it."""
    db.execute(sa.delete(facts).filter_by(name=name))
    if value is not None:
        db.execute(sa.insert(facts).values(name=name, value=value))
