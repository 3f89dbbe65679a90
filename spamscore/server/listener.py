"""The listening socket, and who may connect to it."""

from __future__ import annotations

import grp
import ipaddress
import os
import socket
import stat
from contextlib import suppress

from spamscore.errors import SpamscoreError
from spamscore.home import SOCKET_NAME, Home
from spamscore.server.settings import ServerSettings

BACKLOG = 1024  # clients that may wait while workers are busy or being replaced


class Listener:
    def __init__(self, home: Home, settings: ServerSettings) -> None:
        if settings.listen and (settings.socket or settings.socket_group):
            raise SpamscoreError("give --listen, or --socket and --socket-group, not both")
        if settings.allow and not settings.listen:
            raise SpamscoreError("--allow is for TCP: give --listen HOST:PORT too")
        if settings.socket_group and not settings.socket:
            raise SpamscoreError("a group cannot enter the home: give --socket PATH outside it")
        try:
            self._allowed = [ipaddress.ip_network(name, strict=False) for name in settings.allow]
        except ValueError as error:
            raise SpamscoreError(f"--allow: {error}; write it like 192.0.2.0/24") from None
        self._path = ""
        self.name = settings.listen or os.path.abspath(settings.socket or home.file(SOCKET_NAME))
        try:
            if settings.listen:
                self.socket = _tcp_socket(settings.listen, has_networks=bool(self._allowed))
                host, port = self.socket.getsockname()[:2]
                self.name = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
            else:
                if not settings.socket:
                    home.create()
                self.socket = _unix_socket(self.name, settings.socket_group)
                self._path = self.name
        except OSError as error:
            raise SpamscoreError(
                f"cannot listen on {self.name} ({error.strerror or error}):"
                " fix that, or give another --socket or --listen"
            ) from None
        self.socket.setblocking(False)

    def admits(self, host: str) -> bool:
        address = ipaddress.ip_address(host)
        return address.is_loopback or any(address in network for network in self._allowed)

    def close(self) -> None:
        if self._path:
            with suppress(OSError):
                os.unlink(self._path)
        self.socket.close()


def _tcp_socket(listen: str, *, has_networks: bool) -> socket.socket:
    host, _, port = listen.rpartition(":")
    try:
        if not 0 <= int(port) < 1 << 16:
            raise ValueError
        found = socket.getaddrinfo(host.strip("[]") or "127.0.0.1", port, type=socket.SOCK_STREAM)
    except ValueError:
        raise SpamscoreError(
            f"--listen takes HOST:PORT, like 127.0.0.1:783, not {listen}"
        ) from None
    family, *_, address = found[0]
    if not (has_networks or ipaddress.ip_address(address[0]).is_loopback):
        raise SpamscoreError(f"other hosts can reach {listen}: name those with --allow NETWORK")
    return socket.create_server(address, family=family, backlog=BACKLOG)


def _unix_socket(path: str, group: str | None) -> socket.socket:
    try:
        group_id = grp.getgrnam(group).gr_gid if group else None
    except KeyError:
        raise SpamscoreError(f"no group {group}: give --socket-group one that exists") from None
    _remove_if_stale(path)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    # Nobody can connect before `listen`, so there is no moment at which it is open to all.
    os.chmod(path, 0o600 if group_id is None else 0o660)
    if group_id is not None:
        os.chown(path, -1, group_id)
    listener.listen(BACKLOG)
    return listener


def _remove_if_stale(path: str) -> None:
    if not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(os.lstat(path).st_mode):
        raise SpamscoreError(f"{path} is not a socket: move it away, or give another --socket")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(path)
        except ConnectionRefusedError:
            os.unlink(path)
            return
    raise SpamscoreError(f"a server is listening on {path}: stop it, or give another --socket")
