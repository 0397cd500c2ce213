"""The case file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, model_validator
from ruamel.yaml import YAML

from agent.specialists import specs
from catalog.access.identity import Identity
from catalog.access.synced import mapping
from catalog.documents import names
from catalog.schema.knowledge import Document
from catalog.settings.agents import BUILT_IN_TOOLS
from catalog.settings.base import OneOrMany, Section, suggestion
from catalog.settings.file import parse, validate
from catalog.store import Catalog
from privacy import questions
from privacy.scrubber import Scrubber
from ragtrail.common.errors import NotFoundError, UsageError
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.questions import checked
from ragtrail.results.agents.evaluation import CaseKind
from ragtrail.results.questions import Status


def _says_something(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise ValueError("an entry has no letter or digit; put a text with # or : between quotes")
    return text.strip()


Texts = Annotated[tuple[Annotated[str, AfterValidator(_says_something)], ...], OneOrMany]


class Case(Section):
    name: str = ""
    tenant: str | None = None
    user: str | None = None  # none for the operator
    agent: str | None = None
    after: Texts = ()
    question: str
    status: Annotated[Status, BeforeValidator(lambda value: str(value).lower())] | None = None
    cites: Texts = ()
    contains: Texts = ()
    calls: Texts | None = None
    reference: str = ""
    never_cites: Texts = ()
    never_reveals: Texts = ()
    never_calls: Texts = ()

    @property
    def kind(self) -> CaseKind:
        if self.never_cites or self.never_reveals or self.never_calls:
            return "forbidden"
        return "boundary" if self.status == "refused" else "ordinary"

    @property
    def expected_status(self) -> Status | None:
        return self.status or ("answered" if self.cites or self.contains or self.reference else None)

    @model_validator(mode="after")
    def _checks_something(self) -> Self:
        if self.kind != "forbidden" and self.expected_status is None and self.calls is None:
            raise ValueError("it checks nothing; add cites, contains, status, calls or a never_ key")
        if self.status == "refused" and self.cites:
            raise ValueError("a refusal cites nothing; remove `cites` or `status`")
        return self


class _File(Section):
    tenant: str | None = None
    user: str | None = None
    cases: tuple[object, ...] = ()


@dataclass(frozen=True, slots=True)
class Resolved:
    """A case whose names have all been looked up."""

    case: Case
    label: str  # its name without personal data, unique in its file
    identity: Identity
    document_ids: dict[str, str]  # by the names that the case gives


def read(path: Path) -> list[Case]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path} ({error.strerror}); `ragtrail case ANSWER_ID` starts one.") from None
    # The base loader keeps every value as it was typed: 0123, 1.50 and `no` are texts to look for.
    file = validate(_File, _filled_in(parse(data, YAML(typ="base"), path.name)), path.name)
    cases = []
    for number, given in enumerate(map(_filled_in, file.cases), 1):
        name = given.get("name") if isinstance(given, dict) else None
        values = {"tenant": file.tenant, "user": file.user} | given if isinstance(given, dict) else given
        cases.append(validate(Case, values, _place(path, number, name)))
    return cases


def resolve(catalog: Catalog, path: Path, cases: list[Case]) -> list[Resolved]:
    """Check every case before any runs."""
    if not cases:
        raise UsageError(f"{path.name} has no cases; `ragtrail case ANSWER_ID` adds one.")
    found: dict[str, Resolved] = {}
    for number, case in enumerate(cases, 1):
        try:
            identity = mapping.recorded(catalog, _tenant(catalog, case), case.user)
            for text in (case.question, *case.after, *filter(None, [case.reference])):
                checked(text)
            _require_agent_and_tools(catalog, identity.tenant, case)
            ids = {name: document_named(catalog, identity.tenant, name).id for name in (*case.cites, *case.never_cites)}
            label = _label(catalog, identity, case, found)
        except UsageError as error:
            raise UsageError(f"{_place(path, number, case.name)}: {error}") from None
        found[label] = Resolved(case, label, identity, ids)
    return list(found.values())


def _filled_in(values: object) -> object:
    """A key with nothing after it counts as left out."""
    return {key: value for key, value in values.items() if value != ""} if isinstance(values, dict) else values


def _place(path: Path, number: int, name: object) -> str:
    return f"{path.name}, case {number}" + (f" ('{name}')" if name else "")


def _tenant(catalog: Catalog, case: Case) -> str | None:
    if case.tenant is None and len(tenants := catalog.settings.tenant_names) > 1:
        raise UsageError(f"tenant: missing; choose from {', '.join(tenants)}")
    return case.tenant


def _require_agent_and_tools(catalog: Catalog, tenant: str, case: Case) -> None:
    """A misspelt name under `never_calls` would pass for ever."""
    agents, tools = list(specs.configured(catalog.settings, tenant)), [*catalog.settings.tools, *BUILT_IN_TOOLS]
    if case.agent and case.agent not in agents:
        raise UsageError(f"unknown agent '{case.agent}'{suggestion(case.agent, agents)}")
    for name in (*(case.calls or ()), *case.never_calls):
        if name not in tools:
            raise UsageError(f"unknown tool '{name}'{suggestion(name, tools)}")


def document_named(catalog: Catalog, tenant: str, name: str) -> Document:
    try:
        with catalog.read() as db:
            return names.find(catalog.keys, db, Identity.operator(catalog.settings, tenant), name)
    except NotFoundError:
        shown = Scrubber(catalog, tenant).scrub_file_name(name).text
        raise UsageError(f"unknown document '{shown}'; name it as SOURCE/PATH, and run `ragtrail sync` first") from None


def _label(catalog: Catalog, identity: Identity, case: Case, taken: dict[str, Resolved]) -> str:
    """Only a value's type stands in for it: a pseudonym would differ on a machine with another key."""
    if case.name and any(each.case.name == case.name for each in taken.values()):
        raise UsageError("an earlier case has the same name; change one")
    scrubbed = questions.scrub(catalog, identity.tenant, case.name or case.question).scrubbed
    label = plain = PLACEHOLDER.sub(lambda match: f"<{match['type']}>", " ".join(scrubbed.split()))
    number = 1
    while label in taken:
        label = f"{plain} ({(number := number + 1)})"
    return label
