"""Words from links and images."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import unquote

from spamscore.mail.message import Message
from spamscore.words.split import keeping, plain_name

_MOST_LINKS = 300  # a long newsletter's worth; more would only repeat its hosts
_TARGET_CHARACTERS = 300  # room for the longest host and the start of a path
_MOST_LEVELS = 5  # of a host's name; deeper ones are generated
# Beyond these, a path holds the tokens that track a reader, which never recur.
_PATH_CHARACTERS = 60
_PATH_WORD_LENGTHS = range(2, 13)
_PATH_LETTERS = keeping(b"abcdefghijklmnopqrstuvwxyz")
# Each starts with a literal, which lets the search skip ahead.
_AFTER_SCHEME = re.compile(r"://[^\s<>\"]+")
_WEB_HOST = re.compile(r"www\.(?<![/\w]www\.)[^\s<>\"]+")
_TARGET = re.compile(r"(?:[a-z]*:)?[/\\]*(?:[^/\\?#]*@)?(\[[^]]*]|[^/\\?#:,;()'!*\]]*)(.*)", re.S)
_SHOWN_HOST = r"\W*(?:https?://)?((?:[\w-]{1,63}\.){1,8}[^\W\d]{2,24})(?:[/:?]\S*|\W*)"


def domains(host: str) -> list[str]:
    """A host and the domains above it."""
    levels = host.split(".")
    counts = range(min(len(levels), _MOST_LEVELS) - 1, 0, -1)
    return [host] + [".".join(levels[-count:]) for count in counts]


def link_words(message: Message, text: str) -> list[str]:
    targets = [link.target for link in message.links] + message.images
    lower = text.lower()
    if "://" in text:
        targets += _AFTER_SCHEME.findall(lower)
    if "www." in lower:
        targets += [f"//{address}" for address in _WEB_HOST.findall(lower)]
    targets = [target if len(target) <= _TARGET_CHARACTERS else _cut(target) for target in targets]
    words: list[str] = []
    for target in list(dict.fromkeys(targets))[:_MOST_LINKS]:
        words += _target_words(target)
    for link in message.links[:_MOST_LINKS]:
        if "." in link.shown:
            words += _shown_words(_cut(link.target), link.shown)
    return words


def _cut(target: str) -> str:
    """A long user name before "@" must not push the host past the cut."""
    if "@" in target:
        target = re.sub(r"//[^/\\?#]*@", "//", target, count=1)
    return target.lstrip()[:_TARGET_CHARACTERS]


def _host_and_path(target: str) -> tuple[str, str]:
    """Read as browsers do: they drop line ends, and take a backslash for a slash."""
    target = "".join(target.lower().split())
    if not target.startswith(("http:", "https:", "ftp:", "://", "//", "www.")):
        return "", ""
    found = _TARGET.match(target)
    if not found:
        return "", ""
    return plain_name(unquote(found[1])).replace("。", ".").strip("."), found[2]


@lru_cache(maxsize=4096)
def _target_words(target: str) -> list[str]:
    host, path = _host_and_path(target)
    if not host:
        scheme, colon, _ = target.strip().lower().partition(":")
        return [f"url:{scheme}:"] if colon and scheme in ("mailto", "data", "javascript") else []
    pieces = path[:_PATH_CHARACTERS].encode().translate(_PATH_LETTERS).decode().split()
    words = [f"path:{piece}" for piece in pieces if len(piece) in _PATH_WORD_LENGTHS]
    if host[0] == "[" or host.rpartition(".")[2].isdigit() or host.startswith("0x"):
        return [f"url:{host}", "url:numeric-host", *words]
    return [f"url:{domain}" for domain in domains(host)] + words


def _shown_words(target: str, shown: str) -> list[str]:
    if not shown.isascii():
        shown = " ".join(map(plain_name, shown.split()))
    found = re.fullmatch(_SHOWN_HOST, shown.lower())
    host, _ = _host_and_path(target)
    if not (found and host):
        return []
    claimed = plain_name(found[1]).removeprefix("www.")
    host = host.removeprefix("www.")
    if f".{host}".endswith(f".{claimed}") or claimed.endswith(f".{host}"):
        return []
    return ["url:shown-differs", f"url-shown:{claimed}"]
