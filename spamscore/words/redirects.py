"""The link inside a link: where a redirector or a gateway's wrapper leads."""

from __future__ import annotations

import binascii
import re
from urllib.parse import unquote

_MOST_WRAPPERS = 5  # two gateways around a tracker and a redirector, and one to spare
_MOST_ENCODINGS = 3  # of percent signs, within one wrapper

# These rewrite every link that passes them, so their own host says nothing of the message.
_GATEWAY = (
    r"(?:^|\.)(?:safelinks\.protection\.(?:outlook\.com|office365\.us)"
    r"|urldefense\.(?:com|us|proofpoint\.com)|linkprotect\.cudasvc\.com|secure-web\.cisco\.com"
    r"|protection\.sophos\.com|(?:protect[\w-]*\.mimecast|mimecastprotect)\.com"
    r"|(?:check|ctp)\.trendmicro\.com|clicktime\.symantec\.com|protect2?\.fireeye\.com"
    r"|protect\.checkpoint\.com|url\.avanan\.click|atpscan\.global\.hornetsecurity\.com)$"
)
# These are the sender's choice, but do lead where they say. Any other site may only claim to.
_REDIRECTOR = (
    r"(?:^|\.)(?:google\.(?:com?\.)?[a-z]{2}|(?:google|bing|youtube|facebook|instagram|linkedin"
    r"|duckduckgo)\.com|cdn\.ampproject\.org|translate\.goog|awstrack\.me)$"
)
_PARTS = r"(?s)[^/]*[/\\]*[^/\\?#]*([^?#]*)(.*)"
_WEB_ADDRESS = r"(?i)https?:[/\\]"
_BASE64_ADDRESS = r"aHR0c[\w+-]++"  # "http", in the alphabet that links use


def is_gateway(host: str) -> bool:
    return bool(re.search(_GATEWAY, host))


def is_known_to_forward(host: str) -> bool:
    return is_gateway(host) or bool(re.search(_REDIRECTOR, host))


def unwrapped(target: str) -> list[str]:
    """The link itself, then each link within it."""
    chain = [target]
    while len(chain) <= _MOST_WRAPPERS and (inner := _inner("".join(chain[-1].split()))):
        chain.append(inner)
    return chain


def _inner(target: str) -> str:
    parts = re.match(_PARTS, target)
    assert parts  # every piece of the pattern is optional
    site, path, query = target[: parts.start(1)].lower(), parts[1], parts[2]
    if site.endswith(".translate.goog"):
        dashed = site.removesuffix(".translate.goog").rpartition("/")[2]
        return f"//{'-'.join(piece.replace('-', '.') for piece in dashed.split('--'))}{path}"
    cache = "/[a-z]{1,2}" if site.endswith(".cdn.ampproject.org") else "/amp"
    if cached := re.match(
        rf"{cache}/(?:s/)?([\w-]++\.[\w.-]++(?<!\.html)(?:/.*)?)$", unquote(path)
    ):
        return f"//{cached[1]}{query}"
    if "urldefense." in site:
        if found := re.search(r"[?&]u=(https?-3[aA][^&]*)", query):  # Proofpoint's second form
            return unquote(found[1].replace("-", "%").replace("_", "/"))
        if found := re.match(r"/v3/__(.*?)(?:__;|$)", path + query):
            return found[1]
    if inner := _address_in(path):
        return inner + query
    for parameter in re.split("[&#]", query[1:]):
        name, _, value = parameter.partition("=")
        if inner := _address_in(parameter):
            return inner
        if unquote(value).startswith(("www.", "//")):
            return unquote(value)
        if name in ("d", "domain") and "." in value and is_gateway(site.rpartition("/")[2]):
            return f"//{unquote(value)}"  # some gateways show only the domain
    return ""


def _address_in(text: str) -> str:
    """From the start of a web address in this piece of a link, however it is encoded."""
    for _ in range(_MOST_ENCODINGS + 1):
        if found := re.search(_WEB_ADDRESS, text):
            return text[found.start() :]
        if "%" not in text:
            break
        text = unquote(text)
    if found := re.search(_BASE64_ADDRESS, text, re.ASCII):
        encoded = found[0].replace("-", "+").replace("_", "/")
        whole = encoded[:-1] if len(encoded) % 4 == 1 else encoded
        return binascii.a2b_base64(whole + "==").decode(errors="ignore")
    return ""
