"""Whether a DKIM checker would have taken a message up at all.

OpenDKIM passes over one that it cannot parse. It then writes no header and deletes no forged one.
"""

from spamscore.mail.limits import HEADER_VALUE_CHARACTERS
from spamscore.mail.message import Message

_REQUIRED_TAGS = frozenset({"v", "a", "b", "bh", "d", "h", "s"})  # RFC 6376
_TIME_TAGS = ("t", "x")
_DIGITS_OF_A_TIME = 12


def is_fit_for_checking(message: Message) -> bool:
    """It has signatures, and nothing in them or in its header names would stop a checker."""
    signatures = [value for name, value in message.headers if name == "dkim-signature"]
    has_odd_name = any(";" in name for name, _ in (*message.headers, *message.bookkeeping))
    is_damaged = has_odd_name or "header-line" in message.damage
    return bool(signatures) and not is_damaged and all(map(_is_well_formed, signatures))


def _is_well_formed(signature: str) -> bool:
    text = signature.replace("\n", " ").replace("\t", " ")
    if len(text) >= HEADER_VALUE_CHARACTERS or not (text.isascii() and text.isprintable()):
        return False
    tags: dict[str, str] = {}
    for item in text.strip().removesuffix(";").split(";"):
        name, equals, value = map(str.strip, item.partition("="))
        if not (equals and name[:1].isalpha() and name.isidentifier()) or name in tags:
            return False
        tags[name] = value
    times = (tags[name] for name in _TIME_TAGS if name in tags)
    has_sound_times = all(each.isdigit() and len(each) <= _DIGITS_OF_A_TIME for each in times)
    return tags.keys() >= _REQUIRED_TAGS and tags["v"] == "1" and has_sound_times
