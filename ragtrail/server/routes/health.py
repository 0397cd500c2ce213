"""Routes for monitors."""

from fastapi import APIRouter, Request, Response

from ragtrail.results.serving.server import Health
from ragtrail.server import callers
from ragtrail.server.service import Serving

router = APIRouter(tags=["Monitoring"])


@router.get("/healthz", responses={503: {"model": Health}})
def health(service: Serving, response: Response) -> Health:
    """Whether the catalog responds, the index is there and the disk has room. 503 without an index. Needs no key."""
    state = service.host.health()
    if state.index != "ok":  # a full disk alone stops syncs, but not searches
        response.status_code = 503
    return state


@router.get("/metrics", dependencies=[callers.BEARER], response_class=Response)
def metrics(request: Request, service: Serving) -> Response:
    """Figures for Prometheus, for a key from `ragtrail key create --metrics`. An operator key gets its tenant's."""
    is_monitor = service.host.is_monitor(callers.bearer(request) or "")
    tenant = None if is_monitor else service.host.monitored_tenant(callers.identify(request, service))
    return Response(service.metrics.exposition(tenant), media_type="text/plain; version=0.0.4")
