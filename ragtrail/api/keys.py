"""Listing and revoking keys. A leaked one cannot wait until ragtrail.yaml is mended, so these need no valid file."""

from os import PathLike

from catalog.access import credentials
from catalog.store import Catalog
from ragtrail.common.environment import find_home
from ragtrail.results.serving.people import Key, Keys, Revoked


def keys(folder: str | PathLike[str] | None = None, *, tenant: str | None = None, user: str | None = None) -> Keys:
    """Keys, unused sign-in links and signed-in browsers."""
    with Catalog(find_home(folder), despite_faults=True) as catalog:
        return Keys(keys=[Key.model_validate(each) for each in credentials.listing(catalog, tenant, user)])


def revoke(
    key: str, folder: str | PathLike[str] | None = None, *, tenant: str | None = None, user: str | None = None
) -> Revoked:
    """End a key, link or sign-in, by its id or its token."""
    with Catalog(find_home(folder), despite_faults=True) as catalog:
        return Revoked(revoked=credentials.revoke(catalog, key.strip(), tenant, user))
