"""Putting a file into a source's folder for its owner, and syncing the source."""

from contextlib import suppress

from catalog import rows
from catalog.access.identity import Identity
from catalog.access.rules import Rules
from catalog.audit import chain
from catalog.documents import names
from catalog.erasures import records
from catalog.schema.knowledge import Document
from catalog.store import Catalog
from governance import syncing
from governance.documents import listing
from pipelines.sources import nesting, uploads
from pipelines.sync import source_lock
from ragtrail.common.errors import ForbiddenError, NotFoundError, UsageError
from ragtrail.results.owners.documents import Uploaded
from retrieval.projection import Projection


def upload(
    catalog: Catalog, projection: Projection, identity: Identity, name: str, content: bytes, *, replace: bool
) -> Uploaded:
    rules, path = _destination(catalog, identity, name)
    uploads.check(rules.source, catalog.home, path, len(content))
    document = names.document_id(catalog.keys, identity.tenant, rules.name, path)
    _check_rights(catalog, identity, rules, path, document)
    with source_lock(catalog, rules.name):  # no sync sees the file half way, and two uploads take turns
        kept_as = uploads.store(rules.source, catalog.home, path, content, replace=replace)
        with catalog.write() as db:
            details = {"document": document, "bytes": len(content), "replaced": kept_as is not None}
            chain.append_by(catalog.keys, db, identity, "upload", "document", **details)
    # What a sync counts, and why it fails, may concern documents that the uploader may not read.
    outcome = syncing.sync_all(catalog, projection, [rules.name], dry_run=False, allow_deletes=False)
    with catalog.read() as db:
        found = listing.described(catalog, db, identity, document).get(document)
    is_named_in_full = name.endswith(f"/{path}")
    kept_as = kept_as if is_named_in_full else kept_as and uploads.KEPT
    return Uploaded(name=name, kept_as=kept_as, synced=not outcome.failures, document=found)


def _destination(catalog: Catalog, identity: Identity, name: str) -> tuple[Rules, str]:
    """A document may also be named as it is listed, with pseudonyms, or by its id."""
    source, _, path = name.partition("/")
    if source not in listing.managed_sources(catalog, identity):
        raise ForbiddenError("Uploading is for a source's owner and the admins; name the file as SOURCE/PATH.")
    rules = Rules(catalog.settings, source)
    if not rules.source.uploads:
        raise ForbiddenError("That source takes no uploads; the operator can allow them with `uploads: true`.")
    with suppress(NotFoundError), catalog.read() as db:
        if (document := names.find(catalog.keys, db, identity, name)).state == "present":
            source, path = document.source, catalog.keys.unseal(document.path)
    if source != rules.name:
        raise UsageError("That document is in another source.")
    return rules, path


def _check_rights(catalog: Catalog, identity: Identity, rules: Rules, path: str, document: str) -> None:
    """Else an upload could overwrite a forbidden file, or tell that it is there."""
    with catalog.read() as db:
        known = rows.find(db, Document, id=document)
        is_erased = document in records.of_documents(db, identity.tenant, "documents")
    is_admitted = identity.is_operator or not set(rules.grant(path).readers).isdisjoint(identity.principals)
    is_own = not nesting.in_other_sources(catalog, rules, [path])
    if not (is_admitted and is_own and all(identity.may_read(each) for each in known if each.state != "erased")):
        raise ForbiddenError("You may not read files in that place, so you cannot put one there.")
    if is_erased:
        raise UsageError("A document of that name was erased, and would not be read again; choose another name.")
