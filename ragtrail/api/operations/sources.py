"""Syncing sources and their rights, explaining access, accepting their held files, and trying the scrubber."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.documents import Name
from ragtrail.common.errors import UsageError
from ragtrail.results.documents.access import AccessExplanation
from ragtrail.results.documents.sources import Accepted, Refreshed, ScrubPreview, Synced

if TYPE_CHECKING:
    from ragtrail.api.local import Local


class Sources(Operations):
    @operation("POST", "/v1/sync", lane="ask")
    def sync(
        self,
        sources: Annotated[Sequence[str], Field(description="By default, all of them.")] = (),
        *,
        dry_run: Annotated[bool, Field(description="List what would change, and change nothing.")] = False,
        allow_deletes: Annotated[bool, Field(description="Go on if most files are gone.")] = False,
    ) -> Synced:
        """Bring the index up to date with the sources. One that fails is in `failures`, and stops no other."""
        from governance import syncing

        local = self._local
        names = _operators_sources(local, "Syncing", sources)
        if dry_run and not local.spans_tenants:  # it names excluded files, such as those of a source inside this one
            local.operator("A dry run", of_all_tenants=True)
        return syncing.sync_all(
            local.catalog, local.parts.projection, names, dry_run=dry_run, allow_deletes=allow_deletes
        )

    @operation("POST", "/v1/rights/refresh", lane="ask")
    def refresh_rights(
        self, sources: Annotated[Sequence[str], Field(description="By default, all that have rights.")] = ()
    ) -> Refreshed:
        """Ask the sources that have rights of their own who may read what. Nothing is embedded."""
        from pipelines import rights

        local = self._local
        names = _operators_sources(local, "Refreshing rights", sources)
        return rights.refresh_all(local.catalog, local.parts.projection, names)

    @operation("GET", "/v1/document/access")
    def access(
        self, name: Name, *, user: Annotated[str | None, Field(description="By default, you.")] = None
    ) -> AccessExplanation:
        """Why someone may or may not read a document that you may read. Asking about others takes an auditor."""
        from governance import synced_rights

        local = self._local
        viewer = person = local.identity_for(name)
        if user not in {None, viewer.user}:
            viewer.require("auditor", "Explaining someone else's access")
            access = local.parts.access
            identify = access.admit if local.catalog.settings.admitting(viewer.tenant) else access.identify
            person = identify(viewer.tenant, str(user))
        elif viewer.is_operator:
            raise UsageError("The operator may read everything; name a user.")
        return synced_rights.explain(local.catalog, viewer, name, person)

    @operation("POST", "/v1/sources/{source}/accept")
    def accept(self, source: str) -> Accepted:
        """Give a source's held files the readers that ragtrail.yaml names for them."""
        local = self._local
        _operators_sources(local, "Accepting held files", [source])
        if local.catalog.settings.uncut is not None:  # the file would then count as whole in every tenant
            local.operator("Accepting a ragtrail.yaml that lacks its last lines", of_all_tenants=True)
        return Accepted(source=source, accepted=local.parts.access.accept(source))

    @operation("POST", "/v1/scrub", lane="ask")
    def scrub(
        self, text: str, *, source: Annotated[str | None, Field(description="Use this source's policy.")] = None
    ) -> ScrubPreview:
        """Show what the scrubber makes of a text, and store nothing.

        It is for the operator, since it tells which pseudonym stands for a guessed value.
        """
        from privacy.scrubber import Scrubber

        local, action = self._local, "Trying the scrubber"
        if source is None:
            scrubber = Scrubber(local.catalog, local.operator(action).identity().tenant)
        else:
            _operators_sources(local, action, [source])
            chosen = local.catalog.settings.source(source)
            scrubber = Scrubber(local.catalog, chosen.tenant, chosen.pii)
        return ScrubPreview.model_validate(scrubber.scrub(text))


def _operators_sources(local: "Local", action: str, named: Sequence[str]) -> list[str]:
    """The named sources, or else all of the caller's. Anybody but their operator is refused."""
    # The operator on this machine needs no identity. Making one would apply widened readers before a sync's
    # listing has shown which files are gone, and so open their old versions to the new readers.
    if not (local.caller.is_operator and local.caller.proof == "machine"):
        local.operator(action)
    local.catalog.reload_settings()
    if not local.spans_tenants:
        local.within(named)
    settings, tenant = local.catalog.settings, local.caller.tenant
    if not settings.sources:
        raise UsageError("There are no sources yet; add one with `ragtrail add FOLDER`.")
    tenants = [settings.choose_tenant(tenant)] if tenant else settings.tenant_names
    for name in named:
        if (own := settings.source(name).tenant) not in tenants:
            raise UsageError(f"Source '{name}' belongs to tenant '{own}'; leave out --tenant.")
    return [name for name in dict.fromkeys(named or settings.sources) if settings.source(name).tenant in tenants]
