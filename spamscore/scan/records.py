"""A lesson for every message that a scan has to decide on: the stored one, or a new draft."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable

from spamscore.files.spill import Spill
from spamscore.lessons.answers import moved_away
from spamscore.lessons.lesson import Label, Lesson
from spamscore.lessons.store import Store
from spamscore.mail.identity import digest_in
from spamscore.mailboxes.roles import Role
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.scan.naming import GIVEN
from spamscore.scan.rules import SOON_SECONDS
from spamscore.scan.scan import Scan, Sighting
from spamscore.scan.tracking import SIDES
from spamscore.words import TOKENIZER


class Records:
    def __init__(self, scan: Scan, store: Store) -> None:
        self._scan = scan
        self._store = store
        # Only the whole store can show what has gone from an account.
        has_account = any(folder.account for folder in scan.folders)
        self.stored = store.lessons(None if has_account else scan.sightings)
        self.at_hand = dict(self.stored)
        self.moved_by_review = moved_away(store.notes())
        self.given = _given(scan)  # the copies that --spam, --ham or --unlabelled named
        self.renamed: list[str] = []  # stored identities that `at_hand` has under another
        self._recognise_bare_digests()
        unknown = scan.sightings.keys() - self.at_hand.keys()
        self.lacks_ham = self._ham_in_prospect(unknown) < FEWEST_LESSONS
        self._add_drafts([each for each in unknown if self._may_teach(scan.sightings[each])])
        self._renew_words()

    def _recognise_bare_digests(self) -> None:
        """What was forgotten in format 1 is known only by the start of its identity."""
        for identity in self._scan.sightings.keys() - self.stored.keys():
            if forgotten := self.stored.get(digest_in(identity)):
                self.at_hand.pop(forgotten.identity, None)
                self.at_hand[identity] = forgotten._replace(identity=identity)
                self.renamed.append(forgotten.identity)

    def _ham_in_prospect(self, unknown: Iterable[str]) -> int:
        copies = (each for identity in unknown for each in self._scan.sightings[identity])
        kept = sum(each.role in (Role.HAM, Role.ALL_MAIL) for each in copies)
        return kept + sum(lesson.label == Label.HAM for lesson in self.stored.values())

    def _may_teach(self, copies: list[Sighting]) -> bool:
        if any(each.role in SIDES or each.role == Role.UNLABELLED for each in copies):
            return True
        if all(each.role == Role.ALL_MAIL for each in copies):
            return True
        # Some people throw wanted mail away before any scan has seen it.
        return any(
            each.role == Role.TRASH
            and bool(each.folder.account)
            and each.flags.is_read
            and (self.lacks_ham or time.time() - each.delivered < SOON_SECONDS)
            for each in copies
        )

    def _drafted(self, identities: Collection[str]) -> dict[str, Lesson]:
        """Those that can still be read."""
        drafts = self._scan.drafts
        self._scan.draft(set(identities) - drafts.keys() - self._scan.drafts_sought)
        return {each: drafts[each] for each in identities if each in drafts}

    def _add_drafts(self, identities: Collection[str]) -> None:
        self.at_hand |= self._drafted(sorted(identities))

    def _renew_words(self) -> None:
        outdated = [
            identity
            for identity, lesson in self.stored.items()
            if lesson.tokenizer != TOKENIZER
            and not lesson.is_forgotten
            and identity in self._scan.sightings
        ]
        for identity, draft in self._drafted(outdated).items():
            self.at_hand[identity] = self.at_hand[identity]._replace(
                tokenizer=TOKENIZER,
                arrived=draft.arrived,
                dated=draft.dated,
                sender_address=draft.sender_address,
                trace=draft.trace,
            )

    def revived(self, forgotten: Collection[Lesson]) -> dict[str, Lesson]:
        """Whole lessons in place of these, where their mail can still be read."""
        drafts = self._drafted([lesson.identity for lesson in forgotten])
        found = {}
        for lesson in forgotten:
            if draft := drafts.get(lesson.identity):
                first = self._scan.sightings[lesson.identity][0]
                found[lesson.identity] = draft._replace(
                    places=lesson.places,
                    is_judged=lesson.is_judged,
                    swept=lesson.swept,
                    origin=first.where,
                    delivered=first.delivered,
                    verdict=first.summary.verdict,
                )
        return found

    def words(self, identities: Collection[str]) -> dict[str, bytes]:
        found = {each: self._scan.words[each] for each in identities if each in self._scan.drafts}
        return found | dict(self._store.words(set(identities) - found.keys()))

    def new_words(self, lessons: Iterable[Lesson]) -> Spill:
        """The words of these lessons that the store does not have."""
        with_words = (lesson for lesson in lessons if not lesson.is_forgotten)
        lacking = (lesson.identity for lesson in with_words if not self._has_words_of(lesson))
        return self._scan.words.only(lacking)

    def _has_words_of(self, lesson: Lesson) -> bool:
        stored = self.stored.get(lesson.identity)
        return bool(stored and not stored.is_forgotten and stored.tokenizer == lesson.tokenizer)


def _given(scan: Scan) -> dict[str, list[Sighting]]:
    if all(folder.account for folder in scan.folders):
        return {}
    by_identity = {
        identity: [each for each in copies if not each.folder.account and each.role in GIVEN]
        for identity, copies in scan.sightings.items()
    }
    return {identity: copies for identity, copies in by_identity.items() if copies}
