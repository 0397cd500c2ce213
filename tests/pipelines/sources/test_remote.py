import secrets
import zipfile
from contextlib import contextmanager
from unittest import mock

import boto3
import pytest
from moto.server import ThreadedMotoServer

from catalog.settings.sources import SourceSettings
from pipelines.sources import open_source
from ragtrail.common.errors import UnavailableError, UsageError
from tests.pipelines.sources import contract


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    nowhere = str(tmp_path_factory.mktemp("aws") / "none")
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": nowhere,
        "AWS_SHARED_CREDENTIALS_FILE": nowhere,
        "NO_PROXY": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        client = boto3.Session().client("s3")
        client.create_bucket(Bucket="company")
        yield client
    server.stop()


def source_at(location, home, **settings):
    return open_source(SourceSettings(location=location, owner="ana", **settings), home)


class Prefix:
    def __init__(self, s3, name):
        self.s3, self.name, self.settings = s3, name, {"location": f"s3://company/{name}"}

    def put(self, name, text):
        self.s3.put_object(Bucket="company", Key=f"{self.name}/{name}.md", Body=text.encode())

    def remove(self, name):
        self.s3.delete_object(Bucket="company", Key=f"{self.name}/{name}.md")

    @contextmanager
    def broken(self):
        with mock.patch.dict(self.settings, location=f"s3://no-such-bucket/{self.name}"):
            yield


class TestS3(contract.SourceContract):
    @pytest.fixture
    def site(self, s3):
        return Prefix(s3, f"contract-{secrets.token_hex(4)}")


def test_lists_reads_and_follows_changes(s3, tmp_path):
    for key in ["docs/", "docs/a.md", "docs/hr/", "docs/hr/年假 [1].md", "docs/.git/HEAD", "docs/x.log", "docs2/b.md"]:
        s3.put_object(Bucket="company", Key=key, Body=b"" if key.endswith("/") else b"limit 500")
    source = source_at("s3://company/docs/", tmp_path, exclude=["*.log"])
    before = {entry.path: entry for entry in source.entries()}
    assert {path: bool(entry.excluded) for path, entry in before.items()} == {
        "a.md": False,
        "hr/年假 [1].md": False,
        ".git": True,
        "x.log": True,
    }
    assert (source.system, before["a.md"].size, before["a.md"].modified.tzname()) == ("s3", 9, "UTC")
    assert source_at("s3://company/docs", tmp_path).read("hr/年假 [1].md") == b"limit 500"

    s3.put_object(Bucket="company", Key="docs/a.md", Body=b"limit 600")
    s3.delete_object(Bucket="company", Key="docs/hr/年假 [1].md")
    after = {entry.path: entry for entry in source.entries()}
    assert after["a.md"].stamp != before["a.md"].stamp
    assert "hr/年假 [1].md" not in after
    with pytest.raises(OSError, match="not found") as failure:
        source.read("hr/年假 [1].md")
    assert "年假" not in str(failure.value)


@pytest.mark.parametrize(
    ("root", "key", "listed"),
    [
        ("gaps1", "gaps1//a.md", "/"),
        ("gaps2/", "gaps2/hr///a.md", "hr//"),
        ("gaps3", "gaps3/hr/", "hr//"),
        ("", "/a.md", "/"),
    ],
)
def test_a_key_with_an_empty_part_is_listed_with_the_reason(s3, tmp_path, root, key, listed):
    s3.put_object(Bucket="company", Key=key, Body=b"text")
    entries = {entry.path: entry.excluded for entry in source_at(f"s3://company/{root}", tmp_path).entries()}
    assert "empty part" in entries[listed]


def test_deleting_the_last_object_of_a_prefix_takes_the_option_and_ends_its_document(s3, office):
    s3.put_object(Bucket="company", Key="last/hotel.md", Body=b"The hotel limit is 500 dollars.")
    office.source(location="s3://company/last")
    office.sync()
    s3.delete_object(Bucket="company", Key="last/hotel.md")
    assert "--allow-deletes" in office.sync(may_fail=True)["error"]
    assert office.found("hotel") == ["docs/hotel.md"]
    assert office.sync(allow_deletes=True)["deleted"] == 1
    assert office.found("hotel") == []


@pytest.mark.parametrize("location", ["s3://no-such-bucket/docs", "s3://no-such-bucket"])
def test_a_missing_bucket_is_unavailable(s3, tmp_path, location):
    with pytest.raises(UnavailableError, match="not found"):
        list(source_at(location, tmp_path).entries())


def test_a_url_that_names_one_file_is_refused(s3, tmp_path):
    s3.put_object(Bucket="company", Key="single.md", Body=b"text")
    with pytest.raises(UsageError, match="not a folder"):
        list(source_at("s3://company/single.md", tmp_path).entries())


def test_other_file_systems_work_too(tmp_path):
    with zipfile.ZipFile(tmp_path / "wiki.zip", "w") as archive:
        archive.writestr("pages/a.md", "Ten days")
    source = source_at(f"zip://::{tmp_path}/wiki.zip", tmp_path)
    assert [entry.path for entry in source.entries()] == ["pages/a.md"]
    assert source.read("pages/a.md") == b"Ten days"


def test_errors_hold_no_credentials(tmp_path):
    with pytest.raises(UsageError, match="nosuch://files/docs") as failure:
        list(source_at("nosuch://ana:s3cr@t@files/docs?token=hush", tmp_path).entries())
    assert not any(word in str(failure.value) for word in ("s3cr", "hush"))
