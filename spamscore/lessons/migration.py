"""Lessons of format 1 into today's.

Format 1 did not record whether a person had given a label, so a label counts as told only where
its history leaves no other explanation. The rest are assumed, and the fit may doubt them.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from spamscore.files.spill import Spill
from spamscore.lessons.lesson import Basis, Label, Lesson, Place, Step
from spamscore.lessons.rows import Row
from spamscore.mail.authentication import CHECKS, Report, server_name
from spamscore.mail.identity import identity_from, is_credible
from spamscore.mail.received import Hop, family_of
from spamscore.mail.stamp import read_stamp, scored_verdict
from spamscore.mail.trace import Trace
from spamscore.mailboxes.roles import Role

# A run that taught this many had more likely met a whole folder than a person's corrections.
_MANY = 10
_ANOTHER_DOMAIN = "unknown.invalid"  # for a pass that was known only not to be for From


class Format1(NamedTuple):
    identity: str  # only the digest
    label: str
    history: str  # "RUN:LABEL[:correction] ...", oldest first
    explicit: bool  # the label is from --spam or --ham
    correction: bool
    places: str  # "ROLE PATH" lines, with "?" for a folder that no scan had seen
    arrived: float
    dated: bool
    tokenizer: int  # 0 once forgotten
    origin: str
    message_id: str
    sender: str
    subject: str
    stamp: str
    sender_facts: str  # JSON: the address in From, and the servers' reports


class _Report1(NamedTuple):
    server: str
    hops: int  # above it
    is_receiver: bool  # a server of that domain also wrote a Received line above it
    results: dict[str, str]  # by check, and whether a pass was "aligned" with From


class _Taught(NamedTuple):
    run: int
    label: Label | None
    is_relabelling: bool


def migrated(rows: Iterable[Row], words: Spill) -> list[Lesson]:
    """The lessons. Their `words` are put under their new identities."""
    olds = [Format1._make(row) for row in rows]
    histories = [_history(old) for old in olds]
    every_step = [taught for history in histories for taught in history]
    run_sizes = Counter(taught.run for taught in every_step)
    rescues = Counter(
        taught.run for taught in every_step if taught.is_relabelling and taught.label == Label.HAM
    )

    def basis(old: Format1, taught: _Taught, *, is_last: bool) -> Basis:
        if not taught.label:
            return Basis.UNLABELLED
        if old.explicit and is_last:
            is_plain_ham = taught.label == Label.HAM and not taught.is_relabelling
            was_named = run_sizes[taught.run] < (2 if is_plain_ham else _MANY)
            return Basis.NAMED if was_named else Basis.FOLDER
        if taught.label == Label.HAM:
            is_rescue = taught.is_relabelling and rescues[taught.run] < _MANY
            return Basis.MOVED if is_rescue else Basis.FILED
        was_missed = read_stamp(old.stamp)[0] in ("ham", "unsure")
        return Basis.MOVED if taught.is_relabelling or was_missed else Basis.FILED

    lessons, new_identities = [], {}
    for old, history in zip(olds, histories, strict=True):
        steps = [
            Step(taught.run, taught.label, basis(old, taught, is_last=taught is history[-1]))
            for taught in history
        ]
        lesson = _lesson(old, tuple(steps))
        lessons.append(lesson)
        new_identities[old.identity] = lesson.identity
    words.rename(new_identities)
    return lessons


def _history(old: Format1) -> list[_Taught]:
    history: list[_Taught] = []
    for step in old.history.split():
        run, name, *_ = step.split(":")
        label = Label(name) if name else None
        before = history[-1].label if history else None
        history.append(_Taught(int(run), label, is_relabelling=before not in (None, label)))
    return history


def _lesson(old: Format1, steps: tuple[Step, ...]) -> Lesson:
    lines = (line.partition(" ") for line in old.places.splitlines())
    places = tuple(Place(path, None if role == "?" else Role(role)) for role, _, path in lines)
    if not old.tokenizer:
        # Its subject was erased, so it keeps the bare digest until a scan meets it again.
        return Lesson(old.identity, is_forgotten=True, places=places)
    address, reports = json.loads(old.sender_facts)
    arrived = old.arrived if is_credible(old.arrived) else 0.0
    return Lesson(
        identity=identity_from(old.identity, old.subject),
        steps=steps,
        was_undone=not old.label and bool(places),  # only a scan's label gave it places
        places=places,
        origin=old.origin,
        delivered=arrived,
        verdict=scored_verdict(old.stamp),
        bits=read_stamp(old.stamp)[1],
        tokenizer=old.tokenizer,
        arrived=arrived,
        dated=bool(old.dated and arrived),
        message_id=old.message_id,
        sender=old.sender,
        sender_address=address,
        subject=old.subject,
        stamp=old.stamp,
        trace=_trace([_Report1._make(report) for report in reports], address),
    )


def _trace(olds: list[_Report1], sender: str) -> Trace:
    """Format 1 kept no hops. The first was the server's own where its header lay next to it."""
    if not olds:
        return Trace()
    vouched = {"yes": (sender.rpartition("@")[2],), "no": (_ANOTHER_DOMAIN,), "": ()}
    reports = tuple(
        Report(
            server=server_name(old.server),
            depth=old.hops,
            results={check: old.results[check] for check in CHECKS if check in old.results},
            passed_for=vouched[old.results.get("aligned", "")],
        )
        for old in olds
        if old.results
    )
    top = olds[0]
    is_own = top.hops == 0 or (top.hops == 1 and top.is_receiver)
    site = family_of(server_name(top.server)) if is_own else ""
    unknown = Hop(receiver="", networks="")
    is_signed = any(each.results.get("dkim") in ("pass", "fail") for each in reports)
    return Trace(
        hops=(Hop(receiver=site, networks=""), *[unknown] * olds[-1].hops),
        reports=reports,
        is_signed=is_signed,
        is_fit_for_checking=is_signed,
    )
