"""Puts every message of a scan through the rules, and gathers the results into a plan."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache

from spamscore.home import Home
from spamscore.lessons.lesson import Basis, Label, Lesson, Step
from spamscore.mailboxes.roles import Role
from spamscore.scan import naming, spamlike_folders
from spamscore.scan.accounts import Accounts
from spamscore.scan.bulk_moves import MANY, describe_held, find_slips
from spamscore.scan.conflicts import conflict_in, conflict_of_options
from spamscore.scan.habits import DAY, Habits
from spamscore.scan.judging import add_verdicts
from spamscore.scan.likeness import Likeness
from spamscore.scan.plan import Change, Plan, Standing, change_between
from spamscore.scan.records import Records
from spamscore.scan.rules import WAITING_SECONDS, Teaching, teaching_of
from spamscore.scan.scan import Scan, Sighting
from spamscore.scan.sweeps import is_being_swept
from spamscore.scan.tracking import Track, is_gone, is_unchanged, track

# Mail that went without ever teaching is remembered for this long, to learn the user's habits.
_REMEMBERED_SECONDS = 30 * DAY


class Decision:
    """Making one follows every message, and finds what each would teach."""

    def __init__(
        self, scan: Scan, records: Records, accounts: Accounts, home: Home, *, run: int
    ) -> None:
        self._scan = scan
        self._records = records
        self._accounts = accounts
        self._now = time.time()
        self._plan = Plan(run)
        self._lessons = dict(records.at_hand)  # each as it will be, but for any new step
        self._teachings: dict[str, Teaching] = {}
        self._known_likeness: Likeness | None = None
        self._tracks = self._track() if accounts.folders else {}
        add_verdicts(self._tracks.values(), scan, accounts, home)
        self._lessons |= {identity: each.lesson for identity, each in self._tracks.items()}
        self._apply_rules()
        self._apply_options()
        self._hold_back_slips()

    def _track(self) -> dict[str, Track]:
        tracks, moved = {}, self._records.moved_by_review
        for identity, lesson in self._lessons.items():
            copies = self._scan.sightings.get(identity, [])
            copies = [each for each in copies if each.folder.account]
            is_settled = lesson.label and is_unchanged(lesson, copies, self._accounts)
            is_open = not is_settled and (copies or lesson.places)
            if is_open and not is_being_swept(lesson, copies, moved):
                tracks[identity] = track(lesson, copies, self._accounts)
        return tracks

    def _apply_rules(self) -> None:
        by_account: dict[str, list[Lesson]] = defaultdict(list)
        for lesson in self._lessons.values() if self._tracks else ():
            if lesson.places and not lesson.is_forgotten:
                by_account[self._account_of(lesson)].append(lesson)
        habits = cache(lambda name: Habits(by_account[name], lacks_ham=self._records.lacks_ham))
        for identity, each in self._tracks.items():
            if account := self._account_of(each.lesson):
                if teaching := teaching_of(each, habits(account), self._accounts, self._now):
                    self._teachings[identity] = teaching
                self._note_conflict(each)

    def _account_of(self, lesson: Lesson) -> str:
        for place in lesson.places:
            if account := self._accounts.account_of(place.folder):
                return account
        return ""

    def _note_conflict(self, found: Track) -> None:
        if conflict := conflict_in(found, is_taught=found.lesson.identity in self._teachings):
            self._plan.standings[found.lesson.identity] = Standing.IN_BOTH
            is_news = found.lesson.places != found.before.places
            (self._plan.news if is_news else self._plan.old_news).append(conflict)

    def _apply_options(self) -> None:
        """--spam, --ham and --unlabelled, which outrank the rules."""
        roles = {
            folder.address: folder.role
            for folder in self._scan.folders
            if folder.address and not folder.account and folder.role in naming.GIVEN
        }
        for identity, given in self._records.given.items():
            if identity not in self._lessons:
                continue
            lesson, given = self._lessons[identity], naming.strongest(given)
            if given[0].role == Role.UNLABELLED and identity in self._teachings:
                continue
            self._teachings.pop(identity, None)
            if conflict := conflict_of_options(given):
                self._plan.standings[identity] = Standing.IN_BOTH
                self._plan.news.append(conflict)
                self._plan.has_disputed_options = True
                continue
            if teaching := naming.teaching_by_name(lesson, given[0], roles):
                self._teachings[identity] = teaching
            elif given[0].role not in (Role.UNLABELLED, lesson.label):
                self._note_refusal(lesson, given[0])
                continue
            self._lessons[identity] = naming.with_given_places(lesson, given, roles)
        rescued = [
            identity
            for identity in self._records.given
            if self._teachings.get(identity) == Teaching(Label.HAM, Basis.MOVED)
            and not self._lessons[identity].is_held
        ]
        if len(rescued) >= MANY:  # the options are obeyed, but so many may be a slip of the hand
            self._teachings |= dict.fromkeys(rescued, Teaching(Label.HAM, Basis.FOLDER))

    def _note_refusal(self, lesson: Lesson, given: Sighting) -> None:
        is_delivered = naming.is_only_delivered(given) and not lesson.label
        self._plan.standings[lesson.identity] = (
            Standing.NOT_HAM if is_delivered else Standing.OVERRULED
        )
        # The copy that outranks this one lies outside the scan, which would not see it go.
        self._plan.has_disputed_options |= lesson.basis == Basis.FOLDER

    def _hold_back_slips(self) -> None:
        tracks = [
            each
            for identity, each in self._tracks.items()
            if identity in self._teachings and identity not in self._records.given
        ]
        stored = self._records.stored.values()
        held_before = describe_held(self._lessons.values())
        slips = find_slips(tracks, stored, self._accounts, self._likeness)
        for lesson in slips:
            del self._teachings[lesson.identity]
            self._lessons[lesson.identity] = lesson._replace(is_held=True)
        self._plan.old_news += held_before
        self._plan.news += describe_held(self._lessons[lesson.identity] for lesson in slips)
        self._known_likeness = None

    def _taught(self, identity: str) -> Lesson:
        lesson = self._lessons[identity]
        if teaching := self._teachings.get(identity):
            return lesson.taught(Step(self._plan.run, teaching.label, teaching.basis))
        return lesson

    def _likeness(self) -> Likeness:
        # Not functools.cache, whose cycle would keep the whole scan in memory during the fit.
        self._known_likeness = self._known_likeness or self._likeness_now()
        return self._known_likeness

    def _likeness_now(self) -> Likeness:
        labels = {identity: lesson.label for identity, lesson in self._lessons.items()}
        labels |= {identity: teaching.label for identity, teaching in self._teachings.items()}
        spam = (identity for identity, label in labels.items() if label == Label.SPAM)
        return Likeness(
            labels={identity: label for identity, label in labels.items() if label},
            spammers={identity: self._lessons[identity].sender_address for identity in spam},
            words=self._records.words,
        )

    def check_folders(
        self, checks: Mapping[str, spamlike_folders.Check]
    ) -> dict[str, spamlike_folders.Check]:
        """New checks of the kept folders that are due for one."""
        found = {}
        for folder, identities in spamlike_folders.due_for_a_check(self._scan, checks).items():
            members = self._members(identities)
            if members and (check := spamlike_folders.check_folder(members, self._likeness)):
                found[folder] = check._replace(messages=len(identities))
        return found

    def _members(self, identities: Collection[str]) -> list[Lesson]:
        members = (self._taught(each) for each in identities if each in self._lessons)
        return [lesson for lesson in members if not lesson.is_forgotten]

    def finish(self) -> Plan:
        plan, records = self._plan, self._records
        self._tracks.clear()  # a large first run is now at its peak of memory
        revived = [each for each in self._teachings if self._lessons[each].is_forgotten]
        self._lessons |= records.revived([self._lessons[each] for each in revived])
        for identity, before in self._lessons.items():
            if before.is_forgotten:  # it could not be read again
                self._teachings.pop(identity, None)
            lesson = self._lessons[identity] = self._taught(identity)
            if lesson is not before:
                plan.changes[identity] = change_between(before, lesson)
            if not self._is_worth_keeping(lesson):
                plan.removed += [identity] if identity in records.stored else []
                continue
            if lesson != records.stored.get(identity):
                plan.lessons[identity] = lesson
            if identity in self._scan.sightings:
                self._note_standing(lesson)
        plan.words = records.new_words(plan.lessons.values())
        plan.removed += records.renamed
        back = sum(plan.changes.get(each) == Change.LEARNED for each in revived)
        if back and len(self._scan.sightings) > 1:
            plan.news.append(
                f"learned again {back:,} that had been forgotten, since you named or moved them"
            )
        return plan

    def _is_worth_keeping(self, lesson: Lesson) -> bool:
        if lesson.steps or lesson.is_forgotten:
            return True
        is_old = self._now - lesson.waiting_since > _REMEMBERED_SECONDS
        return bool(lesson.places) and not (is_gone(lesson) and is_old)

    def _note_standing(self, lesson: Lesson) -> None:
        if lesson.label or lesson.is_unlabelled:
            standing = Standing.KNOWN
        elif lesson.is_forgotten:
            standing = Standing.FORGOTTEN
        elif is_gone(lesson):
            return
        else:
            standing = Standing.WAITING
        self._plan.standings.setdefault(lesson.identity, standing)
        is_undecided = not lesson.label and lesson.basis in (
            None,
            Basis.TAKEN_BACK,
            Basis.UNLABELLED,
        )
        if is_undecided and (due := lesson.waiting_since + WAITING_SECONDS) > self._now:
            self._plan.due = min(self._plan.due, due)
