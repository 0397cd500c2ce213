"""What Dagster shows of a source: its checks, and the counts of its steps.

No check blocks: a bad file is held back by itself, and the rest go on. No erasure reaches Dagster's history, so no
file's name may get here.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import dagster as dg

from catalog.access.identity import Identity
from catalog.schema.knowledge import Batch, Counts
from catalog.store import Catalog
from governance import status
from pipelines.orchestration.names import Pipeline
from ragtrail.results.documents.status import Problem, SourceStatus
from retrieval.projection import Projection

LEAST_COVERAGE = 0.95

_CHECKS = {
    "no_personal_data_left": ("scrubbed", "No file was held back, and a second look at a sample found nothing left."),
    "no_unreadable_files": ("scrubbed", "Every file was read in full."),
    "last_sync_succeeded": ("indexed", "The newest sync, from Dagster or the command line, reached its end."),
    # Dagster shows a broken freshness policy only on the asset's own page; a check shows in the graph.
    "fresh": ("indexed", "The last successful sync lies within the source's `fresh_within`."),
    "coverage": ("indexed", f"At least {LEAST_COVERAGE:.0%} of the files are served in their newest version."),
    "catalog_and_index_agree": ("indexed", "The index holds exactly the points and tags that the catalog describes."),
}
_HELD_BACK = "held back"
_WARNINGS = {"no_unreadable_files", "coverage"}
Metadata = dict[str, str | float | dict[str, int] | dg.TableMetadataValue]

_MOST_LISTED = 100


def specs(pipeline: Pipeline) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(name, asset=pipeline.key(step), description=text) for name, (step, text) in _CHECKS.items()
    ]


def source_state(catalog: Catalog, pipeline: Pipeline) -> SourceStatus:
    operator = Identity.operator(catalog.settings, catalog.settings.source(pipeline.name).tenant)
    (state,) = status.status(catalog, operator.within([pipeline.name]))
    return state


def results(catalog: Catalog, pipeline: Pipeline, state: SourceStatus) -> Iterator[dg.AssetCheckResult]:
    """The checks that need no index."""
    held = [each for each in state.problems if each.reason.startswith(_HELD_BACK)]
    unread = [each for each in state.problems if not each.reason.startswith(_HELD_BACK)]
    if held:
        yield _files_result(pipeline, "no_personal_data_left", "Held back", held)
    else:
        yield _second_look(catalog, pipeline)
    yield _files_result(pipeline, "no_unreadable_files", "Not read", unread)
    yield _result(pipeline, "last_sync_succeeded", state.error)
    yield freshness_result(pipeline, state.fresh)
    share = state.coverage or 0.0
    gap = "The source has no files." if state.coverage is None else f"Only {share:.1%} are up to date."
    yield _result(pipeline, "coverage", share < LEAST_COVERAGE and gap, coverage=share)


def _files_result(pipeline: Pipeline, name: str, label: str, files: list[Problem]) -> dg.AssetCheckResult:
    fault = files and f"{label}: {len(files):,}. `ragtrail status` names them."
    return _result(pipeline, name, fault, files=reason_table(files))


def _second_look(catalog: Catalog, pipeline: Pipeline) -> dg.AssetCheckResult:
    from governance.verification.personal_data import suspects  # slow to import

    found = suspects(catalog, pipeline.name)
    kinds = ", ".join(sorted(set[str]().union(*found.values())))
    fault = found and f"A sample may still hold {kinds}. `ragtrail verify` names the documents."
    return _result(pipeline, "no_personal_data_left", fault, is_warning=True, suspect_documents=len(found))


def freshness_result(pipeline: Pipeline, is_fresh: bool) -> dg.AssetCheckResult:
    return _result(pipeline, "fresh", not is_fresh and "The source is stale.")


def index_result(catalog: Catalog, projection: Projection, pipeline: Pipeline) -> dg.AssetCheckResult:
    from governance.verification.index import index_problems  # slow, and only a run needs it

    problems = index_problems(catalog, projection, pipeline.name)
    fault = problems and f"{problems[0]} `ragtrail verify --repair` rebuilds the index."
    return _result(pipeline, "catalog_and_index_agree", fault, problems=len(problems))


def _result(
    pipeline: Pipeline, name: str, fault: object, *, is_warning: bool = False, **metadata: float | dg.TableMetadataValue
) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=pipeline.key(_CHECKS[name][0]),
        check_name=name,
        passed=not fault,
        severity=dg.AssetCheckSeverity("WARN" if is_warning or name in _WARNINGS else "ERROR"),
        description=str(fault) if fault else None,
        metadata=metadata,
    )


def of_step(batch: Batch, counts: Counts, state: SourceStatus | None = None) -> Metadata:
    """`state` is the source's status, for the step that changes it."""
    described: Metadata = {"batch": batch.id, "started_by": batch.trigger}
    described |= {name: count for name, count in counts.items() if isinstance(count, int | float | dict)}
    if state is None:
        return described
    return described | {"documents": state.documents, "problem_files": reason_table(state.problems)}


def reason_table(problems: Sequence[Problem]) -> dg.TableMetadataValue:
    """How many files have each problem. `ragtrail status` names them."""
    reasons = Counter(each.reason for each in problems).most_common(_MOST_LISTED)
    schema = dg.TableSchema([dg.TableColumn("reason"), dg.TableColumn("files", "int")])
    return dg.MetadataValue.table([dg.TableRecord({"reason": text, "files": count}) for text, count in reasons], schema)
