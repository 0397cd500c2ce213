"""The files that a source's last sync left out, by name."""

from catalog import rows
from catalog.access.identity import Identity
from catalog.access.rules import Rules
from catalog.documents.names import ERASED
from catalog.schema import knowledge
from catalog.store import Catalog
from privacy import vault
from privacy.scrubber import Scrubber
from ragtrail.common.errors import NotFoundError
from ragtrail.results.documents.status import ExcludedFile, ExcludedFiles


def page(catalog: Catalog, identity: Identity, source: str, limit: int, offset: int) -> ExcludedFiles:
    """Files are often excluded to keep them secret. So only the owner is told, and only of those open to them."""
    if source not in identity.sources or not (
        identity.is_operator or catalog.settings.source(source).owner == identity.user
    ):
        raise NotFoundError("You own no source of that name.")
    rules = Rules(catalog.settings, source)
    stored = rows.find(catalog, knowledge.ExcludedFile, tenant=identity.tenant, source=source)
    files = sorted((catalog.keys.unseal(row.path), row.reason) for row in stored)
    files = [(path, reason) for path, reason in files if identity.is_operator or _is_open(rules, identity, path)]
    shown = [
        ExcludedFile(path=_displayed(catalog, rules, path), reason=reason) for path, reason in files[offset:][:limit]
    ]
    return ExcludedFiles(files=shown, total=len(files))


def _is_open(rules: Rules, identity: Identity, path: str) -> bool:
    """The path may be a folder's. One from which a name was erased no longer tells which rule applies."""
    grants = (rules.grant(each) for each in (path, f"{path}/x"))
    is_known = ERASED not in path or not rules.source.rules
    return is_known and all(not set(grant.readers).isdisjoint(identity.principals) for grant in grants)


def _displayed(catalog: Catalog, rules: Rules, path: str) -> str:
    policy = rules.source.pii
    scrubbed = Scrubber(catalog, rules.source.tenant, policy).scrub_file_name(path)
    return vault.restore(scrubbed.text, scrubbed.restorable, policy.shows)
