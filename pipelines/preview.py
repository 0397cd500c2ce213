"""What a sync would do, without doing it."""

from collections import Counter
from contextlib import closing

from catalog import rows
from catalog.access.rules import Rules
from catalog.schema.knowledge import Document
from catalog.store import Catalog
from pipelines import parsers
from pipelines.sources import Source
from pipelines.sources.opening import open_with_state
from pipelines.steps.fetching import file_hash
from pipelines.steps.listing import Listed, survey
from ragtrail.common.text.characters import printable
from ragtrail.results.documents.sources import BatchSummary, Outcome, PlannedFile


def preview(catalog: Catalog, name: str) -> BatchSummary:
    """The summary names each affected file. It is for the operator's eyes, and nothing of it is stored."""
    rules = Rules(catalog.settings, name)
    with closing(open_with_state(catalog, rules)) as source:
        listing = survey(catalog, rules, source)
        known = {row.id: row for row in rows.find(catalog, Document, rules.documents)}
        files = [
            (each.entry.path, *_outcome(catalog, rules, source, each, known.get(each.document)))
            for each in listing.files
        ]
    files += [(catalog.keys.unseal(known[row.id].path), "deleted", None) for row in listing.gone if row.version]
    files += [(path, "excluded", reason) for path, reason in listing.excluded]
    affected = [
        PlannedFile(path=printable(path), outcome=outcome, reason=reason)
        for path, outcome, reason in files
        if outcome != "unchanged"
    ]
    counts = Counter[str](outcome for _, outcome, _ in files)
    return BatchSummary.model_validate(
        {"id": None, "source": rules.name, "error": listing.shortfall, "files": affected, **counts}
    )


def _outcome(
    catalog: Catalog, rules: Rules, source: Source, file: Listed, known: Document | None
) -> tuple[Outcome, str | None]:
    served = known if known and known.version and known.state == "present" else None
    if known and file.is_unchanged:
        return ("unchanged", None) if served and not served.outdated else ("failed", known.problem)
    try:
        parsers.check(file.entry.path, file.entry.size, rules.source.limits)
        if not served:
            return "added", None
        same = served.file_hash == file_hash(catalog.keys, rules.source.tenant, source.read(file.entry.path))
    except (parsers.UnreadableError, OSError) as error:
        return "failed", getattr(error, "strerror", None) or str(error)
    return "unchanged" if same else "changed", None
