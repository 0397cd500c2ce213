"""A declared HTTP call. Arguments cannot choose its host, and it follows no redirect."""

import json
import socket
from collections.abc import Sequence
from ipaddress import IPv6Address, ip_address
from urllib.parse import quote

import httpx

from agent.tools.kinds.declared import as_text
from agent.tools.tool import Code, ToolError
from catalog.settings.agents import URL_ARGUMENT, HttpCall
from ragtrail.common.environment import expand
from ragtrail.common.errors import UsageError
from ragtrail.results.governance.review import CallArguments

_MOST_BYTES = 1_000_000
# A client error says that the request was refused. These may speak of one that is still under way.
_NO_REFUSAL = {408, 409, 499}
# Cloud machines hand out their credentials at link-local addresses and at these.
_METADATA = {"100.100.100.200", "fd00:ec2::254", "168.63.129.16"}


def send(call: HttpCall, arguments: CallArguments, user: str | None, seconds: float, key: str | None) -> object:
    url = httpx.URL(URL_ARGUMENT.sub(lambda match: _segment(arguments[match[1]]), _expanded(call.url)))
    rest = {name: value for name, value in arguments.items() if name not in URL_ARGUMENT.findall(call.url)}
    in_query = call.method in {"GET", "DELETE"}
    headers = httpx.Headers({"Host": url.netloc.decode(), "X-Ragtrail-User": quote(user or "")})
    headers.update({"Idempotency-Key": key} if key else {})
    headers.update({name: _expanded(value) for name, value in call.headers.items()})
    url = url.copy_merge_params(rest) if in_query and rest else url
    try:
        addresses = [str(each[4][0]) for each in socket.getaddrinfo(url.host, None, type=socket.SOCK_STREAM)]
        check_target(url.host, addresses, private_network=call.private_network)
        return _first_reply(call.method, url, headers, None if in_query else rest, addresses, seconds)
    except httpx.TimeoutException:
        raise TimeoutError from None
    except socket.gaierror:
        raise ToolError("unavailable", "The tool's server cannot be reached.") from None
    except httpx.HTTPError:
        raise ToolError("unavailable", "No whole reply came from the tool's server.", may_have_acted=True) from None


def _expanded(setting: str) -> str:
    try:
        return expand(setting)
    except UsageError as error:
        raise ToolError("failed", str(error)) from None


def check_target(host: str, addresses: Sequence[str], *, private_network: bool) -> None:
    """A name may lead into the private network only if the tool says so; an address written out speaks for itself."""
    for text in addresses:
        address = ip_address(text)
        address = (isinstance(address, IPv6Address) and address.ipv4_mapped) or address
        if address.is_link_local or address.is_multicast or address.is_unspecified or str(address) in _METADATA:
            raise ToolError("denied", "The tool's address is one that no tool may call.")
        if not (address.is_global or private_network or host in {text, "localhost"}):
            raise ToolError("denied", "The tool's host is in a private network; that takes http.private_network.")


def _segment(value: object) -> str:
    if not str(value).strip("."):
        raise ToolError("invalid_arguments", "An argument in the address is empty or only dots.")
    return quote(str(value), safe="")


def _first_reply(
    method: str, url: httpx.URL, headers: httpx.Headers, body: object, addresses: Sequence[str], seconds: float
) -> object:
    """Connect to the addresses that were checked, since the name may resolve differently a second time."""
    verify = url.scheme == "https" and httpx.create_ssl_context()
    with httpx.Client(timeout=seconds, trust_env=False, verify=verify) as client:
        for address in addresses:
            try:
                target, extensions = url.copy_with(host=address), {"sni_hostname": url.host}
                with client.stream(method, target, headers=headers, json=body, extensions=extensions) as response:
                    return _read(response)
            except (httpx.ConnectError, httpx.ConnectTimeout):  # nothing was sent
                continue
    raise ToolError("unavailable", "The tool's server cannot be reached.")


def _read(response: httpx.Response) -> object:
    if not response.is_success:
        status = response.status_code
        message = f"The tool's server answered HTTP {status}."
        code: Code = "not_found" if status == 404 else "unavailable" if status >= 429 else "failed"
        may_have_acted = not response.is_client_error or status in _NO_REFUSAL
        raise ToolError(code, message, may_have_acted=may_have_acted, said=_complaint(response))
    return _body(response)


def _complaint(response: httpx.Response) -> str:
    """The status has settled the outcome, so a body that breaks off changes nothing."""
    try:
        return as_text(body) if (body := _body(response)) else ""
    except (httpx.HTTPError, ToolError):
        return ""


def _body(response: httpx.Response) -> object:
    body = bytearray()
    for part in response.iter_bytes():
        if len(body := body + part) > _MOST_BYTES:
            raise ToolError("failed", "The tool's reply is larger than 1 MB.", may_have_acted=True)
    text = body.decode(response.encoding or "utf-8", errors="replace")
    try:
        return json.loads(text)
    except ValueError:
        return text
