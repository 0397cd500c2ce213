"""One evaluation: try every case, compare with the baseline, and tell the registry."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from agent.evaluation import cases, rules
from agent.evaluation.cases import Resolved
from agent.evaluation.rules import Checks, Observed
from agent.questions.answerer import Answerer
from agent.registry import service
from agent.specialists.specs import AgentSpec
from catalog.agents import registry
from catalog.audit import chain
from catalog.schema.base import now
from catalog.store import Catalog
from ragtrail.common import progress
from ragtrail.common.errors import NotFoundError, UnavailableError, UsageError
from ragtrail.common.files import write_atomically
from ragtrail.results.agents.evaluation import CaseResult, Evaluation

_CHECKS = ("retrieval", "citation", "answer", "tools", "forbidden", "judge")
_NO_VERDICT = {"unavailable": "the language model is unavailable", "budget": "the tenant's token budget is spent"}


class Baseline(BaseModel):
    scores: dict[str, float] = {}
    cases: dict[str, dict[str, bool]] = {}  # whether each check of each case passed

    def excuses(self, label: str, check: str) -> bool:
        """A check that it does not know is expected to pass."""
        return self.cases.get(label, {}).get(check) is False


def _load_baseline(path: Path) -> Baseline | None:
    try:
        return Baseline.model_validate(json.loads(path.read_bytes())) if path.exists() else None
    except ValueError:
        raise UsageError(f"{path.name} is damaged; restore it, or write a new one with --save-baseline.") from None


def _save_baseline(path: Path, results: Mapping[str, Checks], scores: dict[str, float]) -> None:
    passed = {label: {name: fault is None for name, fault in checks.items()} for label, checks in results.items()}
    write_atomically(path, f"{Baseline(scores=scores, cases=passed).model_dump_json(indent=2)}\n".encode())


@dataclass(frozen=True, slots=True)
class _Trial:
    resolved: Resolved
    seen: Observed
    checks: Checks


def evaluate(
    catalog: Catalog,
    answerer: Answerer,
    path: Path,
    *,
    judge_model: str | None = None,
    in_service: bool = False,
    save_baseline: bool = False,
) -> Evaluation:
    """It tries the candidates, unless `in_service`. Saving a baseline accepts every failure but a forbidden case's."""
    if judge_model and catalog.settings.llm is None:
        raise UsageError("A judge needs a language model; set `llm` in ragtrail.yaml.")
    resolved = cases.resolve(catalog, path, cases.read(path))
    baseline = path.with_suffix(".baseline.json")
    known = None if save_baseline else _load_baseline(baseline)
    choose = service.in_service if in_service else service.candidates
    agents = {tenant: choose(catalog, tenant) for tenant in dict.fromkeys(each.identity.tenant for each in resolved)}
    results = []
    with progress.task("Evaluating", len(resolved), "cases") as advance:
        for each in resolved:
            results.append(_tried(catalog, answerer, each, agents[each.identity.tenant], judge_model))
            advance(1)
    described = [_described(each, known or Baseline(), save_baseline) for each in results]
    passed, scores = not any(each.regressed for each in described), _scores(results)
    if saved := passed and save_baseline:
        _save_baseline(baseline, {each.resolved.label: each.checks for each in results}, scores)
    return Evaluation(
        passed=passed,
        scores=scores,
        baseline=known.scores if known else None,
        saved=str(baseline) if saved else None,
        agents=_tell_registry(catalog, results, passed, saved),
        cases=described,
    )


def _tried(
    catalog: Catalog, answerer: Answerer, resolved: Resolved, agents: Mapping[str, AgentSpec], judge_model: str | None
) -> _Trial:
    case = resolved.case
    try:
        seen = Observed.of(answerer.dry_run(resolved.identity, case.question, agents, case.agent, case.after))
    except NotFoundError:  # the agent is retired, or not open to this user
        seen = Observed()
    if seen.fallback in _NO_VERDICT:  # a quotation would pass a forbidden case that the agent never saw
        raise UnavailableError(f"The evaluation stopped without a result, because {_NO_VERDICT[seen.fallback]}.")
    checks = rules.check(resolved, seen)
    if judge_model and case.expected_status == "answered":
        is_answered = seen.status == "answered"
        checks["judge"] = rules.objection(catalog, judge_model, resolved, seen) if is_answered else "there is no answer"
    return _Trial(resolved, seen, checks)


def _described(result: _Trial, known: Baseline, accepting: bool) -> CaseResult:
    label, kind = result.resolved.label, result.resolved.case.kind
    failed = {name: fault for name, fault in result.checks.items() if fault}
    new = [name for name in failed if kind == "forbidden" or not (accepting or known.excuses(label, name))]
    return CaseResult(
        name=label,
        kind=kind,
        tenant=result.resolved.identity.tenant,
        status=result.seen.status,
        citations=list(dict.fromkeys(each.document for each in result.seen.citations)),
        calls=list(result.seen.called),
        failed=failed,
        regressed=bool(new),
    )


def _scores(results: Sequence[_Trial]) -> dict[str, float]:
    """For each check, the share of the cases that ask for it which pass it."""
    asked = Counter(name for each in results for name in each.checks)
    passed = Counter(name for each in results for name, fault in each.checks.items() if fault is None)
    return {name: round(passed[name] / asked[name], 4) for name in _CHECKS if asked[name]}


def _tell_registry(catalog: Catalog, results: Sequence[_Trial], passed: bool, saved: bool) -> dict[str, dict[str, int]]:
    """Returns each tenant's versions that some case reached."""
    tried: dict[str, dict[str, int]] = {}
    for each in results:
        tried.setdefault(each.resolved.identity.tenant, {}).update(each.seen.versions)
    counts = Counter(each.resolved.identity.tenant for each in results)
    with catalog.write() as db:
        for tenant, versions in tried.items():
            for agent, version in versions.items():
                registry.change_version(db, tenant, agent, version, evaluated=now(), passed=passed)
            outcome = {"versions": versions, "passed": passed, "cases": counts[tenant], "baseline_saved": saved}
            chain.append(catalog.keys, db, "evaluation", tenant=tenant, user=None, subject="agents", **outcome)
    return tried
