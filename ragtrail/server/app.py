"""The web application."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ragtrail.common.errors import RagtrailError
from ragtrail.results.serving.server import Failure
from ragtrail.server import failures, guard
from ragtrail.server.routes import bots, commands, health, mcp, openai, operations, sign_in, single_sign_on
from ragtrail.server.service import Service

_HERE = Path(__file__).parent
_ROUTES = (operations, sign_in, single_sign_on, openai, bots, health, commands)


def application(service: Service) -> FastAPI:
    mcp_endpoint = mcp.Endpoint(service)
    app = FastAPI(
        title="ragtrail",
        summary="Cited answers from your documents, with access control and an audit trail.",
        version=version("ragtrail"),
        lifespan=lambda _: mcp_endpoint.running(),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # FastAPI's own spans would hold addresses, with their document names, and the texts of exceptions.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Failure}, "503": {"model": Failure}},
        exception_handlers=dict.fromkeys((RagtrailError, HTTPException, RequestValidationError), failures.respond),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.add_middleware(guard.Guard, service=service)
    for module in _ROUTES:
        app.include_router(module.router)
    app.add_route("/mcp", mcp_endpoint)  # type: ignore[arg-type]
    _add_reference(app)
    app.frontend("/", directory=_HERE / "page", fallback=None)
    return app


def _add_reference(app: FastAPI) -> None:
    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        policy = guard.POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")
        return FileResponse(_HERE / "reference/index.html", headers={"Content-Security-Policy": policy})

    app.mount("/docs/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/docs", StaticFiles(directory=_HERE / "reference"))
