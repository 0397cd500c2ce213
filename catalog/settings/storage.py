"""Where the catalog and the vectors are kept, and how long old text is."""

from catalog.settings.base import Duration, Section


class Storage(Section):
    """Servers to use instead of the embedded defaults. `${NAME}` in a URL comes from the environment."""

    catalog: str | None = None
    qdrant: str | None = None


class Retention(Section):
    """Without a period, text stays for good. The records that it belonged to always do."""

    versions: Duration | None = None  # from when a version was replaced or its file deleted
    answers: Duration | None = None  # from when the question was asked
    memories: Duration | None = None  # from when it was remembered; by default the period of `answers`
