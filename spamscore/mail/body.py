"""A tree of MIME parts into what its reader would see."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spamscore.mail import limits
from spamscore.mail.bookkeeping import untagged
from spamscore.mail.decode import decode_text, decode_transfer, decode_words
from spamscore.mail.framing import framed
from spamscore.mail.html.defuse import defused
from spamscore.mail.message import Attachment, Link, Message
from spamscore.mail.parts import CALENDAR, HTML, PDF, PLAIN, Part
from spamscore.mail.splitter import NO_EMPTY_LINE, split_parts

if TYPE_CHECKING:
    from spamscore.mail.attachments.pdf import PdfReader

_ATTACHED_TEXT_BYTES = 64 * 1024  # enough to show what a log or a table is about
_HARMLESS_HTML_BYTES = 100 * 1024  # up to here, even a quadratic parse is quick
_PART_HEAD_BYTES = 2_000  # searched for content headers below a bad line
_MOST_REPARSES = 8  # each is charged at least this share of the allowance of text
_NODES_PER_TAG = 3  # above what real pages make, so only a page that clones pays for its nodes
_SHARE_READ_PAST_LIMIT = 1 / 8  # of the tags: enough for a score, and nesting is slow to parse
# A plain alternative is judged by the start of each text, since this is done for most HTML mail.
_SAMPLE_BYTES = 2_000
_SAMPLE_WORDS = 24
_SHORTEST_SAMPLE_WORD = 4  # shorter ones occur in any text
_COMPARED_CHARACTERS = 20_000
_CONTENT_HEADER = rb"(?im)^content-[a-z-]+[ \t]*:"
_TOO_MANY_TAGS = f"over {limits.HTML_TAGS:,} HTML tags"


class BodyReader:
    """Fills a `Message` from its parts, within one allowance of text and tags."""

    def __init__(self, message: Message) -> None:
        self.message = message
        self.bytes_left = limits.MESSAGE_TEXT_BYTES
        self.tags_left = limits.HTML_TAGS
        self.pdf_reader: PdfReader | None = None

    def read(self, part: Part) -> None:
        message = self.message
        if NO_EMPTY_LINE in part.damage:
            part = self._with_all_headers(part)
        content_type = part.content_type
        message.parts.add(content_type)
        message.damage |= part.damage
        children = part.children
        if content_type == "multipart/alternative" and children:
            self._read_alternatives(children)
        elif content_type.startswith("message/") and children:
            if name := part.file_name(message.damage):
                self._note_attachment(part, name)
            for child in children:
                self._read_attached_message(child, part.encoding)
        elif children:
            for child in children:
                self.read(child)
        else:
            self._read_leaf(part, content_type)

    def _with_all_headers(self, part: Part) -> Part:
        """A part's headers end at the first bad line, but those that follow it count too."""
        rest = part.data[:_PART_HEAD_BYTES].partition(b"\n\n")[0]
        if not (self.bytes_left > 0 and re.search(_CONTENT_HEADER, rest)):
            return part
        head = "".join(f"{name}: {value}\n" for name, value in part.headers.items())
        return self._parsed_again(head.encode("latin-1") + part.data)

    def _parsed_again(self, raw: bytes) -> Part:
        # The charge bounds how often, and so how deep, this can happen.
        self.bytes_left -= max(len(raw), limits.MESSAGE_TEXT_BYTES // _MOST_REPARSES)
        head, body = framed(raw, self.message)
        return split_parts(head, body, self.message)

    def _read_alternatives(self, choices: list[Part]) -> None:
        """Mail clients show the last HTML alternative, whatever the others say."""
        message = self.message
        plain = [choice for choice in choices if choice.content_type == PLAIN]
        rich = [choice for choice in choices if choice.holds(HTML)]
        shown = (rich or plain or choices)[-1]
        before = len(message.texts)
        self.read(shown)
        if rich and plain:
            seen = "\n".join(message.texts[before:])
            if not (seen.strip() or message.links or message.images or message.hidden):
                self.read(plain[-1])  # an empty HTML part hides nothing
            elif not _is_related(plain[-1], seen):
                message.hidden.add("unrelated-plain-part")
        for choice in choices:
            if choice is shown:
                continue
            content_type = choice.content_type
            if content_type == CALENDAR:  # an invitation is shown beside the text
                self.read(choice)
            elif not content_type.startswith("text/"):
                self._note_attachment(choice, choice.file_name(message.damage))

    def _read_attached_message(self, inner: Part, encoding: str) -> None:
        if encoding == "base64" and not inner.headers and self.bytes_left > 0:
            # Forbidden for message/rfc822, but sent.
            inner = self._parsed_again(decode_transfer(inner.data, encoding, self.message.damage))
        if value := inner.headers.get("subject"):
            subject = decode_text(value.encode("latin-1"), "", set())
            self.message.texts.append(untagged(decode_words(subject, self.message.damage)))
        self.read(inner)

    def _read_leaf(self, part: Part, content_type: str) -> None:
        message = self.message
        name = part.file_name(message.damage)
        # A multipart without children is one whose boundary failed: all of it is text.
        is_text = content_type.startswith(("text/", "multipart/"))
        if name or not is_text:
            self._note_attachment(part, name)
        if is_text:
            message.parts.add(f"{content_type};{part.charset}")
            message.parts.add(f"{content_type};{part.encoding}")
        kind = content_type
        if name or content_type not in (PLAIN, HTML) or part.is_attached:
            from spamscore.mail.attachments.kinds import opens_as

            kind = opens_as(part, name)
        if kind == PDF:
            self._read_pdf(part)
        if is_text or kind in (HTML, CALENDAR):
            self._read_text(part, kind)

    def _read_text(self, part: Part, kind: str) -> None:
        message = self.message
        is_attached = part.is_attached
        # A page's text may lie behind any amount of styles and pictures, so it is cut afterwards.
        size = _ATTACHED_TEXT_BYTES if is_attached and kind != HTML else limits.PART_TEXT_BYTES
        size = max(min(size, self.bytes_left), 0)
        text = _text_of(part, size=size, is_html=kind == HTML, damage=message.damage)
        self.bytes_left -= len(text) if text.isascii() else len(text.encode())
        if kind == HTML:
            self._read_html(text, is_attached=is_attached or part.content_type != HTML)
            if is_attached:
                message.texts[-1] = message.texts[-1][:_ATTACHED_TEXT_BYTES]
        elif kind == CALENDAR:
            self._read_invitation(text)
        else:
            if "delsp=yes" in part.headers.get("content-type", "").lower().replace('"', ""):
                text = text.replace(" \n", "")  # RFC 3676: the break may lie inside a word
            message.texts.append(text)

    def _read_invitation(self, source: str) -> None:
        from spamscore.mail.attachments.invitation import read_invitation

        invitation = read_invitation(source)
        self.message.texts.append(invitation.text)
        self.message.links += [Link(target=target, shown="") for target in invitation.links]
        if invitation.html:
            self._read_html(invitation.html, is_attached=False)

    def _read_pdf(self, part: Part) -> None:
        from spamscore.mail.attachments.pdf import PdfReader

        self.pdf_reader = self.pdf_reader or PdfReader()
        if self.pdf_reader.bytes_left > 0:
            targets = self.pdf_reader.links_in(decode_transfer(part.data, part.encoding, set()))
            self.message.links += [Link(target=target, shown="") for target in targets]

    def _read_html(self, source: str, *, is_attached: bool) -> None:
        # Imported here because plain mail should not wait for the HTML parser to load.
        from spamscore.mail.html.reader import read_html

        tags = source.count("<")
        if tags > self.tags_left:
            self.message.note_limit(_TOO_MANY_TAGS)
            tags_read = int(max(0, self.tags_left) * _SHARE_READ_PAST_LIMIT)
            source = "<".join(source.split("<", tags_read + 1)[:-1])
        is_large = limits.MESSAGE_TEXT_BYTES - self.bytes_left > _HARMLESS_HTML_BYTES
        source = defused(source, tags=tags, is_large=is_large)
        nodes = read_html(source, self.message, is_attached=is_attached)
        self.tags_left -= max(tags, nodes // _NODES_PER_TAG)

    def _note_attachment(self, part: Part, name: str) -> None:
        self.message.attachments.append(Attachment(content_type=part.content_type, name=name))


def _text_of(part: Part, *, size: int, is_html: bool, damage: set[str]) -> str:
    data = part.data
    if len(data) > size or len(data) == limits.PART_TEXT_BYTES:
        data, damage = data[:size], set()  # damage at our own cut is not the sender's
    data, charset = decode_transfer(data, part.encoding, damage), part.charset
    if is_html and not charset and (not data.isascii() or b"\x1b$" in data):  # ISO 2022 is 7-bit
        from spamscore.mail.html.reader import declared_charset

        charset = declared_charset(data)
    return decode_text(data, charset, damage)


def _is_related(plain: Part, seen: str) -> bool:
    """Whether at least half of a plain alternative's first words are in the text that is seen."""
    words = _text_of(plain, size=_SAMPLE_BYTES, is_html=False, damage=set()).lower().split()
    words = [word for word in words if len(word) >= _SHORTEST_SAMPLE_WORD and word.isalpha()]
    sample, seen = words[:_SAMPLE_WORDS], seen[:_COMPARED_CHARACTERS].lower()
    return 2 * sum(word in seen for word in sample) >= len(sample)
