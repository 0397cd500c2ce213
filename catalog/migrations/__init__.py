"""Bringing a database to this release's schema."""

from pathlib import Path

import sqlalchemy as sa

from ragtrail.common.errors import UsageError

#: The newest revision, stated here so that an ordinary start need not import Alembic.
HEAD = "0022"


def revision(db: sa.Connection) -> str | None:
    if not sa.inspect(db).has_table("alembic_version"):
        return None
    found: str | None = db.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return found


def upgrade(db: sa.Connection) -> None:
    """Migrate inside the caller's transaction, so that a change commits together with its record."""
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if (found := revision(db)) and found not in known:
        raise UsageError(f"The catalog comes from a newer release of ragtrail (schema {found}); upgrade ragtrail.")
    command.upgrade(config, "head")
