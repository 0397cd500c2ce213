"""Calling an operation on a server."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol
from urllib.parse import quote, urlencode

from pydantic import ValidationError

from ragtrail.api.operations import Arguments, Operation
from ragtrail.common import errors
from ragtrail.results import Result
from ragtrail.results.serving.server import Failure

#: Of any request to a server, in bytes.
LARGEST_BODY = 1_000_000

#: The most specific error comes first.
STATUSES: dict[type[errors.RagtrailError], int] = {
    errors.UnauthenticatedError: 401,
    errors.RateLimitedError: 429,
    errors.NotFoundError: 404,
    errors.ForbiddenError: 403,
    errors.GateError: 409,
    errors.TooLargeError: 413,
    errors.UsageError: 422,
    errors.UnavailableError: 503,
}


class Reply(NamedTuple):
    status: int
    body: bytes
    retry_after: str | None


class Transport(Protocol):
    def send(self, method: str, target: str, body: bytes | None) -> Reply: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Remote:
    is_remote: ClassVar[bool] = True

    transport: Transport

    def call(
        self, operation: Operation, in_path: Mapping[str, str], arguments: Arguments, content: bytes | None = None
    ) -> Result:
        if any("/" in value or value in {"", ".", ".."} for value in in_path.values()):
            raise errors.NotFoundError("No id or name is empty or has a slash in it.")
        target = operation.path.format_map({name: quote(value, safe="") for name, value in in_path.items()})
        given = arguments.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        if given and not operation.has_body:
            target += f"?{urlencode(given, doseq=True)}"
        reply = self.transport.send(
            operation.method, target, json.dumps(given).encode() if operation.has_body else content
        )
        try:
            if reply.status == 200:
                return operation.parser.validate_json(reply.body)
            message = Failure.model_validate_json(reply.body).error.message
        except ValidationError:
            raise errors.UnavailableError(
                f"The reply (status {reply.status}) is not from this version of ragtrail; check the server's address."
            ) from None
        raise error_of(reply.status, message, reply.retry_after)


def error_of(status: int, message: str, retry_after: str | None = None) -> errors.RagtrailError:
    if status == 429:
        return errors.RateLimitedError(float(retry_after or 1), message)
    return next((kind for kind, its in STATUSES.items() if its == status), errors.RagtrailError)(message)


class HttpTransport:
    def __init__(self, url: str, key: str, timeout: float | None) -> None:
        import httpx

        if not url.startswith(("http://", "https://")):
            raise errors.UsageError("Give the server's address like https://kb.example.com.")
        if not (isinstance(key, str) and (key := key.strip()) and key.isascii() and key.isprintable()):
            raise errors.UsageError("Give a key from `ragtrail key create`, or an OIDC token.")
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._client = httpx.Client(base_url=url, headers=headers, timeout=httpx.Timeout(timeout, connect=10))

    def send(self, method: str, target: str, body: bytes | None) -> Reply:
        import httpx

        try:
            response = self._client.request(method, target, content=body)
        except httpx.TransportError as error:
            is_unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            what = "cannot be reached" if is_unsent else "gave no reply, and may have done the work"
            raise errors.UnavailableError(f"The server {what} ({type(error).__name__}).") from None
        return Reply(response.status_code, response.content, response.headers.get("retry-after"))

    def close(self) -> None:
        self._client.close()
