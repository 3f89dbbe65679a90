"""The listening sockets, and who may connect to them."""

from __future__ import annotations

import grp
import ipaddress
import os
import socket
import stat
from collections.abc import Iterator
from contextlib import suppress

from spamscore.errors import SpamscoreError
from spamscore.home import SOCKET_NAME, Home
from spamscore.server.settings import ServerSettings

BACKLOG = 1024  # clients that may wait while workers are busy or being replaced


class Listeners:
    """A socket for each protocol that was asked for; with none asked for, spamd's in the home."""

    def __init__(self, home: Home, settings: ServerSettings) -> None:
        _check_access_rules(settings)
        self.spamd: Listener | None = None
        self.milter: Listener | None = None
        try:
            if settings.listen:
                self.spamd = Listener(settings.listen, settings, option="--listen", is_tcp=True)
            elif settings.has_spamd:
                if not settings.socket:
                    home.create()
                path = settings.socket or home.file(SOCKET_NAME)
                self.spamd = Listener(path, settings, option="--socket", is_tcp=False)
            if place := settings.milter:
                self.milter = Listener(place, settings, option="--milter", is_tcp=_is_port(place))
        except SpamscoreError:
            self.close()
            raise

    def __iter__(self) -> Iterator[Listener]:
        return filter(None, (self.spamd, self.milter))

    def __str__(self) -> str:
        names = [each.name if each is self.spamd else f"milter {each.name}" for each in self]
        return " and ".join(names)

    def close(self) -> None:
        for listener in self:
            listener.close()


def _is_port(place: str) -> bool:
    return place.isdecimal() or (":" in place and "/" not in place)


def _check_access_rules(settings: ServerSettings) -> None:
    milter = settings.milter or ""
    if milter.startswith(("inet:", "inet6:", "unix:", "local:")):
        raise SpamscoreError(
            "--milter takes a path or HOST:PORT, without main.cf's inet: or unix: before it"
        )
    has_port = settings.listen or _is_port(milter)
    has_path = settings.socket or (milter and not _is_port(milter))
    if settings.listen and settings.socket:
        raise SpamscoreError("give --listen or --socket, not both")
    if settings.allow and not has_port:
        raise SpamscoreError("--allow is for TCP: give --listen or --milter a HOST:PORT too")
    if settings.socket_group and not has_path:
        raise SpamscoreError(
            "--socket-group is for a socket outside the home: give --socket or --milter its PATH"
        )


class Listener:
    def __init__(self, place: str, settings: ServerSettings, *, option: str, is_tcp: bool) -> None:
        """`option` is the one that named the `place`."""
        try:
            self._allowed = [ipaddress.ip_network(name, strict=False) for name in settings.allow]
        except ValueError as error:
            raise SpamscoreError(f"--allow: {error}; write it like 192.0.2.0/24") from None
        self._path = "" if is_tcp else os.path.abspath(place)
        self.name = self._path or place
        try:
            if is_tcp:
                self.socket = _tcp_socket(place, option=option, has_networks=bool(self._allowed))
                host, port = self.socket.getsockname()[:2]
                self.name = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
            else:
                _remove_if_stale(self._path, option=option)
                self.socket = _unix_socket(self._path, settings.socket_group)
        except OSError as error:
            raise SpamscoreError(
                f"cannot listen on {self.name} ({error.strerror or error}):"
                f" fix that, or give another {option}"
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


def _tcp_socket(listen: str, *, option: str, has_networks: bool) -> socket.socket:
    host, _, port = listen.rpartition(":")
    try:
        if not 0 <= int(port) < 1 << 16:
            raise ValueError
        found = socket.getaddrinfo(host.strip("[]") or "127.0.0.1", port, type=socket.SOCK_STREAM)
    except ValueError:
        raise SpamscoreError(
            f"{option} takes HOST:PORT, like 127.0.0.1:783, not {listen}"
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
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    # Nobody can connect before `listen`, so there is no moment at which it is open to all.
    os.chmod(path, 0o600 if group_id is None else 0o660)
    if group_id is not None:
        os.chown(path, -1, group_id)
    listener.listen(BACKLOG)
    return listener


def _remove_if_stale(path: str, *, option: str) -> None:
    if not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(os.lstat(path).st_mode):
        raise SpamscoreError(f"{path} is not a socket: move it away, or give another {option}")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(path)
        except ConnectionRefusedError:
            os.unlink(path)
            return
    raise SpamscoreError(f"a server is listening on {path}: stop it, or give another {option}")
