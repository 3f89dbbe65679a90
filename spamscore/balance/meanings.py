"""What each kind of word means, for a reader. docs/mail.md lists the kinds."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from spamscore.balance import shapes
from spamscore.balance.places import LINKS, ROUTE, SENDER, SOFTWARE, SUBJECT, TEXT

_SIDE = "{side}"  # in a label, this becomes "spam" or "ham"
ATTACHED = "files like"


class Meaning(NamedTuple):
    place: str
    label: str  # the words of one place and label are shown as one clue
    example: str = ""  # what this word adds to its label


BODY_WORD = Meaning(TEXT, "{side} words")  # any word without a colon, which is its own example
_FINDINGS = {
    "from:address-in-name": Meaning(SENDER, "its name poses as another address"),
    "hidden:text": Meaning(TEXT, "has hidden text as {side} does"),
    "hidden:unrelated-plain-part": Meaning(TEXT, "its plain and HTML versions differ"),
    "hidden:intricate-styles": Meaning(TEXT, "its styles are too intricate to follow"),
    "url:numeric-host": Meaning(LINKS, "a link to an IP address"),
    "url:shown-differs": Meaning(LINKS, "a link goes elsewhere than it shows"),
    "url:mailto:": Meaning(LINKS, "has a mailto: link as {side} does"),
    "url:data:": Meaning(LINKS, "has a data: link as {side} does"),
    "url:javascript:": Meaning(LINKS, "a link that runs a script"),
    "missing:from": Meaning(SENDER, "there is no From header"),
    "missing:to": Meaning(ROUTE, "there is no To header"),
    "missing:subject": Meaning(SUBJECT, "there is none"),
    "missing:x-mailer": Meaning(SOFTWARE, "mail program like {side}'s", "unnamed"),
}
_FORMAT = Meaning(SOFTWARE, "format like {side}'s")
# Kinds whose value can stand as the example.
_LISTS = {
    "from": Meaning(SENDER, "From like {side}'s"),
    "sender": Meaning(SENDER, "Sender header like {side}'s"),
    "reply-to": Meaning(SENDER, "reply address like {side}'s"),
    "return-path": Meaning(SENDER, "bounce address like {side}'s"),
    "errors-to": Meaning(SENDER, "bounce address like {side}'s"),
    "list-id": Meaning(SENDER, "a list that brings {side}"),
    "to": Meaning(ROUTE, "To like {side}'s"),
    "cc": Meaning(ROUTE, "Cc like {side}'s"),
    "opening": Meaning(TEXT, "opens like {side}"),
    "url-shown": Meaning(LINKS, "a link pretends to go to"),
    "path": Meaning(LINKS, "parts of {side} links"),
    "attachment": Meaning(LINKS, ATTACHED + " {side}'s"),
    "x-mailer": Meaning(SOFTWARE, "mail program like {side}'s"),
    "user-agent": Meaning(SOFTWARE, "mail program like {side}'s"),
    "mime": _FORMAT,
    "content-type": _FORMAT,
    "content-transfer-encoding": _FORMAT,
    "missing": Meaning(SOFTWARE, "headers left out"),
    "damage": Meaning(SOFTWARE, "faults in the format"),
}
_ENVELOPE_HEADERS = (
    *("delivered-to", "envelope-to", "x-apparently-to", "x-original-to", "x-envelope-to"),
    *("x-forwarded-to", "x-forwarded-for"),
)
_LISTS |= dict.fromkeys(_ENVELOPE_HEADERS, Meaning(ROUTE, "mailbox more used by {side}"))


def label_for(label: str, side: str) -> str:
    return label.replace(_SIDE, side)


def in_plain_words(word: str, *, side: str) -> str:
    """One word on its own, such as "route (spam networks: 192.0.x.x)"."""
    meaning = meaning_of(word)
    clue = ": ".join(filter(None, (label_for(meaning.label, side), meaning.example)))
    return f"{meaning.place} ({clue})"


@lru_cache(maxsize=16384)
def meaning_of(word: str) -> Meaning:
    kind, colon, value = word.partition(":")
    if not colon:
        return BODY_WORD._replace(example=word)
    if word in _FINDINGS:
        return _FINDINGS[word]
    if kind in _READERS:
        return _READERS[kind](value)
    value = value.removeprefix("=").replace(";", " ").strip()  # "=" marks a header's whole value
    if kind in _LISTS:
        return Meaning(_LISTS[kind].place, _LISTS[kind].label, value)
    if kind.endswith(("signature", "seal")):
        return _signature(kind, value)
    if kind.endswith("ip") and not value.isalpha():  # not X-Membership
        return Meaning(ROUTE, "{side} networks", _network(value))
    return Meaning(SOFTWARE, "{side} headers", kind)


def _subject(value: str) -> Meaning:
    if not any(character.isalnum() for character in value) and value.isascii():
        return Meaning(SUBJECT, "{side} punctuation", f"'{value}'")
    return Meaning(SUBJECT, "{side} words", value.replace("+", " "))


def _received(value: str) -> Meaning:
    hops, is_count, _ = value.partition("-hops")
    if is_count:
        return Meaning(ROUTE, "as many relays as {side} has", hops)
    return Meaning(ROUTE, "{side} networks", _network(value))


def _network(value: str) -> str:
    """`192.0/16` is `192.0.x.x`."""
    start, slash, _ = value.partition("/")
    if start.partition(".")[0] == "127":
        return "localhost"
    return start + ".x" * (3 - start.count(".")) if slash else value


def _relay(shape: str) -> Meaning:
    if shapes.has_nameless_client(shape):
        return Meaning(ROUTE, "a server with no name as in past {side}")
    return Meaning(ROUTE, "same kind of mail servers as past {side}")


def _signature(kind: str, tag: str) -> Meaning:
    """Only what the signature claims. The sender's row says whether it was verified."""
    if kind.startswith("arc-"):
        return Meaning(ROUTE, "forwarded like {side}", tag[2:] if tag.startswith("d=") else "")
    if tag.startswith("d="):
        return Meaning(SENDER, "signed like {side}", tag[2:])
    return Meaning(SOFTWARE, "same DKIM settings as past {side}")


def _site(host: str) -> Meaning:
    return Meaning(LINKS, "{side} sites", host if "." in host else f"any .{host}")


def _address_shape(place: str, header: str) -> Callable[[str], Meaning]:
    label = header + " written like {side}'s"
    return lambda shape: Meaning(place, label, shapes.address_style(shape))


_READERS: dict[str, Callable[[str], Meaning]] = {
    "subject": _subject,
    "subject-shape": lambda shape: Meaning(SUBJECT, "starts like {side}", shapes.opening(shape)),
    "from-shape": _address_shape(SENDER, "From"),
    "reply-to-shape": _address_shape(SENDER, "Reply-To"),
    "to-shape": _address_shape(ROUTE, "To"),
    "received": _received,
    "received-shape": _relay,
    "capitals": lambda word: Meaning(TEXT, "{side} words in capitals", word.upper()),
    "mark": lambda mark: Meaning(TEXT, "{side} punctuation", f"'{mark}'"),
    "url": _site,
    "message-id": lambda host: Meaning(SOFTWARE, "message ID like {side}'s", host.strip("@")),
    "message-id-shape": lambda _: Meaning(SOFTWARE, "message ID generated like {side}'s"),
    "boundary-shape": lambda _: Meaning(SOFTWARE, "MIME boundary generated like {side}'s"),
}
