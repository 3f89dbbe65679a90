"""Our two headers: writing them, splicing them into the bytes, and reading them back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from spamscore.mail.substitute import substituted

VERDICT = "X-Spamscore-Verdict"
EVIDENCE = "X-Spamscore-Evidence"
BY_RULE = "; by=rule"  # ends a verdict that the filter would not have given by itself

_WIDTH = 78  # as RFC 5322 advises
_LONGEST_TEXT = 200  # of a name or a reason, to stay well within the 998 that it allows
# Groups repeated with *+ are atomic too, or Python 3.11.2 keeps a half-matched last round.
# A line that starts with white space would become part of our header, so it stays above it.
_ABOVE = re.compile(rb"(?:(?:\xef\xbb\xbf)?From (?! *:).*\n)?(?>[ \t].*\n)*+")
_OLD_STAMP = (
    rb"(?im)(?:^|(?<=^\xef\xbb\xbf))"
    rb"(x-spamscore-(?:verdict|evidence))[ \t]*:(.*+\n?(?>[ \t].*\n)*+)"
)
# Without "=" no encoded word can form, and without "," and ";" no false row or field.
_UNSAFE = re.compile(r"[^A-Za-z0-9_.~ :/@$'!+&*#()<>-]+")
_EMPTY_LINE = re.compile(rb"\n\r?\n")


def scored_stamp(
    verdict: str,
    bits: float,
    probability: float,
    rows: Iterable[tuple[str, float]],
    *,
    is_overruled: bool = False,
) -> list[str]:
    """The header lines for a score. The names of the rows must be `plain` already."""
    value = f"{verdict}; bits={bits:+.1f}; p={probability:.4f}" + (BY_RULE if is_overruled else "")
    lines = [f"{VERDICT}: {value}", f"{EVIDENCE}:"]
    for name, row_bits in rows:
        item = f" {name} {row_bits:+.1f},"
        if len(lines[-1]) + len(item) > _WIDTH:
            lines.append("")
        lines[-1] += item
    lines[-1] = lines[-1].removesuffix(",")
    return lines


def unscored_stamp(reason: str) -> list[str]:
    return [f"{VERDICT}: unsure; reason={plain(reason)}", f"{EVIDENCE}: none"]


def stamp_fields(lines: list[str]) -> list[tuple[str, str]]:
    """The name and the folded value of each header in a stamp, for a server that adds them."""
    return re.findall(r"(?m)^(\S+): (.*(?:\n .*)*)", "\n".join(lines))


def plain(text: str) -> str:
    """Text from mail as ASCII that is safe in a header."""
    return _UNSAFE.sub(_percent_encoded, text)[:_LONGEST_TEXT]


def _percent_encoded(unsafe: re.Match[str]) -> str:
    """As `urllib.parse.quote` would give, whose import is a twentieth of a delivery."""
    return "%" + unsafe[0].encode(errors="replace").hex("%").upper()


def stamped(start: bytes, rest: Iterable[bytes], lines: list[str]) -> Iterator[bytes]:
    """The message `start` + `rest`, with `lines` spliced in and earlier stamps out of `start`."""
    above = _ABOVE.match(start)
    top = above.end() if above else 0
    first_end = start.find(b"\n", top)
    if first_end < 0:
        first_end = top - 1
    line_end = "\r\n" if first_end > 0 and start[first_end - 1] == ord("\r") else "\n"
    yield start[:top] + "".join(line + line_end for line in lines).encode("ascii")
    chunks = iter(rest)
    following = next(chunks, b"")
    end = _header_end(start, top)
    if following and end == len(start):
        end = max(top, start.rfind(b"\n") + 1)  # the last line may be only a piece of one
    head = start[top:end]
    yield substituted(_OLD_STAMP, b"", head) if _may_hold_stamp(head) else head
    yield start[end:]
    yield following
    yield from chunks


def unstamped(raw: bytes, *, within: int) -> tuple[bytes, list[tuple[str, str]]]:
    """The message as it was before stamping, and our headers from its first `within` bytes."""
    head = raw[: min(_header_end(raw, 0), within)]
    if not _may_hold_stamp(head):
        return raw, []
    fields = [
        (name.decode().lower(), value.decode("latin-1").replace("\r", "").strip())
        for name, value in re.findall(_OLD_STAMP, head)
    ]
    return substituted(_OLD_STAMP, b"", head) + raw[len(head) :], fields


def _header_end(data: bytes, start: int) -> int:
    if data.startswith((b"\n", b"\r\n"), start):
        return start
    empty = _EMPTY_LINE.search(data, start)
    return empty.start() + 1 if empty else len(data)


def _may_hold_stamp(head: bytes) -> bool:
    return b"x-spamscore-" in head.lower()


def scored_verdict(value: str) -> str:
    """The verdict in a value of our header, or the empty string if the message had no score."""
    return "" if "; reason=" in value else read_stamp(value)[0]


def read_stamp(value: str) -> tuple[str, float | None]:
    """The verdict and bits in a value of our verdict header; ("", None) if it is not one."""
    found = re.match(r"\s*(spam|ham|unsure)\b(?:;\s*bits=([-+]?\d{1,9}(?:\.\d+)?))?", value)
    if not found:
        return "", None
    return found[1], float(found[2]) if found[2] else None
