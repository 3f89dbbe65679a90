"""Words from links and images."""

from __future__ import annotations

import re
from functools import lru_cache

from spamscore.mail.message import Message
from spamscore.words.split import in_seen_order, keeping, plain_name

_MOST_LINKS = 300  # a long newsletter's worth; more would only repeat its hosts
_TARGET_CHARACTERS = 2_000  # room for a link inside several wrappers
_UNWRAPPED_CHARACTERS = 300  # room for the longest host and the start of a path
# Beyond these, a path holds the tokens that track a reader, which never recur.
_PATH_CHARACTERS = 60
_PATH_WORD_LENGTHS = range(2, 13)
_PATH_LETTERS = keeping(b"abcdefghijklmnopqrstuvwxyz")
# Each starts with a literal, which lets the search skip ahead.
_AFTER_SCHEME = re.compile(r"://[^\s<>\"]+")
_WEB_HOST = r"www\.(?<![/\w]www\.)[^\s<>\"]+"
_MOST_LEVELS = 5  # of a host's name; deeper ones are generated
_LONGEST_LABEL = 63  # as in the DNS; encoding a label is quadratic
_TARGET = re.compile(r"(?:[a-z]*:)?[/\\]*(?:[^/\\?#]*@)?(\[[^]]*]|[^/\\?#:,;()'!*\]]*)(.*)", re.S)
# Every wrapper shows one of these after its scheme. Most links do not, and cost nothing more.
_WRAPPER_HINTS = (
    *("http", "www.", "ahr0c", "%68%74", "=//", "=%2f%2f"),
    *("/amp/", ".ampproject.", ".translate.goog", "domain=", "?d="),
)
_SHOWN_HOST = (
    r"\W*(?:https?://)?((?:[\w-]{1,63}\.){1,8}(?:xn--[\w-]{1,59}|[^\W\d]{2,24}))(?:[/:?]\S*|\W*)"
)


def link_words(message: Message, text: str) -> list[str]:
    targets = [link.target for link in message.links] + message.images
    if "://" in text:
        targets += _AFTER_SCHEME.findall(text)
    if ("w." in text or "W." in text) and "www." in (lower := text.lower()):
        targets += [f"//{address}" for address in re.findall(_WEB_HOST, lower)]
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
    if not _may_be_wrapper(target):
        return _target_words(target)
    from spamscore.words.redirects import is_gateway, unwrapped

    *wrappers, destination = unwrapped(target)
    words: list[str] = []
    for wrapper in wrappers:
        if not is_gateway(_host_of(wrapper)):
            words += _target_words(wrapper)
    return words + _target_words(destination)


def _may_be_wrapper(target: str) -> bool:
    after_scheme = "".join(target.lower().split()).partition("/")[2].lstrip("/")
    return any(map(after_scheme.removeprefix("www.").__contains__, _WRAPPER_HINTS))


def _host_of(target: str) -> str:
    return _host_and_path(target)[0]


def _target_words(target: str) -> list[str]:
    if len(target) > _UNWRAPPED_CHARACTERS:
        target = _cut(target, length=_UNWRAPPED_CHARACTERS)
    host, path = _host_and_path(target)
    if not host:
        scheme, colon, _ = target.strip().lower().partition(":")
        return [f"url:{scheme}:"] if colon and scheme in ("mailto", "data", "javascript") else []
    pieces = path[:_PATH_CHARACTERS].encode().translate(_PATH_LETTERS).decode().split()
    words = [f"path:{piece}" for piece in pieces if len(piece) in _PATH_WORD_LENGTHS]
    return _host_words(host) + words


@lru_cache(maxsize=1024)
def _host_words(host: str) -> list[str]:
    if host[0] == "[" or host.rpartition(".")[2].isdigit() or host.startswith("0x"):
        return [f"url:{host}", "url:numeric-host"]
    return [f"url:{domain}" for domain in domains(host)]


def _shown_words(target: str, shown: str) -> list[str]:
    if not shown.isascii():
        pieces = in_seen_order(shown).split()
        shown = " ".join("ß".join(map(plain_name, piece.split("ß"))) for piece in pieces)
    found = re.fullmatch(_SHOWN_HOST, shown.lower())
    if not found:
        return []
    claimed = _host_name(found[1]).removeprefix("www.")
    for host in _believed_hosts(target):
        host = host.removeprefix("www.")
        if not host or f".{host}".endswith(f".{claimed}") or claimed.endswith(f".{host}"):
            return []
    return ["url:shown-differs", f"url-shown:{claimed}"]


def _believed_hosts(target: str) -> list[str]:
    """The sites on a link's way, up to the first that is not known to forward."""
    if not _may_be_wrapper(target):
        return [_host_of(target)]
    from spamscore.words.redirects import is_known_to_forward, unwrapped

    hosts: list[str] = []
    for link in unwrapped(target):
        hosts.append(_host_of(link))
        if not is_known_to_forward(hosts[-1]):
            break
    return hosts


def domains(host: str) -> list[str]:
    """A host and the domains above it."""
    levels = host.split(".")
    counts = range(min(len(levels), _MOST_LEVELS) - 1, 0, -1)
    return [host] + [".".join(levels[-count:]) for count in counts]


def _host_and_path(target: str) -> tuple[str, str]:
    """Read as browsers do: they drop line ends, and take a backslash for a slash."""
    target = "".join(target.lower().split())
    if not target.startswith(("http:", "https:", "ftp:", "://", "//", "www.")):
        return "", ""
    found = _TARGET.match(target)
    if not found:
        return "", ""
    return _host_name(_unquoted(found[1])), found[2]


def _unquoted(host: str) -> str:
    if "%" not in host:
        return host
    from urllib.parse import unquote  # slow to import, and seldom needed

    return unquote(host)


@lru_cache(maxsize=1024)
def _host_name(spelled: str) -> str:
    """In punycode, where a look-alike of a host cannot be taken for it."""
    name = plain_name(spelled)
    if "ß" in spelled:  # folding makes it "ss", which is another host
        name = "ß".join(map(plain_name, spelled.split("ß")))[: len(name)]
    name = name.replace("。", ".").strip(".")
    return name if name.isascii() else ".".join(map(_in_punycode, name.split(".")))


def _in_punycode(label: str) -> str:
    if label.isascii() or len(label) > _LONGEST_LABEL:
        return label
    return f"xn--{label.encode('punycode').decode()}"
