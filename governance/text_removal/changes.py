"""The record of out-of-date answers. It holds no text, but a short digest of the sentences that changed."""

import secrets
from collections.abc import Collection

from catalog.database import in_groups
from catalog.schema.notices import UNCOMPARED, OutdatedAnswer, outdated_answers
from catalog.store import Catalog
from governance.text_removal.contract import Edit, Edits, Expiry, Rewrite, StoredText


class ChangeDigests(StoredText):
    """Once the sentences are rewritten or gone, their digest only has to keep the answers of one change together."""

    columns = ()

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        return _forgotten(catalog, rewrite.documents)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        return _forgotten(catalog, expiry.documents)


def _forgotten(catalog: Catalog, documents: Collection[str]) -> Edits:
    salt, at = secrets.token_hex(16), outdated_answers.c

    def revise(row: OutdatedAnswer) -> OutdatedAnswer:
        return row._replace(change=UNCOMPARED + catalog.keys.digest("change", salt, row.change, size=6))

    for group in in_groups(documents):
        yield Edit(None, OutdatedAnswer, at.document.in_(group) & ~at.change.startswith(UNCOMPARED), revise)
