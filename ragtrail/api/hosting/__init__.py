"""What a server needs beyond a client: signing people in, upkeep and figures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple, cast

from catalog.access import credentials
from catalog.schema.base import now
from catalog.settings import file
from catalog.settings.server import Oidc, Proxy, Server
from governance import monitoring
from ragtrail.api import forwarding
from ragtrail.api.caller import Caller
from ragtrail.api.client import Client
from ragtrail.api.hosting import sign_on
from ragtrail.api.hosting.sign_on import Person
from ragtrail.api.knowledge_base import KnowledgeBase
from ragtrail.api.local import ENDED, Local
from ragtrail.common.errors import ForbiddenError, UnauthenticatedError, UnavailableError
from ragtrail.results.serving.people import Proof
from ragtrail.results.serving.server import Figures, Health

__all__ = [
    "ENDED",
    "Cookie",
    "Host",
    "Oidc",
    "Person",
    "Proxy",
    "Server",
    "caller_of",
    "for_a_model",
    "watched",
]


class Cookie(NamedTuple):
    token: str
    lasts: timedelta


class Host:
    def __init__(self, base: KnowledgeBase) -> None:
        self.base, self._parts, self._catalog = base, base.parts, base.parts.catalog
        self._storage = self._catalog.settings.storage  # opened once; a change takes a restart
        self.id = self._catalog.id
        self.announcement = forwarding.Announcement(self._catalog.home, self._catalog.keys)

    @property
    def server(self) -> Server:
        """As ragtrail.yaml has it now."""
        self._catalog.reload_settings()
        return self._catalog.settings.server

    @property
    def has_language_model(self) -> bool:
        return self._catalog.settings.llm is not None

    def sign_in(self, token: str, *, replacing: str | None) -> tuple[Client, Cookie]:
        """Trade the token of a link, or a key, for a browser's cookie."""
        from governance.users import links

        self._parts.access.refresh()
        link = credentials.find(self._catalog, token.strip(), "link")
        is_void = link is not None and not links.still_holds(self._catalog, link)
        cookie = None if is_void else credentials.sign_in(self._catalog, token.strip())
        if cookie is None:
            raise UnauthenticatedError("This link or key is unknown, used or expired; ask the operator for a new one.")
        return self._signed_in(cookie, replacing)

    def sign_on(self, provider: Oidc, person: Person, *, replacing: str | None) -> tuple[Client, Cookie]:
        """A browser's cookie for someone who has just signed in at the identity provider."""
        return self._signed_in(sign_on.issue_cookie(self._parts, provider, person), replacing)

    def _signed_in(self, cookie: credentials.Issued, replacing: str | None) -> tuple[Client, Cookie]:
        client = self.base.as_holder(cookie.token, "cookie")
        if replacing:
            self.sign_out(replacing)
        return client, Cookie(cookie.token, cookie.expires - now() if cookie.expires else self.server.sign_in_lasts)

    def sign_out(self, cookie: str) -> bool:
        return bool(credentials.sign_out(self._catalog, cookie))

    def as_signed_on(self, way: Oidc | Proxy, person: Person, proof: Proof) -> Client:
        return self.base.as_caller(sign_on.admit(self._parts, way, person, proof))

    def passes_users_on(self, key: str) -> bool:
        return credentials.find(self._catalog, key, "open-webui") is not None

    def as_passed_on(self, key: str, address: str) -> Client:
        return self.base.as_caller(sign_on.passed_on(self._parts, key, address))

    def require_current_settings(self) -> None:
        """A command hands its work only to a server that sees what it would see."""
        self._catalog.reload_settings()
        if self._catalog.settings_problem or self._catalog.settings.storage != self._storage:
            raise UnavailableError("This server is not using ragtrail.yaml as it is now.")

    def require_same_sync(self, client: Client, sources: Sequence[str], surroundings: str) -> None:
        """Only folders qualify: what reaches a remote source depends on more of the environment than can be listed."""
        from pipelines.sources.location import place

        cast(Local, client.backend).on_machine()
        home, configured = self._catalog.home, self._catalog.settings.sources
        places = [place(each, home) for name, each in configured.items() if name in (sources or configured)]
        is_same = surroundings == self.announcement.surroundings() and not file.nacos_in(file.read(home))
        if not (is_same and all(each and each.startswith("/") for each in places)):
            raise UnavailableError("This server might sync otherwise than the command would.")

    def health(self) -> Health:
        self._parts.access.refresh()
        return monitoring.health(self._catalog, self._parts.projection)

    def is_monitor(self, key: str) -> bool:
        return credentials.find(self._catalog, key, "metrics") is not None

    def figures(self, tenants: Sequence[str] | None = None) -> Figures:
        self._catalog.reload_settings()
        return monitoring.figures(self._catalog, tenants or self._catalog.settings.tenant_names)

    def monitored_tenant(self, client: Client) -> str | None:
        """The one tenant to whose figures a caller is limited, if they are."""
        local = cast(Local, client.backend)
        if not local.caller.is_operator:
            raise ForbiddenError("The metrics take a key from `ragtrail key create --metrics`.")
        return None if local.spans_tenants else local.caller.tenant

    def warm_up(self) -> None:
        self._parts.warm_up()

    def notice_departures(self) -> None:
        self._parts.access.notice_departures()

    def finish_interrupted_work(self) -> bool:
        with self._parts.delivering_alerts():
            return self._parts.finish_interrupted_work()

    def compare_documents(self) -> Iterator[int]:
        """Look for conflicts in what has changed, a few documents at a step. A sync that runs has the index first."""
        from governance.conflicts import keeping
        from pipelines.sync import is_running

        catalog = self._catalog
        for tenant in keeping.waiting_tenants(catalog):
            steps = keeping.catch_up(catalog, self._parts.searcher, tenant)
            while not is_running(catalog) and (done := next(steps, 0)):
                yield done

    def release_index(self) -> None:
        self._parts.projection.close()


def caller_of(client: Client) -> Caller:
    return cast(Local, client.backend).caller


def for_a_model(client: Client) -> Client:
    """The same caller, whose results hold pseudonyms throughout."""
    return Client(replace(cast(Local, client.backend), for_people=False))


def watched(client: Client, on_step: Callable[[str], None]) -> Client:
    """`on_step` hears the name of each step of an answer as it starts, perhaps on another thread."""
    return Client(replace(cast(Local, client.backend), on_step=on_step))
