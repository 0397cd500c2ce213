"""Dagster's names for ragtrail's things. Ours may hold dots, dashes and any script; Dagster's may not."""

import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass

import dagster as dg
import sqlalchemy as sa

from catalog import rows
from catalog.schema.knowledge import Source, sources
from catalog.settings import Settings
from catalog.settings.sources import SourceSettings
from catalog.store import Catalog

SOURCE_TAG, BATCH_TAG, RETRY_TAG = "ragtrail/source", "ragtrail/batch", "ragtrail/retry"
RIGHTS_TAG = "ragtrail/rights"


def slug(name: str, among: Collection[str] = ()) -> str:
    """As near to the name as Dagster allows, with a checksum where that alone would not tell it from the others."""
    plain = _plain(name)
    if plain == name or (plain and name.isascii() and not any(_plain(n) == plain for n in among if n != name)):
        return plain
    return f"{plain[:40]}_{zlib.crc32(name.encode()):08x}".lstrip("_")


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:50]


@dataclass(frozen=True)
class Pipeline:
    """One source, as it was configured when the definitions were loaded."""

    name: str
    slug: str
    source: SourceSettings

    def key(self, step: str) -> dg.AssetKey:
        return dg.AssetKey([self.slug, step])

    @property
    def job_name(self) -> str:
        return f"sync_{self.slug}"

    def stored(self, catalog: Catalog) -> Source | None:
        return rows.first(catalog, Source, sa.select(sources).filter_by(tenant=self.source.tenant, name=self.name))


def all_pipelines(settings: Settings) -> list[Pipeline]:
    return [Pipeline(name, slug(name, settings.sources), source) for name, source in settings.sources.items()]


def table_steps(settings: Settings, table: str) -> tuple[str, str]:
    """The extractor's asset and the cleaner's."""
    name = slug(table, settings.tables)
    return f"{name}_handoff", f"{name}_table"
