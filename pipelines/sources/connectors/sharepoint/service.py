"""Signing in, and the two APIs."""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import urlsplit

import httpx
import msal
from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel, to_pascal

from catalog.settings.base import Name, Url
from pipelines.sources.connecting import Http, Secret, Section, ServiceError
from ragtrail.common.errors import UsageError

T = TypeVar("T", bound=BaseModel)

#: Graph and the sign-in service, by the end of SharePoint's host name.
_CLOUDS = {
    "com": ("https://graph.microsoft.com", "https://login.microsoftonline.com"),
    "us": ("https://graph.microsoft.us", "https://login.microsoftonline.us"),
    "cn": ("https://microsoftgraph.chinacloudapi.cn", "https://login.partner.microsoftonline.cn"),
}
_PLAIN_JSON = {"Accept": "application/json;odata=nometadata"}


class Options(Section):
    tenant_id: Name
    client_id: Name
    certificate: Secret = "${SHAREPOINT_CERTIFICATE}"
    certificate_password: Secret | None = None
    graph_url: Url | None = None
    login_url: Url | None = None
    sharepoint_url: Url | None = None


class GraphReply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class SiteReply(BaseModel):
    model_config = ConfigDict(alias_generator=to_pascal)


class Page(BaseModel, Generic[T]):
    value: list[T]
    next: str | None = Field(None, validation_alias=AliasChoices("@odata.nextLink", "odata.nextLink"))
    delta: str | None = Field(None, alias="@odata.deltaLink")


class Api:
    def __init__(self, http: Http, headers: dict[str, str]) -> None:
        self.http, self._headers = http, headers

    def get(self, url: str, reply: type[T], **query: object) -> T:
        params = {f"${key}": value for key, value in query.items()}
        return self.http.get(url, reply, params=params, headers=self._headers)

    def pages(self, url: str, item: type[T], **query: object) -> Iterator[Page[T]]:
        page = self.get(url, reply := Page[item], **query)  # type: ignore[valid-type]
        yield page
        while page.next:
            yield (page := self.get(page.next, reply))

    def all(self, url: str, item: type[T], **query: object) -> list[T]:
        return [each for page in self.pages(url, item, **query) for each in page.value]


class Service:
    def __init__(self, host: str, options: Options, secret: Callable[[str], str]) -> None:
        graph, login = _CLOUDS.get(host.rpartition(".")[2], _CLOUDS["com"])
        graph = (options.graph_url or graph).rstrip("/")
        self._options, self._secret, self._authority = options, secret, f"{login}/{options.tenant_id}"
        self._login = _Login("Microsoft's sign-in service", options.login_url or login)
        self._application: Any = None
        self._lock = threading.Lock()
        self.graph = Api(Http("Microsoft Graph", f"{graph}/v1.0", partial(self._sign_in, graph)), {})
        own = f"https://{host}"
        self.site = Api(Http("SharePoint", options.sharepoint_url or own, partial(self._sign_in, own)), _PLAIN_JSON)

    def close(self) -> None:
        for each in (self.graph.http, self.site.http, self._login):
            each.close()

    def _sign_in(self, resource: str) -> dict[str, str]:
        with self._lock:
            self._application = self._application or self._new_application()
            self._application.remove_tokens_for_client()
            reply = self._application.acquire_token_for_client([f"{resource}/.default"])
        if "access_token" not in reply:
            codes = "".join(f" (AADSTS{each})" for each in reply.get("error_codes", ()) if isinstance(each, int))
            raise ServiceError(f"Microsoft refused the sign-in{codes}; check `client_id` and the certificate", 401)
        return {"Authorization": f"Bearer {reply['access_token']}"}

    def _new_application(self) -> Any:
        """SharePoint's own API refuses an application that signed in with a client secret."""
        certificate = {"private_key_pfx_path": str(Path(self._secret("certificate")).expanduser())}
        if self._options.certificate_password:
            certificate["passphrase"] = self._secret("certificate_password")
        try:
            return msal.ConfidentialClientApplication(
                self._options.client_id,
                certificate,
                authority=self._authority,
                http_client=self._login,
                instance_discovery=False,
                azure_region=False,
            )
        except (OSError, ValueError):
            raise UsageError(
                "The certificate cannot be opened; `certificate` must lead to a PFX file with its private key, "
                "and `certificate_password` to its password"
            ) from None


class _Login:
    """MSAL's transport, so that signing in is retried like any request, and reaches one host only."""

    def __init__(self, service: str, url: str) -> None:
        self._http = Http(service, url)

    def get(self, url: str, **_: object) -> httpx.Response:
        response = self._http.request("GET", urlsplit(url).path, accept={400, 404})
        if not response.is_success:
            raise ServiceError("Microsoft does not know that tenant; check `tenant_id`", 401)
        return response

    def post(self, url: str, data: dict[str, Any], **_: object) -> httpx.Response:
        form = {key: value.decode() if isinstance(value, bytes) else value for key, value in data.items()}
        return self._http.request("POST", urlsplit(url).path, data=form, accept={400, 401})

    def close(self) -> None:
        self._http.close()
