"""A real Dovecot on loopback, for as long as a test or a benchmark needs it."""

import grp
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import trustme
from imapclient import IMAPClient

PASSWORD = 'pässword with "quotes"'
# A spelling of 127.0.0.1 that spamscore treats as it does any other host.
ELSEWHERE = "127.1"
_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Dovecot:
    """Every user exists, and has the same password."""

    folder: Path
    port: int
    tls_port: int
    ca_file: Path

    @contextmanager
    def client(self, user: str) -> Iterator[IMAPClient]:
        with IMAPClient("127.0.0.1", self.port, ssl=False, timeout=_PATIENCE_SECONDS) as client:
            client.plain_login(user, PASSWORD)
            yield client

    def address_of(self, user: str) -> str:
        return f"imaps://{user}@localhost:{self.tls_port}"

    def environment_of_a_client(self) -> dict[str, str]:
        """Our authority is one more among the system's, whose loading is part of the cost."""
        bundle = self.folder / "authorities.pem"
        system = Path("/etc/ssl/certs/ca-certificates.crt").read_bytes()
        bundle.write_bytes(system + self.ca_file.read_bytes())
        return {"SPAMSCORE_PASSWORD": PASSWORD, "SSL_CERT_FILE": str(bundle)}

    def mail_of(self, user: str) -> Path:
        return self.folder / "users" / user / "mail"

    def hand_over(self, user: str) -> None:
        """Let it use the files that were put into this user's mail."""
        owner = _mail_owner()
        home = self.mail_of(user).parent
        for path in (home, *home.rglob("*")):
            os.chown(path, owner.pw_uid, owner.pw_gid)


@contextmanager
def running_dovecot(
    *, storage: str = "maildir", settings: str = "", has_tls: bool = True
) -> Iterator[Dovecot]:
    """`settings` are added to its own, which are in the syntax of Dovecot 2.3."""
    command = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin") or "dovecot"
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:  # a socket's path must be short
        folder = Path(scratch)
        folder.chmod(0o755)
        (folder / "users").mkdir()
        (folder / "users").chmod(0o777)
        port, tls_port = _free_ports()
        server = Dovecot(folder, port, tls_port, ca_file=_write_certificates(folder))
        config = folder / "dovecot.conf"
        config.write_text(_settings(server, storage, has_tls=has_tls) + settings)
        process = subprocess.Popen([command, "-F", "-c", config])
        try:
            _wait_for(server, process)
            yield server
        finally:
            process.terminate()
            process.wait()
            _wait_until_removed(folder / "users")


def _mail_owner() -> pwd.struct_passwd:
    return pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")


def _free_ports() -> tuple[int, int]:
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


def _write_certificates(folder: Path) -> Path:
    authority = trustme.CA()
    certificate = authority.issue_cert("localhost", ELSEWHERE)
    certificate.private_key_and_cert_chain_pem.write_to_path(str(folder / "server.pem"))
    authority.cert_pem.write_to_path(str(folder / "authority.pem"))
    return folder / "authority.pem"


def _settings(server: Dovecot, storage: str, *, has_tls: bool) -> str:
    folder, owner = server.folder, _mail_owner()
    password = PASSWORD.encode().hex()
    without_root = f"""\
default_login_user = {owner.pw_name}
default_internal_user = {owner.pw_name}
default_internal_group = {grp.getgrgid(owner.pw_gid).gr_name}
"""
    return f"""\
{without_root if os.geteuid() else ""}
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = {"yes" if has_tls else "no"}
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_failure_delay = 0
first_valid_uid = 1
mail_fsync = never
mail_max_userip_connections = 100
mail_location = {storage}:~/mail
passdb {{
  driver = static
  args = password={{PLAIN.HEX}}{password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={folder}/users/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {server.port}
  }}
  inet_listener imaps {{
    port = {server.tls_port if has_tls else 0}
  }}
}}
"""


def _wait_for(server: Dovecot, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), IMAPClient("127.0.0.1", server.port, ssl=False):
            return
        time.sleep(0.02)
    raise RuntimeError("Dovecot did not start")


def _wait_until_removed(folder: Path) -> None:
    """Its last processes may still be writing their indexes."""
    for _ in range(100):
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        time.sleep(0.05)
