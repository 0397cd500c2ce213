import gzip
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from pydantic import BaseModel

from pipelines.sources.connecting import Http, ServiceError
from ragtrail.common.errors import TooLargeError
from tests.stand_in import Reply, StandIn, route


class Service(StandIn):
    @route("GET", "/file")
    def file(self, request):
        return Reply(b"content", headers={"Set-Cookie": "session=hush"})

    @route("GET", "/away")
    def away(self, request):
        return Reply(status=302, headers={"Location": request.query["to"]})


class Listing(BaseModel):
    names: list[str]


@pytest.fixture
def service():
    with Service() as running:
        yield running


@pytest.fixture
def http(service, pauses):
    tokens = iter(range(100))
    yield (client := Http("The service", service.url, lambda: {"X-Token": f"hush{next(tokens)}"}))
    client.close()


def test_waits_as_long_as_it_is_told_in_seconds_or_by_a_date(service, http, pauses):
    service.throttle(seconds=90)
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=300), usegmt=True)
    service.fail(status=503, times=1, headers={"Retry-After": later})
    assert http.download("/file", 100) == b"content"
    assert pauses == [90, pytest.approx(300, abs=60)]


@pytest.mark.parametrize(
    ("status", "headers", "requests", "is_outage"),
    [
        (500, {}, 4, False),
        (0, {}, 4, True),
        (429, {"Retry-After": "soon"}, 12, True),
        (429, {"Retry-After": "86400"}, 1, True),
        (401, {}, 2, True),
        (403, {}, 1, False),
    ],
)
def test_gives_up_in_words_that_quote_nothing(service, http, status, headers, requests, is_outage):
    service.fail(status=status, headers=headers, body=b"hush")
    with pytest.raises(ServiceError, match="The service") as failure:
        http.get("/file", Listing, params={"key": "hush"})
    assert (service.count(), failure.value.is_outage, "hush" in str(failure.value)) == (requests, is_outage, False)


def test_signs_in_once_and_again_when_the_token_has_expired(service, http):
    service.fail(status=401, after=1, times=1)
    assert [http.download("/file", 100) for _ in range(3)] == [b"content"] * 3
    assert [request.headers["X-Token"] for request in service.requests] == ["hush0", "hush0", "hush1", "hush1"]


def test_a_service_may_say_slow_down_in_its_own_way(service, pauses):
    def translate(response):
        if response.content == b"slow down":
            response.status_code, response.headers["Retry-After"] = 429, "3"

    service.fail(status=200, times=1, body=b"slow down")
    assert Http("The service", service.url, translate=translate).download("/file", 100) == b"content"
    assert pauses == [3]


def test_credentials_and_cookies_stay_with_their_host(service, http):
    assert http.request("GET", "/away", params={"to": "/file"}).content == b"content"
    assert service.requests[-1].headers["X-Token"] == "hush0"
    with Service() as other:
        elsewhere = {"to": f"{other.url}/file"}
        for url, params in [("/away", elsewhere), (elsewhere["to"], None)]:
            with pytest.raises(ServiceError, match="another host"):
                http.request("GET", url, params=params)
        assert http.request("GET", "/away", params=elsewhere, redirects="none").status_code == 302
        assert other.count() == 0
        assert http.download("/away", 100, params=elsewhere, headers={"X-Key": "hush"}) == b"content"
        assert "hush" not in str(other.requests[0].headers)


def test_a_reply_is_limited_by_its_unpacked_size(service, http):
    service.fail(status=200, body=gzip.compress(b"0" * 5000), headers={"Content-Encoding": "gzip"})
    assert http.download("/file", 5000) == b"0" * 5000
    with pytest.raises(TooLargeError):
        http.download("/file", 4999)


def test_a_login_page_is_no_listing(http):
    with pytest.raises(ServiceError, match="not that of its API"):
        http.get("/file", Listing)


@pytest.mark.parametrize("token", ["hush\nhush", "hush密"])
def test_a_token_that_cannot_be_sent_is_not_quoted(service, token):
    with pytest.raises(ServiceError, match="stray character") as failure:
        Http("The service", service.url, lambda: {"X-Token": token}).download("/file", 100)
    assert "hush" not in str(failure.value)
