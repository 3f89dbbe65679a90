"""A message, flat: what its reader sees and how it was put together."""

from __future__ import annotations


# Plain classes: delivery cannot afford to import dataclasses.
class Link:
    __slots__ = ("shown", "target")

    def __init__(self, *, target: str, shown: str) -> None:
        self.target = target
        self.shown = shown


class Attachment:
    __slots__ = ("content_type", "name")

    def __init__(self, *, content_type: str, name: str) -> None:
        self.content_type = content_type
        self.name = name


class Message:
    """Header names are in lower case; their values are text, still with any encoded words."""

    __slots__ = (
        "attachments",
        "body",
        "bookkeeping",
        "damage",
        "headers",
        "hidden",
        "images",
        "links",
        "parts",
        "past_limit",
        "subject",
        "texts",
    )

    def __init__(self) -> None:
        self.headers: list[tuple[str, str]] = []
        # Verdicts, labels and mailbox state: kept apart so that they cannot become evidence.
        self.bookkeeping: list[tuple[str, str]] = []
        self.subject = ""  # decoded, without any filter's tag
        self.body = b""  # undecoded, in the form that is the same in every mailbox
        self.texts: list[str] = []
        self.links: list[Link] = []
        self.images: list[str] = []
        self.attachments: list[Attachment] = []
        self.parts: set[str] = set()  # types, charsets and encodings
        self.hidden: set[str] = set()  # ways in which text was kept from the reader
        self.damage: set[str] = set()
        self.past_limit = ""  # why only some of the message was read

    def note_limit(self, reason: str) -> None:
        """The first limit to be passed is the one that is reported."""
        self.past_limit = self.past_limit or reason

    def header(self, name: str) -> str:
        """The topmost value of a header, bookkeeping included, or the empty string."""
        for fields in (self.headers, self.bookkeeping):
            for found, value in fields:
                if found == name:
                    return value
        return ""
