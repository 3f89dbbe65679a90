"""Words from headers, each under its header's name."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise

from spamscore.mail.decode import decode_words
from spamscore.mail.message import Message
from spamscore.words.links import domains
from spamscore.words.shapes import letter_shape, token_shape, trace_shape
from spamscore.words.split import LONGEST_WORD, keeping, marks_in, plain_name, split_words

_SENDER_HEADERS = frozenset({"from", "reply-to", "sender"})  # where a name can pose as an address
_ADDRESS_HEADERS = frozenset({*_SENDER_HEADERS, "to", "cc", "return-path"})
_EXPECTED = ("from", "to", "subject", "message-id", "mime-version", "content-type", "x-mailer")
KNOWN_HEADERS = frozenset({*_ADDRESS_HEADERS, *_EXPECTED, "received", "list-id"})
# What stands before the colon in the words that are not a header's content.
OWN_KINDS = frozenset(
    {
        *("opening", "capitals", "mark", "url", "url-shown", "path"),
        *("mime", "damage", "hidden", "attachment", "missing"),
        *("subject-shape", "from-shape", "to-shape", "reply-to-shape"),
        *("message-id-shape", "boundary-shape", "received-shape"),
    }
)
# Results of authentication are the sender network's evidence; replies only quote other names.
_RESULTS = ("authentication-results", "received-spf")  # anywhere in a name
_UNREAD = ("references", "in-reply-to", "subject", "x-received")
# "Date" and "time" must be whole words of the name: they also end "update" and "runtime".
_NAME_OF_A_DATE = re.compile(
    r"(?<![a-z])(?:date|time|datetime|deliver-by|reply-by)(?![a-z])|timestamp|arrivaltime|expir"
)
_DATE = (
    r"(?<![a-z0-9])(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? +)?"
    r"(?:\d\d?[ -]+)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ ,-]+\d.*"
    r"|\d{1,4}[-/]\d\d?[-/]\d.*|\d\d?:\d\d.*"
)
_DATE_HINT = re.compile(r"\d[:/-]\d|(?:19|20)\d\d")
_ADDRESS = re.compile(r"([^\s<>,;:\"()@]{0,64})@([^\s<>,;:\"()@]+)")
_NETWORK = re.compile(rb"[\[( =](\d{1,3})\.(\d{1,3})\.(\d{1,3})\.\d{1,3}(?![\w.])")
_BOUNDARY = r'(?i)boundary="?([^";]+)'
# Dots and dashes stay, so that hosts and generated names are not mistaken for words.
_TOKENS = keeping(b"abcdefghijklmnopqrstuvwxyz0123456789.-_@+")
_VALUE_CHARACTERS = 400  # the rest of a longer value is a list or a signature
_SHORT_VALUE = 70  # a value of under a line may recur whole, and so is a word itself
_OPAQUE_VALUE = 40  # from this length, a value without spaces is a key or a hash
# So that a long list of recipients does not outweigh the rest of the message.
_MOST_ADDRESSES = 5
_MOST_NAME_WORDS = 20
# Short enough to recur; an address needs more, to reach past the display name.
_SUBJECT_SHAPE_LENGTH = 10
_ADDRESS_SHAPE_LENGTH = 24


def header_words(message: Message) -> list[str]:
    words = _subject_words(message.subject)
    hops = 0
    sender = message.header("from")
    for name, value in message.headers:
        if name == "received":
            hops += 1
            words += _received_words((value.rpartition(";")[0] or value)[:_VALUE_CHARACTERS])
        elif kind := _kind_of(name):
            # The sender's address must not be pushed out of reach by a long name before it.
            is_sender = name == "from" and value == sender
            words += _value_words(kind, value if is_sender else value[:_VALUE_CHARACTERS])
    names = dict(message.headers)
    words += [f"missing:{name}" for name in _EXPECTED if name not in names]
    words.append(f"received:{hops}-hops")
    return words


@lru_cache(maxsize=4096)
def _kind_of(name: str) -> str | None:
    """What stands before the colon in this header's words. None if it gives none."""
    is_unread = name in _UNREAD or any(part in name for part in _RESULTS)
    if is_unread or len(name) > 2 * LONGEST_WORD or _NAME_OF_A_DATE.search(name):
        return None
    # The sender chooses the name, and must not be able to write a finding such as `hidden:text`.
    return f"{name}-header" if name in OWN_KINDS or name.endswith("-shape") else name


def _subject_words(subject: str) -> list[str]:
    if not subject:
        return []
    words = split_words(subject)
    pairs = map("+".join, pairwise(words))
    found = [f"subject:{word}" for word in (*words, *pairs, *marks_in(subject.encode()))]
    return [*found, f"subject-shape:{letter_shape(subject, length=_SUBJECT_SHAPE_LENGTH)}"]


@lru_cache(maxsize=4096)
def _value_words(name: str, value: str) -> list[str]:
    if name in _ADDRESS_HEADERS:
        return _address_words(name, value)
    if name == "message-id":
        local, _, host = value.strip().partition("@")
        host = plain_name(host.rstrip(">"))
        return [f"message-id:@{host}", f"message-id-shape:{token_shape(local)}"]
    if name == "content-type" and (boundary := re.search(_BOUNDARY, value)):
        return [f"boundary-shape:{token_shape(boundary[1])}"]
    if name.startswith("list-") and name != "list-id":
        return []  # a list's dozen headers are one fact
    value = " ".join(value.lower().split())
    if name == "list-id":
        return [f"list-id:{plain_name(value.rpartition('<')[2].rstrip('>'))}"]
    if name.endswith(("signature", "seal")):
        tags = value.replace(" ", "").split(";")
        return [f"{name}:{plain_name(tag)}" for tag in tags if tag[:2] in ("a=", "c=", "d=", "s=")]
    if _DATE_HINT.search(value):
        value = re.sub(_DATE, "", value)
    data = value.encode()
    is_opaque = len(value) >= _OPAQUE_VALUE and " " not in value
    tokens = [] if is_opaque else data.translate(_TOKENS).decode().split()
    words = [token for token in tokens if token.isalpha() and len(token) <= LONGEST_WORD]
    if len(value) < _SHORT_VALUE:
        words.append(f"={plain_name(value)}")
    words = [f"{name}:{word}" for word in words]
    return words + _networks(name, b" " + data) if name.endswith("ip") else words


def _address_words(name: str, value: str) -> list[str]:
    words: list[str] = []
    shown = decode_words(value, set())
    addresses = _ADDRESS.findall(value)
    if name in _SENDER_HEADERS and not _is_one_plain_address(value):
        from spamscore.words.display_names import without_display_names

        addresses = _ADDRESS.findall(without_display_names(value))
    for local, host in addresses[:_MOST_ADDRESSES]:
        host = plain_name(host).strip(".'")
        words += [f"{plain_name(local)}@{host}", *domains(host)]
        words += filter(str.isalpha, split_words(local))
    words += split_words(_ADDRESS.sub(" ", shown))[:_MOST_NAME_WORDS]
    if name == "from" and _claims(shown) - _claims(" ".join(map("@".join, addresses))):
        words.append("address-in-name")
    words = [f"{name}:{word}" for word in words]
    if name in ("from", "to", "reply-to"):
        words.append(f"{name}-shape:{letter_shape(value.strip(), length=_ADDRESS_SHAPE_LENGTH)}")
    return words


def _is_one_plain_address(value: str) -> bool:
    """As in most mail: the only "@" lies in the brackets at the end, or in a bare address."""
    name, bracket, address = value.rpartition("<")
    if "@" in name or address.count("@") > 1 or any(mark in address for mark in '"(?'):
        return False
    return not bracket or address.rstrip().partition(">")[2] == ""


def _claims(text: str) -> set[str]:
    """The whole addresses in a text, in one spelling."""
    found = _ADDRESS.findall(text.lower())
    return {f"{local}@{host}".strip(".'") for local, host in found if local and "." in host}


def _received_words(trace: str) -> list[str]:
    data = trace.encode().lower()
    words = _networks("received", data)
    words.append(f"received-shape:{trace_shape(data)}")
    return words


def _networks(name: str, data: bytes) -> list[str]:
    words: list[str] = []
    for address in _NETWORK.findall(data):
        words += _network_words(name, address)
    return words


@lru_cache(maxsize=4096)
def _network_words(name: str, address: tuple[bytes, bytes, bytes]) -> list[str]:
    first, second, third = map(int, address)
    sizes = f"{first}/8", f"{first}.{second}/16", f"{first}.{second}.{third}/24"
    return [f"{name}:{network}" for network in sizes]
