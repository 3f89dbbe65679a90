"""Finds every message in a run's mailboxes, opening only those that it has to."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from spamscore.files.spill import Spill
from spamscore.home import Home
from spamscore.lessons.lesson import Lesson
from spamscore.mailboxes.addresses import located, storable
from spamscore.mailboxes.flags import Flags
from spamscore.mailboxes.mailbox import Entry, Fault, Folder, Mailbox, RawMessage
from spamscore.mailboxes.roles import Role, role_of_labels
from spamscore.scan.cache import ScanCache, key_of, may_be_cached
from spamscore.scan.reading import Draft, Summary, message_opener
from spamscore.scan.unfinished import Unfinished

# Called with the messages read so far and their number, or None when that is not yet known.
Progress = Callable[[int, int | None], None]

# Nobody minds a file that is not mail in these.
_UNWANTED = (Role.TRASH, Role.DRAFTS, Role.IGNORE)


class Sighting(NamedTuple):
    """One copy of a message."""

    mailbox: Mailbox
    folder: Folder
    entry: Entry
    summary: Summary
    flags: Flags
    role: Role  # the folder's, unless the message's own flags say otherwise

    @property
    def where(self) -> str:
        return storable(located(self.entry.address, self.summary.number))

    @property
    def delivered(self) -> float:
        # An mbox's time is that of its newest message.
        return self.summary.arrived if self.summary.number else self.entry.delivered

    @property
    def is_named(self) -> bool:
        """The user pointed at this very message."""
        return self.folder.is_one_entry and not self.summary.number


class Unread(NamedTuple):
    folder: Folder
    where: str
    fault: Fault
    is_news: bool  # the last scan did not meet it, or it may pass


class Scan:
    def __init__(
        self,
        home: Home,
        mailboxes: Sequence[Mailbox],
        overrides: Mapping[str, str],
        progress: Progress | None = None,
        *,
        resumes_in: Home | None = None,
    ) -> None:
        """What it reads from servers is kept in `resumes_in`, until that home has stored it."""
        self.mailboxes = mailboxes
        self.folders = [folder for mailbox in mailboxes for folder in mailbox.folders]
        self.sightings: dict[str, list[Sighting]] = defaultdict(list)  # by identity
        self.drafts: dict[str, Lesson] = {}  # by identity, for those whose words were read
        self.words = Spill(home.file("cache") if resumes_in else None)  # of the drafts
        self.unread: list[Unread] = []
        self.only_counted: Counter[str] = Counter()  # messages not opened, by folder name
        self.drafts_sought: set[str] = set()
        self.is_all_cached = True  # the next scan need open nothing, unless it changes
        self._piped: dict[str, bytes] = {}
        self._overrides = overrides
        self._progress = progress
        self._caches: list[ScanCache] = []
        self._done = 0
        self._total: int | None = 0
        # All Mail repeats Drafts, which then has to be known to be left out.
        has_all_mail = any(folder.role == Role.ALL_MAIL for folder in self.folders)
        self._closed_roles = () if has_all_mail else (Role.DRAFTS, Role.IGNORE)
        self._resumes_here = resumes_in is home
        self._unfinished = {
            mailbox.address: Unfinished(resumes_in, mailbox)
            for mailbox in mailboxes
            if resumes_in and mailbox.is_remote
        }
        for mailbox in mailboxes:
            self._scan(mailbox, ScanCache(home, mailbox))

    def draft(self, identities: Collection[str]) -> None:
        """Get the words of messages that were only recognised."""
        wanted = set(identities)
        self.drafts_sought |= wanted
        copies = [each for identity in wanted for each in self.sightings[identity]]
        for mailbox in self.mailboxes:
            own = {
                each.entry.content_mark: each.entry for each in copies if each.mailbox is mailbox
            }
            if entries := list(own.values()):
                self._open(
                    mailbox, entries, lambda _, identity: identity in wanted, sent=(), by_digest={}
                )

    def raws(self, identities: Collection[str]) -> dict[str, bytes]:
        """The bytes of those that can still be had. An mbox is read once for all of them."""
        found = {key: self._piped[key] for key in identities if key in self._piped}
        copies = [self.sightings[key][0] for key in identities if key not in found]
        wanted = {
            (each.entry.address, each.summary.number): each.summary.identity for each in copies
        }

        def if_wanted(message: RawMessage) -> dict[str, bytes]:
            identity = wanted.get((message.entry.address, message.number))
            return {identity: message.raw} if identity and message.raw else {}

        for mailbox in dict.fromkeys(each.mailbox for each in copies):
            own = (each.entry for each in copies if each.mailbox is mailbox)
            entries = {entry.address: entry for entry in own if entry.can_be_read_again}
            for result in mailbox.read(if_wanted, list(entries.values())):
                found |= result
        return found

    def remember(self) -> None:
        while self._caches:  # a sweep keeps its scan through the fit, which needs the memory
            self._caches.pop().save()
        for unfinished in self._unfinished.values() if self._resumes_here else ():
            unfinished.clear()

    def _scan(self, mailbox: Mailbox, cache: ScanCache) -> None:
        unknown = [
            (folder, entry)
            for folder in mailbox.folders
            for entry in self._recall(mailbox, folder, cache)
        ]
        self._caches.append(cache)
        if not unknown:
            return
        # Few messages of an mbox that has changed are new, and a moved one is not new at all.
        met = cache.identities()
        idle_roles = (*_UNWANTED, Role.SENT)
        teaching = {entry.address for folder, entry in unknown if folder.role not in idle_roles}
        sent = {entry.address for folder, entry in unknown if folder.role == Role.SENT}
        opened_for = _stand_ins(mailbox, [entry for _, entry in unknown], teaching, sent)
        summaries = self._open(
            mailbox,
            list(opened_for.values()),
            lambda address, identity: address in teaching and identity not in met,
            sent=sent,
            by_digest=cache.by_digest(),
        )
        for folder, entry in unknown:
            found = summaries[opened_for[entry.address].address]
            self._note(mailbox, folder, entry, found, is_news=True)
            if may_be_cached(folder, entry, found):
                cache.put(entry, found, is_sent=folder.role == Role.SENT)
            else:
                self.is_all_cached = False

    def _recall(self, mailbox: Mailbox, folder: Folder, cache: ScanCache) -> list[Entry]:
        """Note the entries that need no opening, and return the others."""
        entries = folder.entries
        if folder.role in self._closed_roles:
            entries = [entry for entry in entries if not entry.is_one_message]
            self.only_counted[folder.name] += len(folder.entries) - len(entries)
        is_sent = folder.role == Role.SENT
        unknown = []
        for entry in entries:
            if summaries := cache.get(entry, is_sent=is_sent):
                self._note(mailbox, folder, entry, summaries, is_news=False)
            else:
                unknown.append(entry)
        return unknown

    def _open(
        self,
        mailbox: Mailbox,
        entries: Sequence[Entry],
        wants_draft: Callable[[str, str], bool],
        *,
        sent: Collection[str],
        by_digest: Mapping[str, Summary],
    ) -> dict[str, list[Summary]]:
        """What each address holds. `wants_draft` is asked with an address and an identity."""
        entries = list({entry.address: entry for entry in entries}.values())
        is_countable = self._total is not None and all(each.is_one_message for each in entries)
        self._total = self._done + len(entries) if is_countable else None
        work = message_opener(sent=sent, wants_draft=wants_draft, by_digest=by_digest)
        if unfinished := self._unfinished.get(mailbox.address):
            results = unfinished.read(work, entries, wants_draft, sent=sent)
        else:
            results = mailbox.read(work, entries)
        summaries: dict[str, list[Summary]] = defaultdict(list)
        for opened in results:
            summaries[opened.address].append(opened.summary)
            if opened.draft and opened.summary.identity not in self.drafts:
                self.keep(opened.draft)
            self._done += 1
            if self._progress:
                self._progress(self._done, self._total)
        return summaries

    def keep(self, draft: Draft) -> None:
        identity = draft.lesson.identity
        self.drafts[identity] = draft.lesson
        self.words.add(identity, draft.words)
        if draft.raw:
            self._piped[identity] = draft.raw

    def _note(
        self,
        mailbox: Mailbox,
        folder: Folder,
        entry: Entry,
        summaries: list[Summary],
        *,
        is_news: bool,
    ) -> None:
        for summary in summaries:
            if not summary.fault:
                flags = summary.flags or entry.flags
                role = self._role(folder, summary, flags)
                sighting = Sighting(mailbox, folder, entry, summary, flags, role)
                self.sightings[summary.identity].append(sighting)
            elif folder.role in _UNWANTED:
                self.only_counted[folder.name] += 1
            else:
                where = located(entry.address, summary.number)
                self.unread.append(Unread(folder, where, summary.fault, is_news=is_news))

    def _role(self, folder: Folder, summary: Summary, flags: Flags) -> Role:
        role = folder.role
        if summary.labels and folder.account and role in (Role.HAM, Role.ALL_MAIL):
            role = role_of_labels(summary.labels, self._overrides)
        if not (flags.is_deleted or flags.is_draft) or role in _UNWANTED:
            return role
        if folder.is_one_entry and not summary.number:  # it is meant, whatever its flags
            return role
        return Role.TRASH if flags.is_deleted else Role.DRAFTS


def _stand_ins(
    mailbox: Mailbox, entries: Sequence[Entry], teaching: Collection[str], sent: Collection[str]
) -> dict[str, Entry]:
    """By address, the entry to open for it: a server may show one message in several folders."""
    if not mailbox.is_remote:
        return {entry.address: entry for entry in entries}
    first: dict[str, Entry] = {}
    return {
        entry.address: first.setdefault(key_of(entry, is_sent=entry.address in sent), entry)
        for entry in sorted(entries, key=lambda entry: entry.address not in teaching)
    }
