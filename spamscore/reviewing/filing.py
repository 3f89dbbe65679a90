"""Puts a message where an answer, or its undoing, says that it belongs.

The answer is stored before any mailbox is touched. The move is tried on the last listing, which is
quick and mostly right; if the message or the connection has changed since, a new look comes first.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from spamscore.errors import AccountFault, SpamscoreError, Unreachable
from spamscore.lessons.lesson import Label, Stage, Swept
from spamscore.mailboxes.mailbox import Folder
from spamscore.mailboxes.maildirs import is_maildir
from spamscore.mailboxes.roles import Role
from spamscore.reviewing.answer import Answer, Forgotten, Recorder
from spamscore.reviewing.survey import Survey
from spamscore.scan.scan import Sighting
from spamscore.sweeping.choosing import NEW_FOLDER_NAMES, target_folder
from spamscore.sweeping.mover import marks

# One on the old listing, one after a break or a change, and one after making Junk.
_ATTEMPTS = 3


class Filed(NamedTuple):
    """What became of the message."""

    folder: str = ""  # the name of the one that it lies in now, if that is known
    has_moved: bool = False
    problem: str = ""  # why it is not where it belongs
    is_forgotten: bool = False  # by `forget` during the review, and so neither learned nor moved


class _Route(NamedTuple):
    copies: Sequence[Sighting]  # all in one folder
    target: Folder | None = None  # None if they stay
    lacks_junk: bool = False
    obstacle: str = ""


class Filer:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._recorder = Recorder(survey.store)

    def file(self, answer: Answer) -> Filed:
        self._survey.wake()
        return self._settle(answer)

    def undo(self, answer: Answer) -> Filed:
        """Raises, with nothing changed, if the message was moved and cannot be looked for."""
        if answer.move:
            try:
                self._look_for(answer)
            except Unreachable:  # perhaps only the old connection
                self._look_for(answer)
        answer.is_undone = True
        if not answer.move:
            with suppress(Forgotten):
                self._recorder.record(answer, None)
            return Filed()
        filed = self._settle(answer)
        if filed.has_moved:
            with suppress(AccountFault):  # its question is open again, and it has a new name
                self._survey.look()
        return filed

    def _settle(self, answer: Answer) -> Filed:
        problem = "another program keeps moving it"
        for attempt in range(_ATTEMPTS):
            try:
                if attempt:
                    self._look_for(answer)
                if filed := self._attempt(answer):
                    return filed
            except Forgotten:
                return Filed(is_forgotten=True)
            except Unreachable as error:
                problem = f"{error}; the next review or sweep tries again"
            except AccountFault as refusal:
                with suppress(AccountFault):  # a move that was entered must be ended
                    self._look_for(answer)
                return Filed(problem=str(refusal))
        return Filed(problem=problem)

    def _look_for(self, answer: Answer) -> None:
        survey = self._survey
        survey.look()
        survey.finish_filing()
        if survey.failures and not survey.copies_of(answer.identity):
            account, error = next(iter(survey.failures.items()))
            raise error if isinstance(error, AccountFault) else AccountFault(account, str(error))

    def _attempt(self, answer: Answer) -> Filed | None:
        """None if it takes another look."""
        route = self._route(answer)
        move = _move_to(route.target, route.copies) if route.target else None
        account = route.target.account if route.target else ""
        if not self._recorder.record(answer, move, account=account):
            return None
        if not route.copies:
            return Filed(problem="it has been deleted or put away meanwhile")
        first = route.copies[0]
        if route.lacks_junk:
            first.mailbox.make_folder(_inbox_beside(first), NEW_FOLDER_NAMES[Role.SPAM])
            return None
        if route.target:
            return self._move(answer, move, route.copies, route.target)
        if route.obstacle:
            return Filed(first.folder.name, problem=route.obstacle)
        # If the user has moved it meanwhile, the next scan would let that overrule the answer.
        if not first.mailbox.is_as_listed(first.entry):
            return None
        has_moved = bool(answer.move) and _folder_after(answer) == first.folder.address
        return Filed(first.folder.name, has_moved=has_moved)

    def _move(
        self, answer: Answer, move: Swept | None, copies: Sequence[Sighting], target: Folder
    ) -> Filed | None:
        earlier = answer.move
        answer.move = earlier if answer.is_undone else move
        mover = self._survey.mover
        if mover.carry_out({answer.identity: copies}, target.address, name=target.name):
            return Filed(target.name, has_moved=True)
        if len(copies) == 1:  # of several, some may have moved
            answer.move = earlier
        return None

    def _route(self, answer: Answer) -> _Route:
        copies = self._survey.copies_of(answer.identity)
        if answer.is_undone and answer.move:
            return _way_back(copies, answer.move)
        return _way_to(answer.label, copies)


def _way_to(label: Label, copies: Sequence[Sighting]) -> _Route:
    belongs_in = {Role.SPAM} if label == Label.SPAM else {Role.HAM, Role.ALL_MAIL}
    if all(each.role in belongs_in for each in copies):
        return _Route(copies)
    first = copies[0]
    # Another account may be a synced copy of this one, where a second move would make a duplicate.
    own = [each for each in copies if each.folder.account == first.folder.account]
    if len({each.folder.address for each in own}) > 1 or len({each.role for each in copies}) > 1:
        return _Route(own, obstacle="it lies in more than one folder")
    try:
        _check_for_moving(first)
        inbox = _inbox_beside(first)
        target = target_folder(first.mailbox, inbox, Role.SPAM) if label == Label.SPAM else inbox
    except AccountFault as refusal:
        return _Route(own, obstacle=refusal.problem)
    return _Route(own, target, lacks_junk=target is None)


def _way_back(copies: Sequence[Sighting], move: Swept) -> _Route:
    """What the user has moved on since then stays where they put it."""
    if not (ours := [each for each in copies if each.folder.address == move.target]):
        return _Route(copies)
    source = [each for each in ours[0].mailbox.folders if each.address == move.inbox]
    return _Route(ours, source[0]) if source else _Route(ours, obstacle="its old folder is gone")


def _folder_after(answer: Answer) -> str:
    move = answer.move
    return "" if not move else move.inbox if answer.is_undone else move.target


def _check_for_moving(copy: Sighting) -> None:
    mailbox = copy.mailbox
    if copy.role == Role.ALL_MAIL:
        raise AccountFault(mailbox.address, "mail is not moved out of All Mail")
    try:
        mailbox.check_for_filing()
        is_movable = mailbox.is_remote or is_maildir(copy.folder.address)
    except SpamscoreError:
        is_movable = False
    if not (is_movable and copy.entry.is_one_message):
        raise AccountFault(mailbox.address, "only a whole maildir or IMAP account can be filed")


def _inbox_beside(copy: Sighting) -> Folder:
    for folder in copy.mailbox.folders:
        if folder.is_inbox and folder.account == copy.folder.account:
            return folder
    raise AccountFault(copy.mailbox.address, "its account has no inbox")


def _move_to(target: Folder, copies: Sequence[Sighting]) -> Swept:
    return Swept(
        stage=Stage.MOVING,
        time=time.time(),
        next_run=0,
        inbox=copies[0].folder.address,
        target=target.address,
        role=target.role,
        was_read=False,
        copies=marks(copies),
        is_answer=True,
    )
