"""What is kept of one message. Its words are stored apart, under the same identity."""

from __future__ import annotations

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from spamscore.mail.stamp import scored_verdict
from spamscore.mail.trace import Trace
from spamscore.mailboxes.mailbox import CopyMark
from spamscore.mailboxes.roles import Role


class Label(StrEnum):
    SPAM = "spam"
    HAM = "ham"


class Basis(StrEnum):
    """Why a lesson was given a label, or lost one."""

    # Told by a person.
    NAMED = "named"
    REVIEWED = "reviewed"
    MOVED = "moved"
    MARKED = "answered or flagged"
    # Only assumed.
    FILED = "where it lay"
    FOLDER = "its folder was named"
    REGULAR = "a regular sender"
    # Without a label.
    TAKEN_BACK = "taken back"
    UNLABELLED = "unlabelled"


_TOLD = frozenset({Basis.NAMED, Basis.REVIEWED, Basis.MOVED, Basis.MARKED})
_BELIEVED = _TOLD | {Basis.REGULAR}


class Step(NamedTuple):
    """What one run made of a lesson."""

    run: int
    label: Label | None
    basis: Basis


@lru_cache  # a run gives most of its lessons the same steps, and one copy of them saves memory
def _followed_by(steps: tuple[Step, ...], step: Step) -> tuple[Step, ...]:
    return (*steps, step)


class Place(NamedTuple):
    """A folder in which the message was seen."""

    folder: str  # its address
    role: Role | None  # None if the folder is known only from --spam or --ham
    is_gone: bool = False  # it has left since


class Stage(StrEnum):
    """How far a sweep has got with a message. Each move is recorded before it is made."""

    MOVING = "moving"
    MOVED = "moved"
    RETURNING = "returning"  # by `sweep --undo`
    RETURNED = "returned"


class Swept(NamedTuple):
    """A move that a sweep made, which is no lesson of the user's."""

    stage: Stage
    time: float  # the same for all that one sweep moved
    next_run: int  # its lesson's steps from this run on came of the move
    inbox: str
    target: str
    role: Role  # the target's
    was_read: bool
    copies: tuple[CopyMark, ...]  # as they were before the latest move
    # A move of `review`, from any folder, is kept here only while it is under way.
    is_answer: bool = False
    replaced: Swept | None = None  # the sweep's record, which then comes back

    @property
    def is_under_way(self) -> bool:
        return self.stage in (Stage.MOVING, Stage.RETURNING)


class Lesson(NamedTuple):
    identity: str
    steps: tuple[Step, ...] = ()  # oldest first, so that any run can be undone; none while it waits
    is_forgotten: bool = False  # then there are no words, and only its whereabouts are kept
    was_undone: bool = False  # its last step was undone, and a rescan must not take it again
    is_held: bool = False  # it changed sides in what looked like a slip, which taught nothing

    # What scans have seen of it.
    places: tuple[Place, ...] = ()
    origin: str = ""  # the address of one copy
    delivered: float = 0.0  # the earliest time that a mailbox gave for it
    delivered_to: Role | None = None  # where it lay at first sight, if it was unread then
    verdict: str = ""  # a sweep's or its stamp's; without one, the model's when it was new
    bits: float | None = None  # the score behind that verdict
    is_overruled: bool = False  # a rule of the user's gave that verdict, against the model
    is_read: bool = False
    is_marked: bool = False
    is_missing_from_all_mail: bool = False  # as Gmail's spam is, until it is rescued
    is_deleted_in_junk: bool = False  # a copy lies there, flagged as deleted

    # What sweeps have done with it.
    is_judged: bool = False  # once is enough; or the user brought it to the inbox
    swept: Swept | None = None

    # What its own bytes say.
    tokenizer: int = 0  # the version that made its words
    arrived: float = 0.0
    dated: bool = False  # `arrived` is from its headers, and so is the same for every copy
    message_id: str = ""
    sender: str = ""  # as From shows it
    sender_address: str = ""
    subject: str = ""
    stamp: str = ""  # the value of our verdict header
    trace: Trace = Trace()

    @property
    def label(self) -> Label | None:
        return self.steps[-1].label if self.steps else None

    @property
    def basis(self) -> Basis | None:
        return self.steps[-1].basis if self.steps else None

    @property
    def is_told(self) -> bool:
        """A person gave the label, so it never ages out of the fit."""
        return self.basis in _TOLD

    @property
    def is_believed(self) -> bool:
        """The fit does not doubt the label."""
        return self.basis in _BELIEVED

    @property
    def is_unlabelled(self) -> bool:
        return self.basis is Basis.UNLABELLED

    @property
    def is_stamped(self) -> bool:
        """`verdict` was given at delivery, where a recipe may have filed the message by it."""
        return bool(self.stamp and scored_verdict(self.stamp))

    @property
    def waiting_since(self) -> float:
        """When the user could first have seen it where we left it."""
        return self.swept.time if self.swept else self.delivered

    @property
    def state(self) -> str:
        """`spam`, `ham`, `unlabelled`, `forgotten`, or `waiting` for a sign from the user."""
        if label := self.label:
            return label.value
        if self.is_forgotten:
            return "forgotten"
        return "unlabelled" if self.is_unlabelled else "waiting"

    @property
    def runs(self) -> list[int]:
        return [step.run for step in self.steps]

    def taught(self, step: Step) -> Lesson:
        steps = _followed_by(self.steps, step)
        return self._replace(steps=steps, is_forgotten=False, was_undone=False, is_held=False)

    def without_run(self, run: int) -> Lesson:
        """The lesson as if a run had not happened, which restores any label that it replaced."""
        steps = tuple(step for step in self.steps if step.run != run)
        if not steps:
            return self.forgotten()
        return self._replace(steps=steps, was_undone=self.was_undone or self.runs[-1] == run)

    def forgotten(self) -> Lesson:
        """Only enough to keep a rescan from learning it again, and to undo a sweep."""
        return Lesson(self.identity, is_forgotten=True, places=self.places, swept=self.swept)
