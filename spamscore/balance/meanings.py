"""What each kind of word means, for a reader. docs/mail.md lists the kinds."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from spamscore.balance import shapes
from spamscore.balance.places import LINKS, ROUTE, SENDER, SOFTWARE, SUBJECT, TEXT

SIDE = "{side}"  # in a label, this becomes "spam" or "ham"
ATTACHED = "attached"


class Meaning(NamedTuple):
    place: str
    label: str  # the words of one place and label are shown as one clue
    example: str = ""  # what this word adds to its label


_FINDINGS = {
    "from:address-in-name": Meaning(SENDER, "its name poses as another address"),
    "hidden:text": Meaning(TEXT, "some of it is hidden from the reader"),
    "hidden:unrelated-plain-part": Meaning(TEXT, "its plain and HTML versions differ"),
    "hidden:intricate-styles": Meaning(TEXT, "its styles are too intricate to follow"),
    "url:numeric-host": Meaning(LINKS, "a link to a number instead of a name"),
    "url:shown-differs": Meaning(LINKS, "a link goes elsewhere than it shows"),
    "url:mailto:": Meaning(LINKS, "a link that starts a mail"),
    "url:data:": Meaning(LINKS, "a picture or page packed into a link"),
    "url:javascript:": Meaning(LINKS, "a link that runs a script"),
    "missing:from": Meaning(SENDER, "none is named"),
    "missing:to": Meaning(ROUTE, "addressed to nobody"),
    "missing:subject": Meaning(SUBJECT, "there is none"),
    "missing:x-mailer": Meaning(SOFTWARE, "it does not give its name"),
}
# Kinds whose value can stand as the example.
_LISTS = {
    "from": Meaning(SENDER, "name or address"),
    "sender": Meaning(SENDER, "sent on its behalf by"),
    "reply-to": Meaning(SENDER, "replies go to"),
    "return-path": Meaning(SENDER, "bounces go to"),
    "errors-to": Meaning(SENDER, "bounces go to"),
    "list-id": Meaning(SENDER, "mailing list"),
    "to": Meaning(ROUTE, "addressed to"),
    "cc": Meaning(ROUTE, "copied to"),
    "opening": Meaning(TEXT, "opening words"),
    "url-shown": Meaning(LINKS, "a link pretends to go to"),
    "path": Meaning(LINKS, "words in links"),
    "attachment": Meaning(LINKS, ATTACHED),
    "x-mailer": Meaning(SOFTWARE, "it calls itself"),
    "user-agent": Meaning(SOFTWARE, "it calls itself"),
    "mime": Meaning(SOFTWARE, "format"),
    "content-type": Meaning(SOFTWARE, "format"),
    "content-transfer-encoding": Meaning(SOFTWARE, "format"),
    "missing": Meaning(SOFTWARE, "headers left out"),
    "damage": Meaning(SOFTWARE, "faults in the format"),
}
_ENVELOPE_HEADERS = (
    *("delivered-to", "envelope-to", "x-apparently-to", "x-original-to", "x-envelope-to"),
    *("x-forwarded-to", "x-forwarded-for"),
)
_LISTS |= dict.fromkeys(_ENVELOPE_HEADERS, Meaning(ROUTE, "delivered to"))


def in_plain_words(word: str, *, side: str) -> str:
    """One word on its own, such as "route (came through networks: 192.0.x.x)"."""
    place, label, example = meaning_of(word)
    clue = ": ".join(filter(None, (label.replace(SIDE, side), example)))
    return f"{place} ({clue})"


@lru_cache(maxsize=16384)
def meaning_of(word: str) -> Meaning:
    kind, colon, value = word.partition(":")
    if not colon:
        return Meaning(TEXT, f"{SIDE} words", word)
    if word in _FINDINGS:
        return _FINDINGS[word]
    if kind in _READERS:
        return _READERS[kind](value)
    value = value.removeprefix("=").rstrip(";")  # "=" marks a header's whole value
    if kind in _LISTS:
        return Meaning(_LISTS[kind].place, _LISTS[kind].label, value)
    if kind.endswith(("signature", "seal")):
        return _signature(kind, value)
    if kind.endswith("ip"):
        return Meaning(ROUTE, "sent from", _network(value))
    return Meaning(SOFTWARE, "extra headers", kind)


def _subject(value: str) -> Meaning:
    if not any(character.isalnum() for character in value) and value.isascii():
        return Meaning(SUBJECT, "punctuation", f"'{value}'")
    return Meaning(SUBJECT, f"{SIDE} words", value.replace("+", " "))


def _received(value: str) -> Meaning:
    hops, is_count, _ = value.partition("-hops")
    if is_count:
        return Meaning(ROUTE, "servers on its way", hops)
    return Meaning(ROUTE, "came through networks", _network(value))


def _network(value: str) -> str:
    """`192.0/16` is `192.0.x.x`."""
    start, slash, _ = value.partition("/")
    return start + ".x" * (3 - start.count(".")) if slash else value


def _received_shape(shape: str) -> Meaning:
    if shapes.has_nameless_client(shape):
        return Meaning(ROUTE, "handed on by a machine with no name")
    return Meaning(ROUTE, f"its servers are of a kind that brings {SIDE}")


def _signature(kind: str, tag: str) -> Meaning:
    """Only what the signature claims. The sender's row says whether it was verified."""
    is_by_relay = kind.startswith("arc-")
    if tag.startswith("d="):
        if is_by_relay:
            return Meaning(ROUTE, "forwarded by", tag[2:])
        return Meaning(SENDER, "signed in the name of", tag[2:])
    return Meaning(ROUTE if is_by_relay else SOFTWARE, f"signs mail with settings seen in {SIDE}")


def _host(host: str) -> str:
    return host if "." in host else f".{host}"


_READERS: dict[str, Callable[[str], Meaning]] = {
    "subject": _subject,
    "subject-shape": lambda shape: Meaning(SUBJECT, shapes.subject_style(shape)),
    "from-shape": lambda shape: Meaning(SENDER, f"address {shapes.address_style(shape)}"),
    "reply-to-shape": lambda shape: Meaning(SENDER, f"reply address {shapes.address_style(shape)}"),
    "to-shape": lambda shape: Meaning(ROUTE, f"recipient's address {shapes.address_style(shape)}"),
    "received": _received,
    "received-shape": _received_shape,
    "capitals": lambda word: Meaning(TEXT, "in capitals", word.upper()),
    "mark": lambda mark: Meaning(TEXT, "punctuation", f"'{mark}'"),
    "url": lambda host: Meaning(LINKS, "links to", _host(host)),
    "message-id": lambda host: Meaning(SOFTWARE, "message ID made at", host[1:] or "no host"),
    "message-id-shape": lambda _: Meaning(SOFTWARE, f"makes message IDs in a style seen in {SIDE}"),
    "boundary-shape": lambda _: Meaning(SOFTWARE, f"packs its parts in a style seen in {SIDE}"),
}
