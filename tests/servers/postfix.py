"""A company's mail system on loopback: real Postfix, OpenDKIM and Dovecot. It asks no DNS, and cannot send mail on.

Anyone may hand in mail at `port`, where signatures are checked. `submission` (STARTTLS) and `tls_port` take a login,
with Dovecot's one password.
"""

import hashlib
import os
import pwd
import shutil
import subprocess
import tempfile
from base64 import b64encode
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.servers import dovecot
from tests.servers.process import free_ports, running

NAME, DOMAIN, OTHER_DOMAIN = "mx.acme.test", "acme.test", "elsewhere.test"

_QUEUES = "active bounce corrupt defer deferred flush hold incoming pid private public trace"
_DOVECOT = """
protocols = imap lmtp
auth_mechanisms = plain login xoauth2
service lmtp {{
  inet_listener lmtp {{
    address = 127.0.0.1
    port = {lmtp}
  }}
}}
service auth {{
  inet_listener sasl {{
    address = 127.0.0.1
    port = {sasl}
  }}
}}
"""
_MAIN = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file = {folder}/log
maillog_file_prefixes = {folder}
myhostname = {name}
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mydestination =
mynetworks =
alias_maps =
default_transport = error:this server sends nothing on
relay_transport = $default_transport
virtual_mailbox_domains = {domains}
virtual_transport = lmtp:inet:[127.0.0.1]:{lmtp}
lmtp_dns_support_level = disabled
smtpd_peername_lookup = no
smtpd_relay_restrictions = reject_unauth_destination
smtpd_tls_chain_files = {keys}/key.pem, {keys}/certificate.pem
smtpd_sasl_type = dovecot
smtpd_sasl_path = inet:127.0.0.1:{sasl}
smtpd_sasl_authenticated_header = yes
in_flow_delay = 0
"""
_MASTER = """
127.0.0.1:{port} inet n - n - - smtpd -o smtpd_milters=inet:127.0.0.1:{milter}
127.0.0.1:{unchecked_port} inet n - n - - smtpd
127.0.0.1:{submission} inet n - n - - smtpd -o smtpd_sasl_auth_enable=yes -o smtpd_tls_security_level=encrypt
127.0.0.1:{tls_port} inet n - n - - smtpd -o smtpd_sasl_auth_enable=yes -o smtpd_tls_wrappermode=yes
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
tlsmgr unix - - n 1000? 1 tlsmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
lmtp unix - - n - - lmtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""
_OPENDKIM = """
Mode v
Background no
Socket inet:{milter}@127.0.0.1
AuthservID {name}
TestPublicKeys {folder}/public-keys
Nameservers 127.0.0.1
"""


@dataclass
class Server:
    folder: Path
    imap: dovecot.Server
    key: rsa.RSAPrivateKey
    port: int
    unchecked_port: int  # as when the filter is down, or left out
    submission: int
    tls_port: int

    def signed(self, mail, domain=DOMAIN):
        """DKIM in its simple form, for a mail whose headers take one line each."""
        head, _, body = mail.partition(b"\r\n\r\n")
        names = ":".join(line.partition(":")[0] for line in head.decode().splitlines())
        digest = b64encode(hashlib.sha256(body).digest()).decode()
        field = f"DKIM-Signature: v=1; a=rsa-sha256; d={domain}; s=test; h={names}; bh={digest}; b=".encode()
        return field + b64encode(self.key.sign(head + b"\r\n" + field, PKCS1v15(), hashes.SHA256())) + b"\r\n" + mail

    def is_idle(self):
        queues = ("incoming", "active", "incoming")  # a mail may move while they are read
        return not any(any((self.folder / "queue" / name).iterdir()) for name in queues)


@contextmanager
def started():
    if os.getuid() or not Path("/usr/lib/dovecot/lmtp").exists():
        pytest.skip("needs root, and: apt install dovecot-lmtpd")
    postconf, opendkim = map(_program, ("postconf", "opendkim"))
    lmtp, sasl, milter, *ports = free_ports(7)
    with ExitStack() as stack:
        imap = stack.enter_context(dovecot.started(_DOVECOT.format(lmtp=lmtp, sasl=sasl)))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="postfix", ignore_cleanup_errors=True)))
        server = Server(folder, imap, rsa.generate_private_key(65537, 2048), *ports)
        values = {"name": NAME, "domains": f"{DOMAIN} {OTHER_DOMAIN}", "keys": imap.folder, **vars(server)}
        _configure(folder, values | {"lmtp": lmtp, "sasl": sasl, "milter": milter})
        stack.enter_context(running([opendkim, "-f", "-x", folder / "opendkim.conf"], milter, folder / "dkim-log"))
        daemons = subprocess.check_output([postconf, "-c", folder, "-h", "daemon_directory"], text=True)
        master = Path(daemons.strip(), "master")
        # It leaves the process group, so it would outlive tests that are killed, but for `-e`.
        stack.enter_context(running([master, "-c", folder, "-e", "1800"], server.port, folder / "log"))
        yield server


def _program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(
        "needs: apt install postfix opendkim"
    )


def _configure(folder, values):
    folder.chmod(0o755)
    for each in [folder / "data", *(folder / "queue" / name for name in _QUEUES.split())]:
        each.mkdir(parents=True)
        os.chown(each, pwd.getpwnam("postfix").pw_uid, -1)
    for name, text in {"main.cf": _MAIN, "master.cf": _MASTER, "opendkim.conf": _OPENDKIM}.items():
        (folder / name).write_text(text.format(**values))
        os.utime(folder / name, (0, 0))  # Postfix waits for a file that has just been changed
    public = values["key"].public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    record = f"v=DKIM1; k=rsa; p={b64encode(public).decode()}"
    (folder / "public-keys").write_text(
        "".join(f"test._domainkey.{each} {record}\n" for each in (DOMAIN, OTHER_DOMAIN))
    )
