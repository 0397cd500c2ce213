"""The catalog's tables, a module for each subject. Importing this package registers them all."""

from catalog.schema import (
    agents,
    audit,
    conflicts,
    doors,
    erasure,
    knowledge,
    models,
    notices,
    operations,
    registry,
    synced,
    tables,
    verified,
)
from catalog.schema.base import metadata

__all__ = [
    "agents",
    "audit",
    "conflicts",
    "doors",
    "erasure",
    "knowledge",
    "metadata",
    "models",
    "notices",
    "operations",
    "registry",
    "synced",
    "tables",
    "verified",
]
