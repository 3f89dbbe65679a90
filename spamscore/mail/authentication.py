"""What one Authentication-Results or Received-SPF header says, whoever may have written it."""

import re
from typing import NamedTuple

RESULTS_HEADER = "authentication-results"  # RFC 8601
SPF_HEADER = "received-spf"  # RFC 7208
CHECKS = ("spf", "dkim", "dmarc")

_RESULT = r"\s*([\w-]+)(?:/\d+)?\s*=\s*([a-z]+)"
_VOUCHED = r"\b(?:header\.[di]|smtp\.mailfrom)\s*=\s*(?:\S{0,200}@)?([\w.-]+)"
_JUDGED = r"header\.from=([\w.-]+)"
_ENVELOPE = r"(?:^\w+|;)\s*envelope-from=(?:[^\s;]{0,200}@)?([\w.-]+)"
_MOST_DOMAINS = 5  # a message signed by its author, a mailer and a list has four, with SPF's
_LONGEST_NAME = 255  # as in the DNS


class Report(NamedTuple):
    server: str  # as the header names it; `SPF_HEADER` for that header, which names none
    depth: int  # the hops between hosts that are recorded above it
    results: dict[str, str]  # by check: pass, fail, none or error
    passed_for: tuple[str, ...] = ()  # the domains of the SPF and DKIM passes


def results_report(value: str, *, depth: int, from_host: str) -> Report | None:
    """None for a header that is only about other checks, such as ARC or BIMI."""
    server, *clauses = _without_comments(value.lower()).split(";")
    if re.match(_RESULT, server):  # Microsoft's servers leave their name out
        server, clauses = "", [server, *clauses]
    results: dict[str, str] = {}
    passed_for: list[str] = []
    for clause in clauses:
        found = re.match(_RESULT, clause)
        if not found or found[1] not in CHECKS:
            continue
        check, outcome = found[1], _outcome(found[2])
        if outcome == "pass" and check != "dmarc":
            passed_for += re.findall(_VOUCHED, clause)[:1]
        elif outcome == "pass" and not _was_judged(from_host, clause):
            outcome = "none"
        results[check] = best_of(results.get(check, ""), outcome)
    if not results and [clause.strip() for clause in clauses] != ["none"]:
        return None
    domains = tuple(name[:_LONGEST_NAME] for name in dict.fromkeys(passed_for))[:_MOST_DOMAINS]
    return Report(server=server_name(server), depth=depth, results=results, passed_for=domains)


def spf_report(value: str, *, depth: int) -> Report:
    text = _without_comments(value.lower()).strip()
    outcome = _outcome("".join(text.split()[:1]))
    domains = re.findall(_ENVELOPE, text) if outcome == "pass" else []
    if outcome == "pass" and "identity=helo" in text:  # which says nothing of the address
        outcome, domains = "none", []
    passed_for = (domains[0][:_LONGEST_NAME],) if len(domains) == 1 else ()
    return Report(server=SPF_HEADER, depth=depth, results={"spf": outcome}, passed_for=passed_for)


def server_name(written: str) -> str:
    """Without the version or the queue ID that may follow it."""
    return "".join(written.split()[:1]).partition("/")[0][:_LONGEST_NAME]


def best_of(*outcomes: str) -> str:
    """The outcome of a check that was made more than once, as for several signatures."""
    return min(outcomes, key=("pass", "error", "fail", "none", "").index)


def _outcome(word: str) -> str:
    if word in ("pass", "temperror"):
        return word.removeprefix("temp")
    return "fail" if word.endswith("fail") else "none"


def _was_judged(from_host: str, clause: str) -> bool:
    """Whether a DMARC result is about the From that we read. Gmail may name a parent domain."""
    judged = re.search(_JUDGED, clause)
    return bool(from_host) and (not judged or f".{from_host}".endswith(f".{judged[1]}"))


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
