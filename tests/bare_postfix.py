"""A real Postfix on loopback, which can deliver only into its own folder."""

import os
import pwd
import smtplib
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from daemons import PATIENCE, eventually
from support import program

# There is no smtp client among these, so nothing can be relayed.
SERVICES = """
127.0.0.1:{port} inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
virtual unix - n n - - virtual
anvil unix - - n - 1 anvil
postlog unix-dgram n - n - 1 postlogd
"""
SETTINGS = """
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file_prefixes = {folder}
maillog_file = {folder}/log
myhostname = mx.example.net
mydestination =
alias_maps =
inet_interfaces = 127.0.0.1
inet_protocols = all
mynetworks = 127.0.0.1
default_transport = error
relay_transport = error
smtpd_peername_lookup = no
smtpd_authorized_xclient_hosts = 127.0.0.1
local_header_rewrite_clients =
in_flow_delay = 0
virtual_mailbox_domains = example.net
virtual_mailbox_base = {folder}/mail
virtual_mailbox_maps = static:box/
virtual_uid_maps = static:{owner.pw_uid}
virtual_gid_maps = static:{owner.pw_gid}
"""


class Postfix:
    def __init__(self, folder, port):
        self.folder, self.port = folder, port

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def smtp(self, **client):
        """A session as if from a host outside. `client` has further attributes for XCLIENT."""
        session = smtplib.SMTP("127.0.0.1", self.port, "out.example.org", PATIENCE)
        client = {"addr": "198.51.100.7", "name": "out.example.org", **client}
        attributes = " ".join(f"{name}={value}" for name, value in client.items())
        assert session.docmd("XCLIENT", attributes)[0] == 220
        session.ehlo()
        return session

    def deliver(self, session, raw, *, sender="robin@example.org", to="sam@example.net"):
        """The copy that reaches the mailbox."""
        session.sendmail(sender, [to], raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
        (path,) = eventually(lambda: list(self.folder.glob("mail/box/new/*")))
        delivered = path.read_bytes()
        path.unlink()
        return delivered

    def is_up(self):
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
            return True


@contextmanager
def running_postfix(settings, *, services=""):
    command = program("postfix")
    if os.geteuid() != 0:
        pytest.skip("only root can start Postfix")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder, owner = Path(name), pwd.getpwnam("nobody")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        folder.chmod(0o755)
        for inner in ("etc", "queue", "mail"):
            (folder / inner).mkdir()
        os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)
        (folder / "etc/main.cf").write_text(SETTINGS.format(folder=folder, owner=owner) + settings)
        (folder / "etc/master.cf").write_text(SERVICES.format(port=port) + services)
        for written in folder.glob("etc/*"):
            os.utime(written, (0, 0))  # Postfix waits for a file that has just changed
        control = [command, "-c", folder / "etc"]
        subprocess.run([*control, "start"], check=True, capture_output=True)
        try:
            postfix = Postfix(folder, port)
            eventually(postfix.is_up)
            yield postfix
        finally:
            subprocess.run([*control, "abort"], check=True, capture_output=True)
