"""A body into its tree of MIME parts, in one pass over the bytes however deep they are nested."""

from __future__ import annotations

import re

from spamscore.mail import limits
from spamscore.mail.message import Message
from spamscore.mail.parameters import boundary_in
from spamscore.mail.parts import PLAIN, Part

NO_EMPTY_LINE = "no-empty-line"

# A line that may be a boundary, up to the longest that a header can name, since every part around
# it looks at it again. The dashes come first, which lets the search skip ahead.
_DASHED_LINE = rb"--(?<![^\n]--)(.{1,%d})" % limits.HEADER_VALUE_CHARACTERS
# Headers and their further lines. An attached message may have envelope lines among them.
_HEAD = rb"(?>From .*\n|)(?>(?>From .*\n)*+(?:(?!--)[!-9;-~]*+:|[ \t]).*\n)*+"

# What follows the two dashes on each line that would end the part that is being read.
Ends = frozenset[bytes]


class _PastLimit(Exception):
    """Splitting stopped at a limit, which the argument names."""


def split_parts(head: bytes, body: bytes, message: Message) -> Part:
    """Every line must end in LF. A limit that cuts the tree short is noted in `message`."""
    top = Part(head)
    try:
        _Splitter(body).fill(top, ends=frozenset(), depth=0)
    except _PastLimit as limit:
        message.note_limit(str(limit))
    return top


class _Splitter:
    def __init__(self, body: bytes) -> None:
        self._body = body
        self._place = 0  # always the start of a line, and it never goes back
        self._parts = 0

    def fill(self, part: Part, *, ends: Ends, depth: int) -> None:
        """Give a part its children or its data, and go to the line that ends it."""
        start = self._place
        if part.content_type.startswith("message/"):
            self._add_child(part, ends=ends, depth=depth)
        elif part.content_type.startswith("multipart/"):
            self._add_children(part, outer=ends, depth=depth)
        self._go_to(ends)
        if not part.children:
            end = self._place - 1 if ends else self._place  # a boundary owns the line end before it
            part.data = self._body[start : min(end, start + limits.PART_TEXT_BYTES)]

    def _add_children(self, part: Part, *, outer: Ends, depth: int) -> None:
        boundary = boundary_in(part.headers["content-type"]).encode("latin-1", "replace")
        if not boundary:
            part.damage.add("no-boundary")
            return
        own = frozenset({boundary, boundary + b"--"}) - outer
        ends = own | outer
        while (line := self._go_to(ends)) == boundary and line in own:
            while self._line_here() in own:  # boundaries in a row have no parts between them
                self._place = self._body.index(b"\n", self._place) + 1
            self._add_child(part, ends=ends, depth=depth)
        if not part.children:
            part.damage.add("boundary-never-used")
        elif line not in own:
            part.damage.add("boundary-never-closed")

    def _add_child(self, parent: Part, *, ends: Ends, depth: int) -> None:
        self._parts += 1
        if self._parts > limits.PARTS:
            raise _PastLimit(f"over {limits.PARTS:,} parts")
        if depth >= limits.NESTING:
            raise _PastLimit(f"parts nested over {limits.NESTING} deep")
        head = re.compile(_HEAD).match(self._body, self._place)
        assert head  # every piece of the pattern is optional
        self._place = head.end()
        is_in_digest = parent.content_type == "multipart/digest"
        child = Part(head[0], default_type="message/rfc822" if is_in_digest else PLAIN)
        if self._body.startswith(b"\n", self._place):
            self._place += 1
        elif self._place < len(self._body) and self._line_here() not in ends:
            child.damage.add(NO_EMPTY_LINE)
        parent.children.append(child)
        self.fill(child, ends=ends, depth=depth + 1)

    def _go_to(self, ends: Ends) -> bytes | None:
        """Go to the first of these lines and return it, or else to the end of the body."""
        if ends:
            for found in re.compile(_DASHED_LINE).finditer(self._body, self._place):
                if (line := found[1].rstrip(b" \t")) in ends:
                    self._place = found.start()
                    return line
        self._place = len(self._body)
        return None

    def _line_here(self) -> bytes | None:
        found = re.compile(_DASHED_LINE).match(self._body, self._place)
        return found[1].rstrip(b" \t") if found else None
