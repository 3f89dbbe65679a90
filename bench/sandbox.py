"""A machine within this one, on which Postfix and Dovecot are as Debian installs them.

It has its own mounts, processes and network, and that network is loopback alone. What is written
to its /etc, /var, /run and /usr/local never reaches this machine's. It needs root.
"""

import ctypes
import os
import shlex
import socket
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 120
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

_MOUNTS = """
layer() {
    mkdir -p "upper$1" "work$1"
    mount -t overlay overlay -o "lowerdir=$1,upperdir=$PWD/upper$1,workdir=$PWD/work$1" "$1"
}
empty() { mkdir -p "empty$1" "$1"; mount --bind "empty$1" "$1"; }
for folder in /etc /var /usr/local; do layer $folder; done
for folder in /run /etc/postfix /etc/dovecot /etc/ssl/private /etc/systemd/system \\
    /usr/local/sbin /usr/local/lib/spamscore /var/log /var/spool/postfix /var/vmail \\
    /var/lib/dovecot /var/lib/postfix /var/lib/spamscore
do empty $folder; done
ip link set lo up
"""
_AS_INSTALLED = """
hostname mx.example.net
printf '%s: files\\n' passwd group shadow hosts services protocols >/etc/nsswitch.conf
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost \\
    -keyout /etc/ssl/private/key.pem -out /etc/ssl/private/certificate.pem 2>/dev/null

cd /usr/share/dovecot
cp -r dovecot.conf conf.d /etc/dovecot
mkdir /etc/dovecot/private
ln -s /etc/ssl/private/key.pem /etc/dovecot/private/dovecot.key
ln -s /etc/ssl/private/certificate.pem /etc/dovecot/private/dovecot.pem
chmod 700 /etc/dovecot/private
echo 'log_path = /var/log/dovecot.log' >/etc/dovecot/local.conf

cd /usr/share/postfix
cp main.cf.debian /etc/postfix/main.cf
cp master.cf.dist /etc/postfix/master.cf
touch /etc/postfix/postfix-files /etc/postfix/dynamicmaps.cf
install -d -o postfix /var/lib/postfix
cd /var/spool/postfix
mkdir pid
install -d -o postfix -m 700 active bounce corrupt defer deferred flush hold incoming private
install -d -o postfix -g postdrop -m 1730 maildrop
install -d -o postfix -g postdrop -m 2710 public
postconf myhostname=mx.example.net mydestination= alias_maps= inet_protocols=ipv4 \\
    mynetworks=127.0.0.1 default_transport=error relay_transport=error in_flow_delay=0 \\
    smtpd_peername_lookup=no maillog_file=/var/log/postfix.log \\
    smtpd_tls_chain_files=/etc/ssl/private/key.pem,/etc/ssl/private/certificate.pem
"""


class Sandbox:
    def __init__(self, pid: int) -> None:
        self._process = Path(f"/proc/{pid}")

    def path(self, inside: str) -> Path:
        """One of its files, as seen from outside."""
        return self._process / "root" / inside.lstrip("/")

    def attempt(self, script: str, *, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Runs a shell script there as root, up to the first command that fails."""
        spaces = {"mount": "mnt", "net": "net", "uts": "uts", "pid": "pid_for_children"}
        entering = [f"--{option}={self._process}/ns/{name}" for option, name in spaces.items()]
        return subprocess.run(
            ["nsenter", *entering, "bash", "-e", "-o", "pipefail", "-c", script],
            input=stdin,
            capture_output=True,
            env={"PATH": _PATH, "HOME": "/root", "LANG": "C.UTF-8"},
            timeout=PATIENCE,
        )

    def run(self, script: str, *, stdin: bytes = b"") -> str:
        """Its output. Raises if it fails."""
        done = self.attempt(script, stdin=stdin)
        if done.returncode:
            raise RuntimeError(f"{script}\n{done.stderr.decode(errors='replace')}\n{self.log}")
        return done.stdout.decode(errors="replace")

    @property
    def log(self) -> str:
        files = sorted(self.path("/var/log").glob("*.log"))
        return "".join(file.read_text(errors="replace") for file in files)

    def connect(self, port: int, *, source: str = "127.0.0.1") -> socket.socket:
        def from_inside() -> socket.socket:
            with open(self._process / "ns/net") as network:
                if ctypes.CDLL(None, use_errno=True).setns(network.fileno(), 0):
                    raise OSError(ctypes.get_errno(), "cannot enter the sandbox's network")
            return socket.create_connection(("127.0.0.1", port), PATIENCE, (source, 0))

        with ThreadPoolExecutor(1) as thread:  # which alone changes its network, and then ends
            return thread.submit(from_inside).result()


@contextmanager
def sandbox(command: Path) -> Iterator[Sandbox]:
    """With `command` as its `spamscore`. All its processes end with it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        pythons = {Path(sys.base_prefix), Path(sys.prefix), command.parent.parent}
        setup = _MOUNTS + _open_way_to({*pythons, ROOT / "spamscore", ROOT / "bench"})
        spaces = ["--mount", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
        with subprocess.Popen(
            ["unshare", *spaces, "sh", "-ec", f"{setup}\necho ready; cat; exit"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=scratch,
            env={"PATH": _PATH},
            umask=0o022,
        ) as first:
            if not (first.stdout and first.stdout.readline()):
                raise RuntimeError("cannot make the sandbox, which needs root")
            made = Sandbox(first.pid)
            made.path("/usr/local/sbin/spamscore").symlink_to(command)
            systemctl = made.path("/usr/local/sbin/systemctl")
            stand_in = shlex.join([sys.executable, "-I", str(ROOT / "bench/stand_in_systemctl.py")])
            systemctl.write_text(f'#!/bin/sh\nexec {stand_in} "$@"\n')
            systemctl.chmod(0o755)
            made.run(_AS_INSTALLED)
            yield made


def _open_way_to(folders: set[Path]) -> str:
    """Commands that let any account reach these folders, and no others, inside a private one."""
    before, covering, after = [], [], []
    for number, folder in enumerate(sorted(each.resolve() for each in folders)):
        closed = [above for above in folder.parents if not os.stat(above).st_mode & stat.S_IXOTH]
        if closed:
            path = shlex.quote(str(folder))
            before.append(f"mkdir kept{number}; mount --bind {path} kept{number}")
            covering.append(f"mount -t tmpfs -o mode=755 tmpfs {shlex.quote(str(closed[-1]))}")
            after.append(f"mkdir -p {path}; mount --bind kept{number} {path}")
    return "\n".join([*before, *dict.fromkeys(covering), *after])
