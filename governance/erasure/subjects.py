"""Erasing a person from every version, file name, link and answer. The rest of each text stays."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.database import in_groups
from catalog.documents.names import ERASED
from catalog.erasures.mentions import Mentions, marks_of, sieve
from catalog.schema.erasure import SubjectMarks
from catalog.schema.knowledge import Document, contents, documents, pseudonyms, vault
from catalog.store import Catalog
from governance import text_removal
from governance.erasure import replaced_files, spellings
from governance.erasure.receipt import Extent
from governance.text_removal import rewriting
from governance.text_removal.contract import Origin, Revision, Rewrite
from pipelines.indexing import erased_people
from pipelines.indexing.erased_people import Traces
from privacy import vault as pseudonym_vault
from privacy.scrubber import Scrubber, tenant_policy
from ragtrail.common.text.characters import PLACEHOLDER, printable
from ragtrail.common.text.replacing import replacer
from ragtrail.common.text.scrubbed import ScrubbedText
from ragtrail.results.governance.upkeep import Redacted

_KIND = "answer redacted"

Sieve = Callable[[str], bool]


@dataclass(frozen=True, slots=True)
class Sieves:
    """Quick tests that only someone who knows the values can make: for those, and for their pseudonyms as well."""

    values: Sieve = lambda text: True
    pseudonyms_too: Sieve = lambda text: True


@dataclass(slots=True)
class _Found:
    versions: int = 0
    mentions: int = 0
    traces: Traces = field(default_factory=Traces)


class _Renaming(NamedTuple):
    old: str
    new: ScrubbedText
    path: str


class Suspects(NamedTuple):
    pseudonyms: set[str]  # those whose values mention the person
    texts: set[str]  # the ids of all that may


def marks(catalog: Catalog, tenant: str, values: Sequence[str]) -> tuple[SubjectMarks, Sieves]:
    anyhow, capitalised = set[str](), set[str]()
    for value in values:
        in_any_case, with_a_capital = spellings.of(catalog, printable(value).strip())
        anyhow, capitalised = anyhow | in_any_case, capitalised | with_a_capital
    in_the_clear = Mentions(catalog.keys, tenant, [marks_of(catalog.keys, tenant, anyhow, capitalised)])
    kinds, written = tenant_policy(catalog.settings, tenant).types, anyhow | capitalised
    may_mention = sieve(written)
    hashed = {pseudonym_vault.Value.of(catalog.keys, tenant, kind, each) for kind in kinds for each in written}
    with catalog.read() as db:
        # Cards, and values seen only in questions, have a pseudonym but no entry in the vault.
        names = set(pseudonym_vault.assign(db, tenant, hashed, register=False).values())
        names |= _behind_pseudonyms(catalog, db, tenant, in_the_clear, may_mention).pseudonyms
    return marks_of(catalog.keys, tenant, anyhow | names, capitalised), Sieves(may_mention, _either(may_mention, names))


def _either(values: Sieve, names: set[str]) -> Sieve:
    return lambda text: values(text) or ("<" in text and any(each[0] in names for each in PLACEHOLDER.finditer(text)))


def _behind_pseudonyms(
    catalog: Catalog, db: sa.Connection, tenant: str, mentions: Mentions, may_mention: Sieve
) -> Suspects:
    """The pseudonyms whose values mention the person, such as a mail address; and the texts that hold them."""
    theirs: dict[str, bool] = {}
    holders = set()
    own = sa.select(contents.c.id).where(contents.c.tenant == tenant)
    for content, name, sealed in db.execute(sa.select(vault).where(vault.c.content.in_(own))):
        if name not in theirs:
            value = catalog.keys.unseal(sealed) if sealed else ""
            theirs[name] = (may_mention(value) and mentions.occur_in(value)) or mentions.occur_in(name)
        if theirs[name]:
            holders.add(content)
    return Suspects({name for name, is_theirs in theirs.items() if is_theirs}, holders)


def suspects(catalog: Catalog, tenant: str, mentions: Mentions, may_mention: Sieve) -> Suspects:
    with catalog.read() as db:
        names, holders = _behind_pseudonyms(catalog, db, tenant, mentions, may_mention)
        texts = sa.select(contents.c.id, contents.c.text).where(contents.c.tenant == tenant)
        holders |= {row.id for row in db.execute(texts.execution_options(yield_per=100)) if may_mention(row.text)}
    return Suspects(names, holders)


def reach(catalog: Catalog, tenant: str, marks: SubjectMarks, carry_out: bool, sieves: Sieves) -> Extent:
    mentions = Mentions(catalog.keys, tenant, [marks])
    suspected = suspects(catalog, tenant, mentions, sieves.values)
    texts, found = _in_texts(catalog, mentions, suspected.texts)
    named = named_documents(catalog, tenant)
    renamed = dict(_in_paths(catalog, named, mentions, sieves.values, found))
    # What depends on knowing where the whole name stood comes before the texts lose it.
    rewrite = _rewrite(tenant, mentions, sieves.pseudonyms_too, found, renamed)
    counts = text_removal.remove(catalog, rewrite, carry_out=carry_out)
    files = replaced_files.erase_subject(catalog, named, texts, renamed, carry_out=carry_out)
    if carry_out:
        for document, (old, new, path) in renamed.items():
            rewriting.rename(catalog, tenant, document, old, new, _KIND, path)
        for content_id, content in rewriting.load(catalog, texts):
            redacted = erased_people.of(content, mentions)
            swap = rewriting.Swap(content_id, content, redacted.changed, redacted.traces.erase)
            rewriting.replace(catalog, tenant, swap, _KIND)
        _forget_pseudonyms(catalog, tenant, suspected.pseudonyms)
    affected = (row for row in named if row.id in found or row.id in renamed)
    listed = [(row, _redacted(row, found.get(row.id, _Found()), row.id in renamed)) for row in affected]
    return Extent(listed, {**counts, **files.counts}, files.left)


def named_documents(catalog: Catalog, tenant: str) -> list[Document]:
    return rows.find(catalog, Document, documents.c.state != "erased", tenant=tenant)


def _redacted(row: Document, found: _Found, in_name: bool) -> Redacted:
    return Redacted(document=row.name, versions=found.versions, mentions=found.mentions, in_name=in_name)


def _rewrite(
    tenant: str, mentions: Mentions, may_mention: Sieve, found: Mapping[str, _Found], renamed: Mapping[str, _Renaming]
) -> Rewrite:
    """What drew on a document loses all by which that knew the person. Other text loses only the whole name."""

    def revision(origin: Origin) -> Revision:
        traces = Traces(pseudonyms={name for name, value in origin.originals.items() if mentions.occur_in(value)})
        traces = reduce(or_, (found[each].traces for each in origin.documents if each in found), traces)
        rename = replacer({renamed[each].old: renamed[each].new for each in origin.documents if each in renamed})

        def change(text: str) -> str:
            text = rename(text)
            return traces.erase(mentions.erase(text) if may_mention(text) else text)

        kept = {name: value for name, value in origin.originals.items() if change(name) == name}
        return Revision(change, kept)

    return Rewrite(tenant, found.keys() | renamed.keys(), revision, mentions, may_mention)


def _in_texts(catalog: Catalog, mentions: Mentions, suspected: set[str]) -> tuple[list[str], dict[str, _Found]]:
    """The texts that mention the person, and what that comes to for each document."""
    counts, traces = Counter[str](), {}
    for content_id, content in rewriting.load(catalog, suspected):
        if (redacted := erased_people.of(content, mentions)).changed.findings:
            counts[content_id], traces[content_id] = len(redacted.changed.findings), redacted.traces
    found: dict[str, _Found] = defaultdict(_Found)
    for document, content_id in rewriting.holders(catalog, counts):
        each = found[document]
        each.versions, each.mentions = each.versions + 1, each.mentions + counts[content_id]
        each.traces |= traces[content_id]
    return list(counts), dict(found)


def parts_by_document(catalog: Catalog, mentions: Mentions, suspected: set[str]) -> dict[str, set[str]]:
    """The parts of the name that each document's own text gives away."""
    return {document: each.traces.parts for document, each in _in_texts(catalog, mentions, suspected)[1].items()}


def erased_path(path: str, mentions: Mentions, parts: set[str]) -> str:
    return replacer(dict.fromkeys(parts, ERASED), ignore_case=True)(mentions.erase(path, any_case=True))


def _in_paths(
    catalog: Catalog, named: Sequence[Document], mentions: Mentions, may_mention: Sieve, found: Mapping[str, _Found]
) -> Iterator[tuple[str, _Renaming]]:
    for row in named:
        path, parts = catalog.keys.unseal(row.path), found[row.id].traces.parts if row.id in found else set()
        if (parts or may_mention(path)) and (erased := erased_path(path, mentions, parts)) != path:
            source = catalog.settings.sources.get(row.source)
            scrubber = Scrubber(catalog, row.tenant, source.pii if source else None)
            yield row.id, _Renaming(row.name, rewriting.name_of(catalog, scrubber, row, erased), erased)


def _forget_pseudonyms(catalog: Catalog, tenant: str, names: set[str]) -> None:
    with catalog.write() as db:
        for group in in_groups(names):
            db.execute(sa.delete(pseudonyms).where(pseudonyms.c.tenant == tenant, pseudonyms.c.pseudonym.in_(group)))
