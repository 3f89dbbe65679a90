"""Learns, for each site that the user's mail comes to, where its servers report their checks.

A layout must show in ham, since spam may forge one. Spam only tells what a server leaves out.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from spamscore.lessons.lesson import Lesson
from spamscore.mail.authentication import SPF_HEADER, Report
from spamscore.mail.received import Hop, family_of
from spamscore.model.layouts import (
    ANY_CHECK,
    is_due,
    is_named,
    relay_name,
    relays_passed,
    within_reach,
)
from spamscore.model.schema import Layout, UsualHeader

_RECENT_HAM = 100  # of a site: few, so that a change to its servers is soon followed
_FEWEST_HAM = 5
# Not all, since a server spares some clients its checks, and a checker is sometimes down.
_NEARLY_ALL = 0.85
_SHARE_FOR_A_NAME = 0.2  # of the ham; low, as a DKIM header may come only with signed mail
_SHARE_FOR_A_RELAY = 0.05  # of the ham; low, as a large provider relays from several networks
_MANY_CLIENTS = 5  # a header that so many networks all bring along is not their own
_MANY_SENDERS = 3  # domains in From; a host that brings fewer is a sender's own, and no relay


def learned_layouts(lessons: Sequence[Lesson], configured: Sequence[str]) -> list[Layout]:
    """`lessons` are oldest first. If names are `configured`, no others are believed."""
    by_site = defaultdict(list)
    for lesson in lessons:
        if not configured or any(is_named(each, configured) for each in lesson.trace.reports):
            by_site[lesson.trace.site].append(lesson)
    found = (_Site(name, mail, configured).layout() for name, mail in sorted(by_site.items()))
    return [layout for layout in found if layout]


class _Site:
    def __init__(self, name: str, lessons: Sequence[Lesson], configured: Sequence[str]) -> None:
        places_of_ham = [at for at, lesson in enumerate(lessons) if lesson.label == "ham"]
        recent = lessons[places_of_ham[-_RECENT_HAM] if len(places_of_ham) > _RECENT_HAM else 0 :]
        self._name = name
        self._configured = configured
        self._ham_lessons = [lesson for lesson in recent if lesson.label == "ham"]
        self._ham = [lesson.trace for lesson in self._ham_lessons]
        self._ham_and_spam = [lesson.trace for lesson in recent]

    def layout(self) -> Layout | None:
        """The nearest place that holds the checks. Further down, more of it is others' word."""
        if len(self._ham) < _FEWEST_HAM:
            return None
        if beneath := self._tried(relays=[], beneath=self._name):
            return beneath
        above = self._tried(relays=[], beneath=None)
        if above and any(header["check"] != "dkim" for header in above["usual"]):
            return above
        return self._behind_relays() or above

    def _behind_relays(self) -> Layout | None:
        """As where a provider has internal hops, or a gateway takes in the mail."""
        depths = [
            next((each.depth for each in trace.reports if each.depth and self._may_count(each)), 0)
            for trace in self._ham
        ]
        routes = [trace.hops[:depth] for trace, depth in zip(self._ham, depths, strict=True)]
        borders = Counter(route[-1].receiver for route in routes if route)
        for border, _ in borders.most_common(1):
            relays = self._relays_on(route[:-1] for route in routes)
            if relays and (found := self._tried(relays=relays, beneath=border)):
                return found
        relays = self._relays_on(routes)
        return self._tried(relays=relays, beneath=None) if relays else None

    def _tried(self, *, relays: list[str], beneath: str | None) -> Layout | None:
        """The layout with this place for its reports, if the mail bears it out."""
        layout = Layout(site=self._name, servers=[], relays=relays, beneath=beneath, usual=[])
        blocks = [list(filter(self._may_count, within_reach(each, layout))) for each in self._ham]
        names = self._common(
            ([family_of(report.server) for report in block] for block in blocks), _SHARE_FOR_A_NAME
        )
        layout["servers"] = [*self._configured, SPF_HEADER] if self._configured else names
        headers = sorted({kind for block in blocks for each in block for kind in _kinds(each)})
        candidates = (UsualHeader(server=server, check=check) for server, check in headers)
        layout["usual"] = [header for header in candidates if self._is_usual(header, layout)]
        if not relays and beneath is None:
            return layout if names else None
        return layout if self._is_borne_out(layout) else None

    def _is_borne_out(self, layout: Layout) -> bool:
        """Whether a place that senders could write in holds a header that is not theirs."""
        names = {header["server"] for header in layout["usual"]}
        clients, senders, writers, count = set(), set(), set(), 0
        for lesson in self._ham_lessons:
            passed = relays_passed(lesson.trace, layout["relays"])
            depth = max(1, passed + (layout["beneath"] is not None))
            deepest = (each for each in within_reach(lesson.trace, layout) if each.depth == depth)
            if found := names.intersection(family_of(report.server) for report in deepest):
                clients.add(lesson.trace.hops[depth - 1].networks)
                senders.add(lesson.sender_address.rpartition("@")[2])
                writers |= found
                count += 1
        if 2 * count < len(self._ham):
            return False
        if layout["relays"] and len(senders) < _MANY_SENDERS and not self._configured:
            return False
        if layout["beneath"] is None:
            return True
        return layout["beneath"] in writers or len(clients) >= _MANY_CLIENTS

    def _is_usual(self, header: UsualHeader, layout: Layout) -> bool:
        """Each client network has one vote, so that no busy sender can speak for the server."""
        kind = header["server"], header["check"]
        for traces in (self._ham, self._ham_and_spam):
            by_client = defaultdict(list)
            for trace in traces:
                passed = relays_passed(trace, layout["relays"])
                if is_due(header, trace) and (passed or not layout["relays"]):
                    has_it = any(kind in _kinds(each) for each in within_reach(trace, layout))
                    by_client[trace.hops[passed : passed + 1]].append(has_it)
            if not by_client or fmean(map(fmean, by_client.values())) < _NEARLY_ALL:
                return False
        return True

    def _may_count(self, report: Report) -> bool:
        return not self._configured or is_named(report, [*self._configured, SPF_HEADER])

    def _relays_on(self, routes: Iterable[Sequence[Hop]]) -> list[str]:
        share = 0 if self._configured else _SHARE_FOR_A_RELAY
        return self._common((map(relay_name, route) for route in routes), share)

    def _common(self, by_message: Iterable[Iterable[str]], share: float) -> list[str]:
        counts = Counter(name for names in by_message for name in set(names))
        return sorted(name for name, count in counts.items() if count >= share * len(self._ham))


def _kinds(report: Report) -> list[tuple[str, str]]:
    """The usual headers, as server and check, of which this report could be an example."""
    alone = list(report.results) if len(report.results) == 1 else []
    checks = alone if alone == ["dkim"] else [*alone, ANY_CHECK]
    return [(family_of(report.server), check) for check in checks]
