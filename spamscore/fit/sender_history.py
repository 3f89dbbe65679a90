"""Sums up how each sender's ham has checked out, so that a forgery stands out against it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from spamscore.lessons.lesson import Lesson
from spamscore.model.checked import Checks
from spamscore.model.schema import SenderHistory

# One failure may be a forgery that was left in the inbox, and must not excuse the next.
_FAILURES_OF_A_HABIT = 2
_HOSTS_OF_A_FORWARDER = 3  # fewer could be one firm that sends under two names


def sender_history(ham: Iterable[tuple[Lesson, Checks]]) -> SenderHistory:
    passing: set[str] = set()
    failures: Counter[str] = Counter()
    excused: set[str] = set()
    carried = defaultdict(set)
    for lesson, checks in ham:
        names = [checks.sender, f"@{checks.host}"]
        if checks.observed.is_vouched:
            passing.update(names)
        elif checks.has_failed:
            noted = [failure for name in names for failure in checks.failures(name)]
            failures.update(noted)
            if lesson.is_told:
                excused.update(noted)
            for domain in checks.passed_for:
                carried[domain].add(checks.host)
    excused.update(
        failure
        for failure, count in failures.items()
        if count >= _FAILURES_OF_A_HABIT or failure.rpartition(">")[0] not in passing
    )
    forwarders = (name for name, hosts in carried.items() if len(hosts) >= _HOSTS_OF_A_FORWARDER)
    return SenderHistory(
        passing=_listed(passing), failing=_listed(excused), forwarders=_listed(forwarders)
    )


def _listed(names: Iterable[str]) -> str:
    return " ".join(sorted(name for name in names if " " not in name))
