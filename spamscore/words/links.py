"""Words from links and images."""

from __future__ import annotations

import re
from functools import lru_cache

from spamscore.mail.direction import as_seen
from spamscore.mail.message import Message
from spamscore.words.hosts import domains, host_and_path, host_name
from spamscore.words.redirects import is_gateway, is_known_to_forward, unwrapped
from spamscore.words.split import keeping, plain_name

_MOST_LINKS = 300  # a long newsletter's worth; more would only repeat its hosts
_TARGET_CHARACTERS = 2_000  # room for a link inside several wrappers
_UNWRAPPED_CHARACTERS = 300  # room for the longest host and the start of a path
# Beyond these, a path holds the tokens that track a reader, which never recur.
_PATH_CHARACTERS = 60
_PATH_WORD_LENGTHS = range(2, 13)
_PATH_LETTERS = keeping(b"abcdefghijklmnopqrstuvwxyz")
# Each starts with a literal, which lets the search skip ahead.
_AFTER_SCHEME = re.compile(r"://[^\s<>\"]+")
_WEB_HOST = re.compile(r"www\.(?<![/\w]www\.)[^\s<>\"]+")
_SHOWN_HOST = (
    r"\W*(?:https?://)?((?:[\w-]{1,63}\.){1,8}(?:xn--[\w-]{1,59}|[^\W\d]{2,24}))(?:[/:?]\S*|\W*)"
)


def link_words(message: Message, text: str) -> list[str]:
    targets = [link.target for link in message.links] + message.images
    if "://" in text:
        targets += _AFTER_SCHEME.findall(text)
    lower = text.lower()
    if "www." in lower:
        targets += [f"//{address}" for address in _WEB_HOST.findall(lower)]
    targets = [target if len(target) <= _TARGET_CHARACTERS else _cut(target) for target in targets]
    words: list[str] = []
    for target in list(dict.fromkeys(targets))[:_MOST_LINKS]:
        words += _link_words(target)
    for link in message.links[:_MOST_LINKS]:
        if "." in link.shown:
            words += _shown_words(_cut(link.target), link.shown)
    return words


def _cut(target: str, *, length: int = _TARGET_CHARACTERS) -> str:
    """A long user name before "@" must not push the host past the cut."""
    if "@" in target:
        target = re.sub(r"//[^/\\?#]*@", "//", target, count=1)
    return target.lstrip()[:length]


@lru_cache(maxsize=4096)
def _link_words(target: str) -> list[str]:
    *wrappers, destination = unwrapped(target)
    words: list[str] = []
    for wrapper in wrappers:
        if not is_gateway(_host_of(wrapper)):
            words += _target_words(wrapper)
    return words + _target_words(destination)


def _host_of(target: str) -> str:
    return host_and_path(target)[0]


def _target_words(target: str) -> list[str]:
    if len(target) > _UNWRAPPED_CHARACTERS:
        target = _cut(target, length=_UNWRAPPED_CHARACTERS)
    host, path = host_and_path(target)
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
        pieces = as_seen(shown).split()
        shown = " ".join("ß".join(map(plain_name, piece.split("ß"))) for piece in pieces)
    found = re.fullmatch(_SHOWN_HOST, shown.lower())
    if not found:
        return []
    claimed = host_name(found[1]).removeprefix("www.")
    # The text may name any site on the way, up to the first that is not known to forward.
    for host in map(_host_of, unwrapped(target)):
        host = host.removeprefix("www.")
        if not host or f".{host}".endswith(f".{claimed}") or claimed.endswith(f".{host}"):
            return []
        if not is_known_to_forward(host):
            break
    return ["url:shown-differs", f"url-shown:{claimed}"]
