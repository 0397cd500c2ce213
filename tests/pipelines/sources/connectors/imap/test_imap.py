import json
import logging
import re
import socket
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from email.message import EmailMessage
from unittest import mock

import pytest

from catalog.settings.sources import SourceSettings
from pipelines.sources.location import place
from ragtrail.common.errors import UnavailableError, UsageError
from tests.pipelines.sources import contract
from tests.servers import dovecot
from tests.servers.token_service import CLIENT_SECRET, Issuer

CONFIGURATION = """
auth_mechanisms = plain login xoauth2
mail_plugins = acl
plugin {
  acl = vfile
}
protocol imap {
  mail_max_userip_connections = 10
}
namespace inbox {
  inbox = yes
  mailbox Papierkorb {
    special_use = \\Trash
  }
}
"""


def mail(subject, text="Some text.", sender="desk@example.com"):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = sender, subject, "Mon, 04 May 2026 09:00:00 +0200"
    message["Message-ID"] = f"<{len(subject)}@example.com>"
    message.set_content(text)
    return message


class Mailbox:
    secrets, variables = (dovecot.PASSWORD,), ("IMAP_PASSWORD",)

    def __init__(self, account):
        self.account, self.commands = account, []
        self.url = f"imaps://{account.user}@127.0.0.1:{account.server.tls_port}"
        self.settings = {"location": self.url}

    def put(self, name, text):
        self.remove(name)
        self.account.deliver(mail(name, text))

    def remove(self, name, expunge=True):
        with self.account.session() as client:
            client.select()
            for number in client.search(None, "SUBJECT", name)[1][0].split():
                client.store(number, "+FLAGS", r"\Deleted")
            if expunge:
                client.expunge()

    @contextmanager
    def broken(self, folder=""):
        """The folder is still listed, but cannot be opened."""
        (rights := self.account.maildir / folder / "dovecot-acl").write_text("owner l\n")
        yield
        rights.unlink()

    def downloads(self):
        return sum(b"BODY.PEEK[]" in each for each in self.commands)


@pytest.fixture(scope="module")
def server():
    with dovecot.started(CONFIGURATION) as running:
        yield running


@pytest.fixture
def site(server, monkeypatch, pauses):
    from imapclient.tls import IMAP4_TLS

    monkeypatch.setenv("IMAP_PASSWORD", dovecot.PASSWORD)
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    mailbox, send = Mailbox(server.account()), IMAP4_TLS.send
    monkeypatch.setattr(IMAP4_TLS, "send", lambda self, data: (mailbox.commands.append(data), send(self, data)))
    return mailbox


def entries(site, home, state=None):
    with closing(contract.opened(site, home, state)) as source:
        return {re.sub(r"2026-05-04 | \[\w+\]", "", each.path): each for each in source.entries()}


class TestImap(contract.ConnectorContract):
    pass


def test_a_mail_has_its_subject_its_date_of_arrival_and_a_link_to_webmail(site, tmp_path):
    with site.account.session() as client:
        client.append("INBOX", None, datetime(2026, 5, 5, 1, tzinfo=UTC), bytes(mail("年假 a/b")))
    site.settings["options"] = {"link": "https://mail.example.com/?_mbox={folder}&_uid={uid}"}
    [entry] = entries(site, tmp_path).values()
    assert re.fullmatch(r"INBOX/2026-05-04 年假 a b \[\w{6}\]\.eml", entry.path)
    assert (entry.title, entry.modified) == ("年假 a b", datetime(2026, 5, 5, 1, tzinfo=UTC))
    assert entry.link == "https://mail.example.com/?_mbox=INBOX&_uid=1"


def test_a_link_names_a_folder_as_the_server_does(site, tmp_path):
    site.account.deliver(mail("leave"), "&TrpOiw-")
    site.settings["options"] = {"link": "https://mail.example.com/?_mbox={folder}"}
    assert entries(site, tmp_path)["人事/leave.eml"].link == "https://mail.example.com/?_mbox=%26TrpOiw-"


def test_no_mail_is_marked_as_read_or_loses_its_mark_as_new(site, tmp_path):
    site.put("leave", "Ten days.")
    source = contract.opened(site, tmp_path)
    assert b"Ten days" in source.read(contract.listed(source)["leave"].path)
    with site.account.session() as client:
        client.select(readonly=True)
        assert client.fetch("1", "FLAGS")[1] == [rb"1 (FLAGS (\Recent))"]


def test_new_numbers_keep_the_names_and_an_old_number_fetches_no_other_mail(site, tmp_path):
    for subject in ("leave", "travel"):
        site.account.deliver(mail(subject, f"On {subject}."), "Rules")
    before = contract.listed(contract.opened(site, tmp_path, state := {}))
    with site.account.session() as client:
        client.delete("Rules")
    for subject in ("travel", "leave"):
        site.account.deliver(mail(subject, f"On {subject}."), "Rules")
    with pytest.raises(FileNotFoundError):
        contract.opened(site, tmp_path, contract.stored(state)).read(before["leave"].path)
    after = contract.listed(source := contract.opened(site, tmp_path, contract.stored(state)))
    assert after["leave"].path == before["leave"].path
    assert b"On leave" in source.read(after["leave"].path)


def test_a_forged_copy_does_not_take_the_place_of_a_mail(site, tmp_path):
    site.account.deliver(mail("leave", "Ten days."))
    site.account.deliver(mail("leave", "Fifty days."))
    found, source = entries(site, tmp_path), contract.opened(site, tmp_path)
    assert b"Ten days" in source.read(found["INBOX/leave.eml"].path)
    assert b"Fifty days" in source.read(found["INBOX/leave (2).eml"].path)
    assert [(each.readers, each.rights) for each in found.values()] == [(None, None)] * 2


def test_folders_are_read_below_the_location_without_junk_trash_and_deleted_mail(site, tmp_path):
    for folder in ("INBOX", "&TrpOiw-", "&TrpOiw-.2026", "&TrpOiw-2", "Papierkorb", "Papierkorb.Old", "Junk", "A.B"):
        site.account.deliver(mail("leave"), folder)
    site.remove("leave", expunge=False)
    site.settings["exclude"] = ["A/"]
    found = entries(site, tmp_path)
    assert {path for path, each in found.items() if each.excluded} == {"Papierkorb", "Papierkorb/Old", "Junk", "A"}
    assert len([each for each in found.values() if not each.excluded]) == 3
    for folder, paths in {"人事": {"leave.eml", "2026/leave.eml"}, "Junk": {"leave.eml"}, "inbox": set()}.items():
        site.settings["location"] = f"{site.url}/{folder}"
        assert entries(site, tmp_path).keys() == paths
    site.settings["location"] = f"{site.url}/Nowhere"
    with pytest.raises(UsageError, match="no folder of that account"):
        entries(site, tmp_path)


def test_a_folder_that_cannot_be_opened_is_a_gap_and_the_others_are_listed(site, tmp_path):
    site.account.deliver(mail("leave"), "Closed")
    site.account.deliver(mail("travel"), "Open")
    with site.broken(".Closed"):
        assert {path: each.is_gap for path, each in entries(site, tmp_path).items()} == {
            "Closed": True,
            "Open/travel.eml": False,
        }


def test_a_server_that_shows_only_the_newest_mails_leaves_a_gap(site, tmp_path):
    site.put("leave", "Ten days.")
    site.put("travel", "By train.")
    with mock.patch("imapclient.IMAPClient.search", lambda _, what: [2] if what == "ALL" else []):
        found = entries(site, tmp_path)
    assert {path: each.is_gap for path, each in found.items()} == {"INBOX": True, "INBOX/travel.eml": False}


def test_an_unchanged_listing_reads_no_headers(site, tmp_path):
    site.put("leave", "Ten days.")
    entries(site, tmp_path, state := {})
    site.commands.clear()
    entries(site, tmp_path, contract.stored(state))
    assert site.commands and not any(b"FETCH" in each for each in site.commands)


def test_a_server_that_has_no_connection_to_spare_is_waited_for(site, tmp_path, monkeypatch):
    with ExitStack() as others:
        sessions = [others.enter_context(site.account.session()) for _ in range(10)]
        sessions[0].append("INBOX", None, None, bytes(mail("leave")))
        clock = mock.Mock(sleep=mock.Mock(side_effect=lambda _: (others.close(), time.sleep(0.1))))
        monkeypatch.setattr("tenacity.nap.time", clock)
        assert list(entries(site, tmp_path)) == ["INBOX/leave.eml"]
    assert clock.sleep.called


def test_a_connection_that_breaks_is_made_again(site, tmp_path):
    site.put("leave", "Ten days.")
    path = contract.listed(source := contract.opened(site, tmp_path))["leave"].path
    source.connector._session.run(lambda client: client.socket().shutdown(socket.SHUT_RDWR))
    assert b"Ten days" in source.read(path)


@pytest.mark.parametrize("scheme", ["imap", "imaps"])
def test_the_password_goes_only_to_a_server_that_proves_its_name(site, tmp_path, monkeypatch, scheme, caplog):
    port = site.account.server.port if scheme == "imap" else site.account.server.tls_port
    site.settings["location"] = f"{scheme}://desk:${{IMAP_PASSWORD}}@127.0.0.1:{port}"
    with caplog.at_level(logging.DEBUG):
        entries(site, tmp_path, state := {})
    assert dovecot.PASSWORD not in caplog.text + json.dumps(state)
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(UnavailableError, match="certificate that is not trusted"):
        entries(site, tmp_path)


def test_a_server_without_tls_is_sent_no_password(site, tmp_path):
    with dovecot.started("ssl = no\n") as plain:
        site.settings["location"] = f"imap://desk@127.0.0.1:{plain.port}"
        with pytest.raises(UnavailableError, match="no STARTTLS"):
            entries(site, tmp_path)
        assert "user=<desk>" not in (plain.folder / "log").read_text()


@pytest.fixture
def issuer(site, monkeypatch):
    monkeypatch.delenv("IMAP_PASSWORD")
    monkeypatch.setenv("IMAP_CLIENT_SECRET", CLIENT_SECRET)
    monkeypatch.setenv("REFRESH", "hush again")
    with Issuer() as running:
        site.settings["options"] = {"token_url": f"{running.url}/token", "client_id": "app"}
        yield running


@pytest.mark.parametrize(
    ("options", "grant"),
    [
        ({}, {"grant_type": "client_credentials", "scope": "https://127.0.0.1/.default"}),
        ({"refresh_token": "${REFRESH}"}, {"grant_type": "refresh_token", "refresh_token": "hush again"}),
    ],
)
def test_oauth_signs_in_with_a_new_token_for_each_connection(site, issuer, tmp_path, caplog, options, grant):
    site.put("leave", "Ten days.")
    site.settings["options"] |= options
    with caplog.at_level(logging.DEBUG), closing(contract.opened(site, tmp_path, state := {})) as source:
        path = contract.listed(source)["leave"].path
        source.connector._session.run(lambda client: client.socket().shutdown(socket.SHUT_RDWR))
        assert b"Ten days" in source.read(path)
    assert [each.form for each in issuer.requests] == [{"client_id": "app", "client_secret": "hush & hush"} | grant] * 2
    assert sum(b"AUTHENTICATE XOAUTH2" in each for each in site.commands) == 2
    assert not re.search(f"hush|{dovecot.PASSWORD}", caplog.text + json.dumps(state))


def test_each_fault_of_oauth_is_named_and_not_tried_again(site, issuer, tmp_path, monkeypatch, pauses):
    issuer.token = "for-another-mailbox"
    with pytest.raises(UnavailableError, match="refused the token"):
        entries(site, tmp_path)
    monkeypatch.setenv("IMAP_CLIENT_SECRET", "old")
    with pytest.raises(UnavailableError, match=r"gave no token; check `client_id`"):
        entries(site, tmp_path)
    assert (pauses, issuer.count()) == ([], 2)
    with mock.patch("ragtrail.common.mail_login._THIS_MACHINE", ()):
        with pytest.raises(UsageError, match="must start with https"):
            entries(site, tmp_path)
        assert issuer.count() == 2
    del site.settings["options"]["token_url"]
    with pytest.raises(UsageError, match="both `token_url` and `client_id`"):
        entries(site, tmp_path)


def test_a_token_service_that_fails_for_a_moment_is_asked_again(site, issuer, tmp_path, pauses):
    site.put("leave", "Ten days.")
    issuer.fail("/token", 503, times=1)
    assert len(entries(site, tmp_path)) == 1 and issuer.count() == 2


def test_add_names_what_is_wrong(site, office, monkeypatch, pauses):
    def add(location):
        outcome = office.run("add", location, "--name", "mail", "--owner", "ana")
        assert "hush" not in outcome.err + (office.home / "ragtrail.yaml").read_text()
        return " ".join((outcome.out + outcome.err).split())

    assert "names no account" in add("imaps://127.0.0.1/INBOX")
    assert "not a valid URL" in add("imaps://desk@127.0.0.1:port")
    assert "Keep the password out" in add("imaps://desk@example.com:hush@127.0.0.1")
    monkeypatch.setenv("IMAP_PASSWORD", "hush")
    assert "refused the credentials" in add(site.url)
    assert pauses == []  # or the account would be locked
    monkeypatch.setenv("IMAP_PASSWORD", dovecot.PASSWORD)
    assert "Added 'mail'" in add(site.url)


def test_a_folder_lies_within_its_own_account_only(tmp_path):
    def at(location):
        return place(SourceSettings(location=location, owner="ana"), tmp_path)

    account = at("imaps://hr@example.com@mail.example.com")
    assert at("imap://HR%40example.com:${SECRET}@mail.example.com/Pay") == f"{account}/Pay"
    assert not at("imaps://it@example.com@mail.example.com/Pay").startswith(account)
