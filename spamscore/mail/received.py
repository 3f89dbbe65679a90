"""One Received line: whether it records a hop between hosts, and who took the message from whom."""

import re
from functools import lru_cache
from typing import NamedTuple

# A milter is not shown its server's Received line, and supplies one that ends in this date.
SUPPLIED_DATE = "Thu, 1 Jan 1970 00:00:00 +0000"

# The client chooses its greeting, so the word after "from" is never taken for "by".
_RECEIVER = re.compile(r"from\s++\S++\s++(?:\S++\s++)*?by\s++([^\s;]++)(?:\s++with\s++(\w++))?")
_COMMENT = re.compile(r"\([^()]*+\)")
# Each gives the network: 24 bits of IPv4, and 32 of IPv6, which is what a provider is allotted.
_IPV4 = re.compile(r"[\[( =:](\d{1,3}+\.\d{1,3}+\.\d{1,3}+)\.\d{1,3}+(?![\w.-])")
_IPV6 = (
    r"[\[( =](?:ipv6:)?(?=[0-9a-f:]*::|(?:[0-9a-f]++:){7})"
    r"([0-9a-f]*+:[0-9a-f]*+)[0-9a-f:]*+(?![\w.-])"
)
_IPV6_COLONS = 7  # in an address without "::"
_LOOPBACK = ("127.", ":", "0:0")
_TO_A_MAILBOX = ("lmtp", "imap", "pop")  # delivery, and programs such as fetchmail
_FROM_A_CLIENT = ("esmtp", "utf8smtp")
_FROM_A_USER = ("smtpa", "smtpsa")  # RFC 3848
_UNDER_A_COUNTRY = ("ac", "co", "com", "edu", "gov", "me", "ne", "net", "or", "org")
_LONGEST_LINE = 2_000  # several times what a server writes, with the longest greeting


class Hop(NamedTuple):
    receiver: str  # the family of the host that wrote the line
    networks: str  # of every address in it: a client can add one in its greeting, but not hide one


def hop_of(received: str) -> Hop | None:
    """None for a step inside one server, such as a filter, or on the way to the mailbox."""
    # What comes before the queue ID recurs from one message to the next.
    return _hop((received.rpartition(" id ")[0] or received)[:_LONGEST_LINE].lower())


@lru_cache(maxsize=1024)
def _hop(line: str) -> Hop | None:
    if not line.startswith("from"):
        return None
    found = _RECEIVER.match(_COMMENT.sub(" ", line))
    host, protocol = found.groups("") if found else ("", "")
    if protocol.startswith(_TO_A_MAILBOX) and line.split().count("by") == 1:
        return None
    networks = set(_IPV4.findall(line))
    if "::" in line or line.count(":") >= _IPV6_COLONS:  # spares most deliveries the compiling
        networks.update(re.findall(_IPV6, line))
    remote = sorted(network for network in networks if not network.startswith(_LOOPBACK))
    if not remote and (networks or (found and not protocol.startswith(_FROM_A_CLIENT))):
        return None
    # A server does not check its own users' mail, which must not make its checks look optional.
    kind = " for its users" if protocol.endswith(_FROM_A_USER) else ""
    return Hop(receiver=family_of(host) + kind, networks=" ".join(remote))


@lru_cache(maxsize=1024)
def family_of(host: str) -> str:
    """What the names of one provider's numbered hosts share: mx3.example.org gives example.org.

    Anyone can write a name, so nothing rests on this being exactly the registered domain.
    """
    labels = re.sub(r"\d", "", host).rstrip(".").split(".")
    if len(labels) == 1:
        return "-".join(labels[0].split("-")[:2])
    is_like_co_uk = len(labels[-1]) == 2 and labels[-2] in _UNDER_A_COUNTRY
    return ".".join(labels[-3 if is_like_co_uk else -2 :])
