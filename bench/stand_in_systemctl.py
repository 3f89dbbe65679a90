"""What the recipes ask of `systemctl`, for a sandbox that has no systemd.

It starts one of our units with the account, groups and read-only file system that the unit names.
"""

import os
import shlex
import signal
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

LOG = Path("/var/log/units.log")
_PACKAGED = {
    "postfix": {"start": "postfix start", "reload": "postfix reload", "stop": "postfix stop"},
    "dovecot": {"start": "dovecot", "reload": "doveadm reload", "stop": "doveadm stop"},
}
_READ_ONLY = {
    "full": ["/etc", "/usr/local"],
    "strict": ["/etc", "/usr/local", "/", "/run", "/var", "/var/spool/postfix"],
}
_PID_FILES = {"postfix": "/var/spool/postfix/pid/master.pid", "dovecot": "/run/dovecot/master.pid"}


def _pid_file(name: str) -> Path:
    return Path(_PID_FILES.get(name, f"/run/{name}.pid"))


def _running(name: str) -> int | None:
    try:
        pid = int(_pid_file(name).read_text())
        os.kill(pid, 0)
    except (OSError, ValueError):
        return None
    return pid


def _packaged(name: str, verb: str) -> None:
    with LOG.open("ab") as log:
        subprocess.run(_PACKAGED[name][verb].split(), stdout=log, stderr=log, check=True)


def _settings(name: str) -> dict[str, list[str]]:
    """The words of each setting."""
    settings: dict[str, list[str]] = defaultdict(list)
    units = Path("/etc/systemd/system")
    for file in (units / f"{name}.service", *sorted(units.glob(f"{name}.service.d/*.conf"))):
        for line in file.read_text().splitlines():
            key, equals, value = line.partition("=")
            if equals and key.isalpha():
                words = shlex.split(value.replace("%%", "%").replace("$$", "$"))
                settings[key] = settings[key] + words if words else []
    return settings


def _start(name: str) -> None:
    if name in _PACKAGED:
        return _packaged(name, "start")
    unit = _settings(name)
    (user,) = unit["User"]
    groups = ",".join([user, *unit["SupplementaryGroups"]])
    (protection,) = unit["ProtectSystem"]
    steps = [["mount", "--bind", path, path] for path in unit["ReadWritePaths"]]
    steps += [["mount", "-o", "remount,bind,ro", path] for path in _READ_ONLY[protection]]
    as_user = [f"--reuid={user}", f"--regid={user}", f"--groups={groups}", "--no-new-privs"]
    steps.append(["exec", "setpriv", *as_user, *unit["ExecStart"]])
    with LOG.open("ab") as log:
        process = subprocess.Popen(
            ["unshare", "--mount", "sh", "-ec", "\n".join(map(shlex.join, steps))],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            env={"PATH": os.environ["PATH"]},
            start_new_session=True,
        )
    _pid_file(name).write_text(str(process.pid))


def _stop(name: str) -> None:
    if not (pid := _running(name)):
        return
    if name in _PACKAGED:
        _packaged(name, "stop")
    else:
        os.killpg(pid, signal.SIGTERM)
    while _running(name):
        time.sleep(0.02)


def main(verb: str, *names: str) -> None:
    for name in names if verb != "enable" else ():
        if verb in ("reload", "reload-or-restart") and _running(name):
            _packaged(name, "reload")
        elif verb in ("start", "stop", "restart", "reload-or-restart"):
            if verb != "start":
                _stop(name)
            if verb != "stop" and not _running(name):
                _start(name)
        else:
            sys.exit(f"systemctl: cannot {verb} {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
