"""Where state lives."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]

SOCKET_NAME = "spamd.sock"  # where the server listens by default, in the home
_USER_NAME = r"\w[\w.@+=-]*"
_NAME_BYTES = 255  # the longest name of a folder


def each_path(paths: Paths) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


class Home:
    """The folder that holds one user's lessons and model."""

    def __init__(self, path: StrPath | Home | None = None) -> None:
        if isinstance(path, Home):
            path = path.path
        path = path or os.environ.get("SPAMSCORE_HOME")
        if not path:
            data = os.environ.get("XDG_DATA_HOME", "")
            path = os.path.join(data if os.path.isabs(data) else "~/.local/share", "spamscore")
        self.path: str = os.path.abspath(os.path.expanduser(path))
        self.model = self.file("model.json")
        self.config = self.file("config.toml")
        self.lessons = self.file("lessons.db")
        self.index = self.file("cache/index.db")
        self.socket = self.file(SOCKET_NAME)
        # Only a site's home has these.
        self.users = self.file("users")
        self.moves = self.file("moves")

    def file(self, name: str) -> str:
        return os.path.join(self.path, name)

    def cache_of(self, kind: str, subject: str) -> str:
        """The file in which what is known of one mailbox, or the like, is kept for next time."""
        from hashlib import sha256

        return self.file(f"cache/{kind}-{sha256(os.fsencode(subject)).hexdigest()[:16]}")

    def lock(self, name: str) -> str:
        return self.file(f"locks/{name}")

    def create(self) -> None:
        from spamscore.files.private import hand_to_owner, make_private_folder

        for folder in (self.path, self.file("cache"), self.file("locks")):
            make_private_folder(folder)
            hand_to_owner(folder)


def home_of_user(name: str, users: str) -> Home | None:
    """None if the name, which may come from mail, could lead out of the folder `users`."""
    if not re.fullmatch(_USER_NAME, name) or len(name.encode()) > _NAME_BYTES:
        return None
    path = os.path.join(users, name)
    return None if os.path.islink(path) else Home(path)


HomeLike = StrPath | Home | None
