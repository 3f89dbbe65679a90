"""What a message's headers say about who sent it. Whom to believe is decided elsewhere."""

from __future__ import annotations

import re
from email.utils import getaddresses
from typing import NamedTuple

from spamscore.mail.message import Message

_REPORT = "authentication-results"
_MOST_REPORTS = 8
_ADDRESS_LITERAL = r"[\[(](?:ipv6:)?(\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:.]+)[])]"
_RESULT = r"\s*(spf|dkim|dmarc)(?:/\d+)?\s*=\s*([a-z]+)"
_VOUCHED = r"\b(?:header\.[di]|smtp\.mailfrom)\s*=\s*(?:\S{0,200}@)?([\w.-]+)"
_ONE_ADDRESS = re.compile(
    r'\s*(?:(?>"[^"\\]*"|[^"<>()\\,;:@]++)*+<([\w.+=-]+@[\w.-]+)>|([\w.+=-]+@[\w.-]+))\s*'
)


class ServerReport(NamedTuple):
    """One Authentication-Results header (RFC 8601)."""

    server: str  # as the header names it
    hops: int  # between hosts, recorded above it
    is_receiver: bool  # a server of that domain also wrote a Received line above it
    results: dict[str, str]


def sender_of(message: Message) -> str:
    """The one address in From, or the empty string if there is none or more than one."""
    values = [value for name, value in message.headers if name == "from"]
    if len(values) == 1 and (plain := _ONE_ADDRESS.fullmatch(values[0])):
        return (plain[1] or plain[2]).lower()
    found = _addresses(values)
    return found[0] if len(found) == 1 else ""


def recipients_of(message: Message) -> list[str]:
    return _addresses([value for name, value in message.headers if name in ("to", "cc", "bcc")])


def _addresses(values: list[str]) -> list[str]:
    try:
        return [address.lower() for _, address in getaddresses(values[:3]) if "@" in address]
    except RecursionError:  # nested comments
        return []


def reports_of(message: Message, sender: str) -> list[ServerReport]:
    """Topmost first."""
    if _REPORT not in dict(message.headers):
        return []
    reports: list[ServerReport] = []
    hops, receivers = 0, ""
    last = max(at for at, (name, _) in enumerate(message.headers) if name == _REPORT)
    for name, value in message.headers[: last + 1]:
        if name == "received":
            trace = " ".join(_without_comments(value.lower()).split())
            hops += not _is_local(value.lower(), trace)
            receivers += f" .{f' {trace}'.partition(' by ')[2].partition(' ')[0]} "
        elif name == _REPORT and len(reports) < _MOST_REPORTS:
            server, *results = _without_comments(value.lower()).split(";")
            if re.match(_RESULT, server):  # Microsoft's servers leave their name out
                server, results = "", [server, *results]
            server = "".join(server.split()[:1])
            is_receiver = f".{'.'.join(server.split('.')[-2:])} " in receivers
            reports.append(ServerReport(server, hops, is_receiver, _results(results, sender)))
    return reports


def _is_local(received: str, trace: str) -> bool:
    """Whether a Received line records a step inside one server, such as a filter or LMTP."""
    if not received.lstrip().startswith("from") or re.match(r"from \S+ by \S+ with lmtp", trace):
        return True
    # All of them, since a client may greet as [127.0.0.1] but cannot hide its real address.
    addresses = re.findall(_ADDRESS_LITERAL, received)
    return bool(addresses) and all(each == "::1" or each.startswith("127.") for each in addresses)


def _without_comments(value: str) -> str:
    """Comments and quoted strings hold the sender's own text, which could pose as a result."""
    kept, depth, quoted = [], 0, False
    for piece in re.findall(r'(?s)\\.|[()"]|[^()"\\]+', value):
        if piece == '"' and not depth:
            quoted = not quoted
        elif piece == "(" and not quoted:
            depth += 1
        elif piece == ")" and depth:
            depth -= 1
        elif not depth:
            kept.append(re.sub(r"[;=\s]", "", piece) if quoted else piece)
    return "".join(kept)


def _results(results: list[str], sender: str) -> dict[str, str]:
    """spf, dkim and dmarc as pass, fail or none, and whether a pass vouches for From's domain."""
    found: dict[str, str] = {}
    domain = sender.rpartition("@")[2]
    for text in results:
        result = re.match(_RESULT, text)
        if not result or result[2] in ("temperror", "permerror"):
            continue
        method, word = result.groups()
        outcome = "pass" if word == "pass" else "fail" if word.endswith("fail") else "none"
        if method == "dmarc" and (judged := re.search(r"header\.from=([\w.-]+)", text)):
            outcome = outcome if _aligned(judged[1], domain) or outcome == "fail" else "none"
        if found.get(method) != "pass":
            found[method] = outcome
        if outcome == "pass" and method != "dmarc" and found.get("aligned") != "yes":
            for vouched in re.findall(_VOUCHED, text)[:1]:
                found["aligned"] = "yes" if _aligned(vouched, domain) else "no"
    return found


def _aligned(one: str, other: str) -> bool:
    """One is the other or lies under it. Siblings may share only a public suffix."""
    shorter, longer = sorted((one, other), key=len)
    return "." in shorter and f".{longer}".endswith(f".{shorter}")
