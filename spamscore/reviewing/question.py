"""One message as it is put to a person."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from itertools import islice
from typing import NamedTuple
from unicodedata import category

from spamscore.balance.groups import groups_of
from spamscore.balance.sentence import sentence
from spamscore.lessons.lesson import Label, Lesson
from spamscore.mail.message import Message
from spamscore.mailboxes.roles import Role
from spamscore.model.tally import Tally

_OPENING_CHARACTERS = 600  # more than four lines of the widest screen


class Kind(StrEnum):
    """Why a message is asked about."""

    HAM_IN_JUNK = "ham in junk"
    DOUBTED = "doubted"
    UNSURE = "unsure"
    CLOSE_CALL = "close call"
    WAITING = "waiting"


class Question(NamedTuple):
    identity: str
    path: str
    folder: str  # its name
    kind: Kind
    learned: Label | None  # what it has been assumed to be
    time: float
    sender: str
    subject: str
    opening: str  # of the text that a reader sees, on one line
    attachments: Sequence[str]
    tally: Tally | None  # by a model that has not learned it; None if there is none

    @property
    def why(self) -> str:
        assumed = f"It was assumed to be {self.learned}"
        return {
            Kind.HAM_IN_JUNK: "It is in Junk, but reads like wanted mail. A good fraud does too.",
            Kind.DOUBTED: f"{assumed}, but reads more like your spam.",
            Kind.UNSURE: "It is in Unsure, where it teaches nothing until it is sorted.",
            Kind.CLOSE_CALL: f"{assumed}, but it is a close call.",
            Kind.WAITING: "Nothing has shown yet whether you want it, so it teaches nothing.",
        }[self.kind]

    def as_json(self) -> dict[str, object]:
        tally = self.tally
        return self._asdict() | {
            "why": self.why,
            "tally": tally
            and {
                "verdict": tally.verdict,
                "bits": tally.bits,
                "reason": sentence(tally, groups_of(tally), escaped=str),
            },
        }


def kind_of(lesson: Lesson, role: Role, bits: float) -> Kind:
    """`role` is that of the folder that it lies in."""
    if role == Role.UNSURE:
        return Kind.UNSURE
    if role == Role.SPAM and bits < 0:
        return Kind.HAM_IN_JUNK
    if not lesson.label:
        return Kind.WAITING
    return Kind.DOUBTED if lesson.label == Label.HAM and bits > 0 else Kind.CLOSE_CALL


def opening_of(message: Message) -> str:
    """Without quoted lines, or the invisible filler that newsletters put after their preview."""
    text = next((each for each in message.texts if each.strip()), "")
    own_lines = [line for line in text.splitlines() if not line.startswith(">")]
    pieces = (" ".join(own_lines).strip() or text).split()
    legible = (piece for piece in pieces if any(map(_is_legible, piece)))
    return " ".join(islice(legible, _OPENING_CHARACTERS))[:_OPENING_CHARACTERS]


def _is_legible(character: str) -> bool:
    return character.isprintable() and not category(character).startswith("M")
