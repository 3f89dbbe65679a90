"""Holds our MIME splitter to the standard library's parser, on every file below some folders."""

from __future__ import annotations

import argparse
import email.message
import os
import re
import sys
from collections import Counter
from collections.abc import Callable
from email.parser import Parser
from email.utils import collapse_rfc2231_value
from pathlib import Path
from typing import cast

from bench.tables import print_table
from spamscore.mail import limits
from spamscore.mail.framing import framed
from spamscore.mail.message import Message
from spamscore.mail.parameters import parameter_in
from spamscore.mail.parts import Part
from spamscore.mail.splitter import split_parts

SAME = "the same parts"
UNEXPLAINED = "a difference that is not intended"

_DAMAGE = {
    "StartBoundaryNotFoundDefect": "boundary-never-used",
    "CloseBoundaryNotFoundDefect": "boundary-never-closed",
    "NoBoundaryInMultipartDefect": "no-boundary",
    "MissingHeaderBodySeparatorDefect": "no-empty-line",
}
_HEADERS = ("content-type", "content-transfer-encoding", "content-disposition", "subject")
_PARAMETERS = {
    "boundary": "content-type",
    "name": "content-type",
    "filename": "content-disposition",
}

Theirs = email.message.Message


def _has_loose_type(ours: Part, theirs: Theirs) -> bool:
    return bool(re.search(r'[\s"]', theirs.get_content_type()))


def _has_loose_boundary(ours: Part, theirs: Theirs) -> bool:
    return not theirs.get_boundary() and "boundary" in theirs.get("content-type", "").lower()


def _has_wrapped_value(ours: Part, theirs: Theirs) -> bool:
    values = (
        parameter_in(ours.headers.get(at, ""), name, set()) for name, at in _PARAMETERS.items()
    )
    return any(value[:1] + value[-1:] in ("<>", '""') for value in values)


def _is_closed_unopened(ours: Part, theirs: Theirs) -> bool:
    closing = f"--{theirs.get_boundary()}--".encode("latin-1", "replace")
    return "boundary-never-used" in ours.damage and closing in ours.data


def _stops_at(line: bytes) -> Callable[[Part, Theirs], bool]:
    def stops(ours: Part, theirs: Theirs) -> bool:
        # A container has no data to show the line, but then the library has noted or kept it.
        if ours.children:
            kept = [theirs.preamble or "", *(f"{name}:" for name in theirs)]
            kept += [inner.get_unixfrom() or "" for inner in _children(theirs)]
        else:
            kept = [ours.data.decode("latin-1")]
        is_there = any(re.match(line, text.encode("latin-1")) for text in kept)
        return "no-empty-line" in ours.damage and is_there

    return stops


# Each excuses only the part at which the two trees first differ.
INTENDED: dict[str, Callable[[Part, Theirs], bool]] = {
    "a type is read despite quotes, spaces or a missing semicolon": _has_loose_type,
    "a boundary may lack its semicolon, and may not be empty": _has_loose_boundary,
    "a parameter keeps its angle brackets and inner quotes": _has_wrapped_value,
    "a multipart that is closed but never opened keeps its text": _is_closed_unopened,
    "a delivery status is one attached message, not one for each block": (
        lambda ours, theirs: ours.content_type == "message/delivery-status"
    ),
    "a last header line that starts with `From ` is text, and damage": _stops_at(rb"From "),
    "a line that starts with two dashes is never a part's header": _stops_at(rb"--[!-9;-~]*:"),
}


def comparison(raw: bytes) -> str:
    """`SAME`, `UNEXPLAINED`, or the name of the intended difference."""
    message = Message()
    head, body = framed(raw, message)
    ours = split_parts(head, body, message)
    if message.past_limit:
        return "splitting stops at a limit"
    return _compared(ours, Parser().parsestr((head + b"\n" + body).decode("latin-1")))


def _compared(ours: Part, theirs: Theirs) -> str:
    excuses = (name for name, applies in INTENDED.items() if applies(ours, theirs))
    if not _are_alike(ours, theirs):
        return next(excuses, UNEXPLAINED)
    inner = map(_compared, ours.children, _children(theirs))
    found = next((each for each in inner if each != SAME), SAME)
    if found == SAME and len(ours.children) != len(_children(theirs)):
        found = UNEXPLAINED
    # A container's own difference may show only in its children.
    return next(excuses, UNEXPLAINED) if found == UNEXPLAINED else found


def _children(theirs: Theirs) -> list[Theirs]:
    return cast(list[Theirs], theirs.get_payload()) if theirs.is_multipart() else []


def _are_alike(ours: Part, theirs: Theirs) -> bool:
    cut = limits.HEADER_VALUE_CHARACTERS
    headers = {name: theirs[name][:cut] for name in _HEADERS if name in theirs}
    defects = {_DAMAGE.get(type(defect).__name__) for defect in theirs.defects} - {None}
    data = b"" if theirs.is_multipart() else str(theirs.get_payload()).encode("latin-1")
    # From a failed multipart, the library does not take the line end that its boundary owns.
    is_failed = ours.content_type.startswith("multipart/") and data == ours.data + b"\n"
    return (
        (ours.content_type, ours.headers) == (theirs.get_content_type(), headers)
        and ours.damage == defects
        and (ours.data == data[: limits.PART_TEXT_BYTES] or is_failed)
        and all(_has_same_parameter(ours, theirs, name) for name in _PARAMETERS)
    )


def _has_same_parameter(ours: Part, theirs: Theirs, name: str) -> bool:
    header = ours.headers.get(_PARAMETERS[name], "")
    if "*" in header and re.search(r"\*\d*\*?\s*(=|;|$)", header):
        return True  # both give RFC 2231 to the same function, and only we widen its charset
    value = theirs.get_param(name, "", _PARAMETERS[name])
    return parameter_in(header, name, set()) == collapse_rfc2231_value(value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    counts: Counter[str] = Counter()
    for top in parser.parse_args().folders:
        if not top.is_dir():
            parser.error(f"{top} is not a folder")
        for folder, _, names in os.walk(top, followlinks=True):
            for path in (Path(folder, name) for name in sorted(names)):
                outcome = comparison(path.read_bytes())
                counts[outcome] += 1
                if outcome == UNEXPLAINED:
                    print(path, file=sys.stderr)
    rows = [[outcome, f"{count:,}"] for outcome, count in counts.most_common()]
    print_table("Beside the `email` package", ["Outcome", "Files"], rows)
    sys.exit(UNEXPLAINED in counts)


if __name__ == "__main__":
    main()
