"""Turning a recorded answer into a case."""

from pathlib import Path

from agent.evaluation import cases
from agent.specialists import specs
from catalog.agents import sessions
from catalog.erasures.screening import map_texts
from catalog.schema.verified import VerifiedAnswer
from catalog.settings.file import rewriting, validate
from catalog.store import Catalog
from catalog.verified import stored
from privacy import questions
from ragtrail.common.errors import UsageError
from ragtrail.results.agents.evaluation import AddedCase
from ragtrail.results.governance.audit import Audit

_EARLIER_QUESTIONS = 3
#: Some keys of a case, as its file has them.
Entry = dict[str, str | list[str]]


def add_case(catalog: Catalog, record: Audit, path: Path, name: str | None, expected: Entry) -> AddedCase:
    """Append a case that expects what `expected` says or, without that, what the answer did.

    `record` is the operator's, with pseudonyms.
    """
    if not record.question:
        raise UsageError("That answer's text has been erased or has expired; ask the question again.")
    entry: Entry = {
        "name": questions.scrub(catalog, record.tenant, name).scrubbed if name else f"answer {record.id}",
        "tenant": record.tenant,
        "user": record.user or "",
        "agent": _chosen_agent(catalog, record),
        "after": _earlier(catalog, record),
        "question": record.question,
    }
    entry |= _scrubbed(catalog, record.tenant, expected) if expected else _as_it_was(record)
    return _append(catalog, path, entry)


def add_verified(catalog: Catalog, row: VerifiedAnswer, path: Path, name: str | None) -> AddedCase:
    """The case file has other readers than the documents have, so only an answer for everyone is its reference."""
    entry: Entry = {
        "name": questions.scrub(catalog, row.tenant, name).scrubbed if name else f"verified {row.id}",
        "tenant": row.tenant,
        "question": row.question,
        "status": "answered",
        "cites": stored.document_names(catalog, row),
        "reference": row.answer if stored.is_public(catalog, row) else "",
    }
    return _append(catalog, path, entry)


def _append(catalog: Catalog, path: Path, entry: Entry) -> AddedCase:
    entry = {key: value for key, value in entry.items() if value}
    existing = cases.read(path) if path.exists() else []
    if any(each.name == entry["name"] for each in existing):
        raise UsageError(f"{path.name} has a case called '{entry['name']}' already; give another --name.")
    cases.resolve(catalog, Path("Addition"), [validate(cases.Case, entry, "The new case")])
    with rewriting(path) as document:
        if "user" not in entry and document.get("user"):
            raise UsageError(f"The operator asked that, but {path.name} has a default `user`; ask again with --as.")
        document["cases"] = document.get("cases") or []
        document["cases"].append(entry)
    return AddedCase(file=str(path), case=entry)


def _as_it_was(record: Audit) -> Entry:
    """Not the answer's text: the case file has other readers than the documents have."""
    if record.status == "failed" or any(each.rating == "bad" for each in record.ratings):
        raise UsageError("That answer failed or was rated bad; say what is right with --cites, --contains or --status.")
    called = (step["tool"] for step in record.steps if step["step"] == "tool" and "version" in step)
    return {
        "status": record.status,
        "cites": list(dict.fromkeys(each.document for each in record.citations if each.state != "erased")),
        "calls": [name for name in dict.fromkeys(called) if name != "search"],
    }


def _scrubbed(catalog: Catalog, tenant: str, expected: Entry) -> Entry:
    def text(typed: str) -> str:
        return questions.scrub(catalog, tenant, typed).scrubbed

    def document(typed: str) -> str:
        return cases.document_named(catalog, tenant, typed).name

    how = {"cites": document, "never_cites": document, "contains": text, "never_reveals": text}
    return {key: map_texts(value, how.get(key, str)) for key, value in expected.items()}


def _chosen_agent(catalog: Catalog, record: Audit) -> str:
    """Only an agent that the router would not reach is named, so that the case tests the routing too."""
    first = next((step["agent"] for step in record.steps if step["step"] == "agent"), record.agent)
    spec = specs.configured(catalog.settings, record.tenant).get(first)
    is_apart = spec and (spec.environment != "production" or (first == specs.QUOTER and catalog.settings.llm))
    return first if is_apart else ""


def _earlier(catalog: Catalog, record: Audit) -> list[str]:
    if record.session is None:
        return []
    return [each.question for each in sessions.texts(catalog, record.session, _EARLIER_QUESTIONS, before=record.id)]
