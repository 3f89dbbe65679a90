"""Files judged mail, and remembers each verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from spamscore.lessons.lesson import Lesson, Stage, Swept
from spamscore.mailboxes.roles import Role
from spamscore.score.verdicts import Verdict
from spamscore.sweeping import ledger
from spamscore.sweeping.choosing import NEW_FOLDER_NAMES, Candidate, may_be_judged, target_folder
from spamscore.sweeping.mover import Mover, marks


def file(
    mover: Mover,
    candidates: Sequence[Candidate],
    verdicts: Mapping[str, Verdict],
    roles: Mapping[str, Role],
) -> None:
    """`roles` has that of the folder for each verdict that is filed."""
    going: dict[tuple[str, Role], list[Candidate]] = defaultdict(list)
    staying = {}
    for each in candidates:
        verdict = verdicts[each.lesson.identity]
        if role := roles.get(verdict.verdict):
            going[each.copies[0].folder.address, role].append(each)
        else:
            staying[each.lesson.identity] = verdict
    mover.report.left.update(verdict.verdict for verdict in staying.values())
    if not mover.report.dry_run:
        ledger.enter(
            mover.store, staying, lambda it, _: ledger.left_in_place(it, staying[it.identity])
        )
    for inbox, role in sorted(going):
        _file_alike(mover, going[inbox, role], verdicts, role)


def _file_alike(
    mover: Mover, candidates: Sequence[Candidate], verdicts: Mapping[str, Verdict], role: Role
) -> None:
    mailbox, inbox = candidates[0].copies[0].mailbox, candidates[0].copies[0].folder
    folder = target_folder(mailbox, inbox, role)
    name = folder.name if folder else NEW_FOLDER_NAMES[role]
    copies = {each.lesson.identity: each.copies for each in candidates}
    if mover.report.dry_run:
        for lesson, _ in candidates:
            mover.note(ledger.judged(lesson, verdicts[lesson.identity]), to=name)
        return
    target = folder.address if folder else mailbox.make_folder(inbox, name)

    def about_to_move(lesson: Lesson, run: int) -> Lesson:
        if not may_be_judged(lesson):  # the user has just vouched for it
            return lesson
        swept = Swept(
            stage=Stage.MOVING,
            time=mover.report.time,
            next_run=run,
            inbox=inbox.address,
            target=target,
            role=role,
            was_read=lesson.is_read,
            copies=marks(copies[lesson.identity]),
        )
        return ledger.judged(lesson, verdicts[lesson.identity])._replace(swept=swept)

    mover.move(copies, about_to_move, target=target, name=name)
