"""Turning errors into responses. Nothing that a caller sent gets into a log."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ragtrail.api.operations import fault_in
from ragtrail.api.remote import LARGEST_BODY, STATUSES
from ragtrail.common import errors
from ragtrail.common.text.characters import printable
from ragtrail.results.serving.server import Failure, Fault

_PLAIN = {
    404: "There is nothing at this address; /docs lists the routes.",
    405: "This address does not take that method; /docs lists the routes.",
    413: f"The request is larger than {LARGEST_BODY:,} bytes; send less.",
}


def status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    if isinstance(error, RequestValidationError):
        return 422
    return next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)


def body(error: Exception) -> Mapping[str, object]:
    status = status_of(error)
    message = printable(_message(error))
    if status == 500:
        logging.getLogger("ragtrail").error("A request failed. %s", message)
    return Failure(error=Fault(message=message, type=HTTPStatus(status).name.lower(), code=status)).to_json()


async def respond(_: object, error: Exception) -> JSONResponse:
    status, headers = status_of(error), dict(getattr(error, "headers", None) or {})
    if status in {429, 503}:
        headers["Retry-After"] = str(getattr(error, "retry_after", 1))
    return JSONResponse(body(error), status, headers)


def _message(error: Exception) -> str:
    if isinstance(error, RequestValidationError):
        return _first_fault(error)
    if isinstance(error, HTTPException):
        is_stock = error.detail in {"Not Found", "Method Not Allowed", "Content Too Large"}
        return _PLAIN[error.status_code] if is_stock else error.detail
    return errors.describe(error)


def _first_fault(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid" or not fault["loc"][1:]:
        return "The body must be a JSON object, sent with `Content-Type: application/json`."
    return fault_in(fault["loc"][1:], fault["msg"])
