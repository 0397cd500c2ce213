"""Signing in, and the two APIs."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import httpx
from google.oauth2.service_account import Credentials
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from catalog.settings.base import Url, Words
from pipelines.sources.connecting import Http, Secret, Section, ServiceError
from ragtrail.common.errors import UsageError

_DRIVE_SCOPES = ["drive.readonly"]
_DIRECTORY_SCOPES = ["admin.directory.group.member.readonly", "admin.directory.user.readonly"]
_SLOW_DOWN = {"rateLimitExceeded", "userRateLimitExceeded", "quotaExceeded"}


class Options(Section):
    user: str
    admin: str | None = None
    key_file: Secret = "${GOOGLE_APPLICATION_CREDENTIALS}"
    skip_folders: Words = ()
    api_url: Url | None = None


class Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Page(Reply):
    next_page_token: str | None = None


P = TypeVar("P", bound=Page)


class _Cause(Reply):
    reason: str = ""


class _Error(Reply):
    errors: tuple[_Cause, ...] = ()


class _Failure(Reply):
    error: _Error


class Service:
    def __init__(self, options: Options, secret: Callable[[str], str]) -> None:
        self._secret, url = secret, options.api_url and options.api_url.rstrip("/")
        self._login = Http("Google's sign-in service", url or "https://oauth2.googleapis.com")
        self.drive = Http(
            "Google Drive",
            f"{url or 'https://www.googleapis.com'}/drive/v3",
            partial(self._sign_in, options.user, _DRIVE_SCOPES),
            _translate,
        )
        self.directory = Http(
            "Google's directory",
            f"{url or 'https://admin.googleapis.com'}/admin/directory/v1",
            partial(self._sign_in, options.admin or options.user, _DIRECTORY_SCOPES),
            _translate,
        )

    def close(self) -> None:
        for each in (self.drive, self.directory, self._login):
            each.close()

    @cached_property
    def _key(self) -> Any:
        try:
            return Credentials.from_service_account_file(Path(self._secret("key_file")).expanduser())  # type: ignore[no-untyped-call]
        except (OSError, ValueError, AttributeError):
            raise UsageError("The key cannot be read; `key_file` must lead to a service account's JSON key") from None

    def _sign_in(self, account: str, scopes: list[str]) -> dict[str, str]:
        whole = [f"https://www.googleapis.com/auth/{each}" for each in scopes]
        credentials = self._key.with_subject(account).with_scopes(whole)
        credentials.refresh(partial(self._ask_for_token, scopes))
        return {"Authorization": f"Bearer {credentials.token}"}

    def _ask_for_token(self, scopes: list[str], body: bytes, headers: Mapping[str, str], **_: object) -> object:
        """google-auth's transport, so that signing in is retried like any request, whatever host the key names."""
        response = self._login.request("POST", "/token", content=body, headers=headers, accept={400, 401, 403})
        if not response.is_success:
            needs = f"domain-wide delegation of {' and '.join(scopes)}"
            raise ServiceError(f"Google refused the sign-in; check the key, `user` and `admin`, and the {needs}", 401)
        return SimpleNamespace(status=response.status_code, headers=response.headers, data=response.content)


def pages(http: Http, url: str, reply: type[P], params: Mapping[str, object], **request: object) -> Iterator[P]:
    yield (page := http.get(url, reply, params=params, **request))
    while page.next_page_token:
        yield (page := http.get(url, reply, params={**params, "pageToken": page.next_page_token}, **request))


def reasons(response: httpx.Response | None) -> set[str]:
    try:
        return {each.reason for each in _Failure.model_validate_json(response.content if response else "").error.errors}
    except ValidationError:
        return set()


def _translate(response: httpx.Response) -> None:
    found = reasons(response) if response.status_code == 403 else set()
    if "dailyLimitExceeded" in found:
        response.status_code, response.headers["Retry-After"] = 429, "86400"
    elif found & _SLOW_DOWN:
        response.status_code = 429
