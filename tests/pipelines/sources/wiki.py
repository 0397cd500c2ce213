"""A small wiki with rights, and its connector as another package would write it."""

from contextlib import contextmanager
from datetime import datetime
from itertools import count

from pydantic import BaseModel

from pipelines.sources.connecting import (
    ConnectorWithRights,
    Entry,
    Group,
    Http,
    Person,
    Principal,
    Secret,
    Section,
    ServiceError,
    any_of,
    gap,
    named,
)
from tests.stand_in import Reply, StandIn, route

PASSWORD = "open-sesame-4711"


class Options(Section):
    password: Secret = "${WIKI_PASSWORD}"


class Page(BaseModel):
    id: str
    folder: str
    title: str
    suffix: str
    version: int
    changed: datetime
    rights: list[list[tuple[str, str]]] | None


class Pages(BaseModel):
    pages: list[Page]
    next: str | None


class WikiConnector(ConnectorWithRights[Options]):
    system, options_type = "wiki", Options

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._url = self.location.replace("wiki://", "http://")
        self._tokens, self._http = Http("The wiki", self._url), Http("The wiki", self._url, self._sign_in)

    def _sign_in(self):
        token = self._tokens.request("POST", "/token", json=self.secret("password")).json()
        return {"Authorization": f"Bearer {token}"}

    def check(self):
        self._http.get("/pages", Pages)

    def entries(self):
        reply = self._http.get("/pages", Pages)
        yield from map(self._entry, reply.pages)
        try:
            while reply.next:
                reply = self._http.get(reply.next, Pages)
                yield from map(self._entry, reply.pages)
        except ServiceError as error:
            yield gap("", str(error))

    def _entry(self, page):
        conditions = (any_of("a restriction", map(Principal._make, each)) for each in page.rights or ())
        rights = None if page.rights is None else tuple(conditions)
        path = f"{page.folder}/{named(page.title, page.id, page.suffix)}"
        described = {"handle": page.id, "title": page.title, "link": f"https://wiki.example.com/{page.id}"}
        return Entry(path, str(page.version), 0, page.changed, rights=rights, **described)

    def fetch(self, handle):
        return self._http.download(f"/content/{handle}", self.largest_file)

    def group(self, id):
        return Group(id, [Principal(*each) for each in self._http.request("GET", f"/groups/{id}").json()])

    def people(self, ids):
        return [Person(*each) for each in self._http.request("POST", "/people", json=ids).json()]

    def close(self):
        self._tokens.close()
        self._http.close()


class Wiki(StandIn):
    """It is its own `site` for the contract."""

    secrets, variables = (PASSWORD,), ("WIKI_PASSWORD",)

    def __init__(self):
        super().__init__()
        self.server, self.settings = self, {"location": self.url.replace("http://", "wiki://")}
        self.pages, self.contents, self.groups, self.people = {}, {}, {}, {}
        self._ids, self._token, self._hides_rights = count(1), 0, False

    def put(self, name, text, *rights, folder="pages", suffix=".md"):
        new = {"id": str(next(self._ids)), "title": name, "folder": folder, "suffix": suffix, "version": 0}
        page = self.pages.setdefault(name, new | {"changed": "2026-03-01T09:00:00Z", "rights": []})
        page.update(version=page["version"] + 1, rights=list(rights) or page["rights"])
        self.contents[page["id"]] = text.encode() if isinstance(text, str) else text

    def remove(self, name):
        del self.contents[self.pages.pop(name)["id"]]

    def restrict(self, name, *rights):
        self.pages[name]["rights"] = list(rights)

    def share(self, name, addresses):
        self.restrict(name, [Principal.mail(each) for each in addresses])

    def downloads(self):
        return self.count("/content/")

    def expire_tokens(self):
        self._token += 1

    @contextmanager
    def broken(self):
        self.fail("cursor=")
        yield
        self.recover()

    @contextmanager
    def unreadable_rights(self):
        self._hides_rights = True
        yield
        self._hides_rights = False

    def refusal(self, request):
        if request.path != "/token" and request.headers["Authorization"] != f"Bearer {self._token}":
            return Reply(status=401)
        return None

    @route("POST", "/token")
    def token(self, request):
        return self._token if request.json == PASSWORD else Reply(status=401)

    @route("GET", "/pages")
    def listing(self, request):
        pages, cursor = self.page(list(self.pages.values()), request.query.get("cursor"))
        shown = [page | {"rights": None} if self._hides_rights else page for page in pages]
        return {"pages": shown, "next": cursor and f"{self.url}/pages?cursor={cursor}"}

    @route("GET", "/content/(?P<id>.+)")
    def content(self, request, id):
        return self.contents.get(id, Reply(status=404))

    @route("GET", "/groups/(?P<id>.+)")
    def members(self, request, id):
        return self.groups.get(id, Reply(status=403))

    @route("POST", "/people")
    def accounts(self, request):
        return [self.people[id] for id in request.json if id in self.people]


@contextmanager
def installed(folder, patch):
    """A running wiki, with its connector installed as a package."""
    (record := folder / "wiki_connector-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: wiki-connector\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[ragtrail.sources]\nwiki = {__name__}:WikiConnector\n")
    patch.syspath_prepend(folder)
    patch.setenv("WIKI_PASSWORD", PASSWORD)
    with Wiki() as wiki:
        yield wiki
