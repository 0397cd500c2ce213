"""Short texts that no scrubber has seen, and that only erasing a person changes: labels, alerts and links."""

import sqlalchemy as sa

from catalog.database import in_groups
from catalog.schema import knowledge
from catalog.schema.doors import Credential, credentials
from catalog.schema.knowledge import contents, documents, excluded_files, readings, versions
from catalog.schema.notices import Alert, alerts
from catalog.store import Catalog
from governance.text_removal.contract import Edit, Edits, Expiry, Rewrite, StoredText


class KeyLabels(StoredText):
    """The operator's keys without a tenant are listed in every tenant."""

    columns = (credentials.c.label,)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        if erased := rewrite.erased:
            listed = (credentials.c.tenant == rewrite.tenant) | credentials.c.tenant.is_(None)
            yield Edit("key_labels", Credential, listed, lambda row: row._replace(label=erased.erase(row.label)))


class Alerts(StoredText):
    """They quote no document, but name sources, tables and tools, which may be called after someone."""

    columns = (alerts.c.message,)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        if erased := rewrite.erased:
            waiting = (alerts.c.tenant == rewrite.tenant) & alerts.c.message.is_not(None)
            yield Edit("alerts", Alert, waiting, lambda row: row._replace(message=erased.erase(row.message)))


class Links(StoredText):
    """A link goes with its version. One that names an erased person goes whole, since the rest would lead nowhere."""

    columns = (versions.c.url, readings.c.url)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        if not (erased := rewrite.erased):
            return

        def revise(row: knowledge.Version | knowledge.Reading) -> knowledge.Version | knowledge.Reading:
            link = catalog.keys.unseal(row.url) if row.url else ""
            return row._replace(url=None) if rewrite.may_change(link) and erased.occur_in(link) else row

        own = sa.exists().where(documents.c.id == versions.c.document, documents.c.tenant == rewrite.tenant)
        yield Edit("links", knowledge.Version, own & versions.c.url.is_not(None), revise)
        own = sa.exists().where(contents.c.id == readings.c.content, contents.c.tenant == rewrite.tenant)
        yield Edit(None, knowledge.Reading, own & readings.c.url.is_not(None), revise)


class ExcludedPaths(StoredText):
    """They are encrypted, and scrubbed only when shown, so a stricter policy has nothing to change."""

    columns = (excluded_files.c.path,)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        if not (erased := rewrite.erased):
            return

        def revise(row: knowledge.ExcludedFile) -> knowledge.ExcludedFile:
            path = catalog.keys.unseal(row.path)
            left = erased.erase(path, any_case=True)
            return row if left == path else row._replace(path=catalog.keys.seal(left))

        yield Edit("excluded_files", knowledge.ExcludedFile, excluded_files.c.tenant == rewrite.tenant, revise)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        """A document may have been excluded since it was indexed."""
        for group in in_groups(expiry.documents):
            yield Edit(None, knowledge.ExcludedFile, excluded_files.c.id.in_(group))
