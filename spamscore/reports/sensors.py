"""What each sensor's bits claim about spam and ham, beside what an account shows."""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from spamscore.config.sensors import Sensor
from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.fit.fitted import Smoothing
from spamscore.home import Home, HomeLike, Paths
from spamscore.lessons.lesson import Label
from spamscore.mail.identity import identity_of
from spamscore.mail.read import read_message
from spamscore.mailboxes.mailbox import Mailbox, RawMessage
from spamscore.mailboxes.opening import Opener
from spamscore.scan.unlearned import label_without_learning


class Rates(NamedTuple):
    p_spam: float  # P(fires|spam)
    p_ham: float


class Measured(NamedTuple):
    spam: int  # messages on which it fired
    ham: int
    p_spam: float
    p_ham: float
    bits: float  # what those counts support
    otherwise: float


class SensorFacts(NamedTuple):
    name: str
    bits: float
    otherwise: float
    reach: int  # bytes of text that it searches
    implied: Rates | None
    note: str  # why no rates are implied
    measured: Measured | None
    target: str  # "sender", "body", or a header's name
    verdict: str  # "spam" or "ham" for a rule that decides, which has no bits
    needs_checks: bool  # it allows a sender, and is void when their checks fail

    def as_json(self) -> dict[str, object]:
        inner = {"implied": self.implied, "measured": self.measured}
        return self._asdict() | {key: value and value._asdict() for key, value in inner.items()}


class SensorReport(NamedTuple):
    spam: int  # messages measured
    ham: int
    sensors: list[SensorFacts]
    problems: list[str]

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"sensors": [sensor.as_json() for sensor in self.sensors]}


def explain_sensors(accounts: Paths = (), home: HomeLike = None) -> SensorReport:
    """Each sensor decoded, and measured on the accounts if any are given. Needs no model."""
    home = Home(home)
    config = Config(home.config)
    fired = _firings(accounts, home, config)
    spam, ham = len(fired[Label.SPAM]), len(fired[Label.HAM])
    counts = {label: Counter(n for names in fired[label] for n in names) for label in fired}
    facts = []
    for sensor in config.sensors:
        implied = implied_rates(sensor.bits, sensor.otherwise)
        seen = counts[Label.SPAM][sensor.name], counts[Label.HAM][sensor.name]
        facts.append(
            SensorFacts(
                name=sensor.name,
                bits=sensor.bits,
                otherwise=sensor.otherwise,
                reach=sensor.reach,
                implied=implied,
                note="" if implied else _why_no_rates(sensor),
                measured=_measured(*seen, spam, ham) if spam else None,
                target=sensor.target.removesuffix(":"),
                verdict=sensor.verdict,
                needs_checks=sensor.verdict == "ham" and sensor.reads_from,
            )
        )
    return SensorReport(spam, ham, facts, config.problems)


def implied_rates(bits: float, otherwise: float) -> Rates | None:
    """The p and q with bits = log2(p / q) and otherwise = log2((1 - p) / (1 - q)), if just one."""
    if bits * otherwise >= 0:
        return None
    fired, silent = (math.expm1(each * math.log(2)) for each in (bits, otherwise))
    p_ham = silent / (silent - fired)
    return Rates(min(1.0, p_ham * 2**bits), p_ham)


def _why_no_rates(sensor: Sensor) -> str:
    if sensor.verdict:
        return "it gives a verdict, not bits"
    return "rates are implied only if bits and otherwise have opposite signs"


def _measured(on_spam: int, on_ham: int, spam: int, ham: int) -> Measured:
    # Smoothed as words are, so that a sensor that never fires supports 0 bits.
    smoothing = Smoothing.proportional(np.arange(spam + ham) < spam, strength=1)
    p, q = smoothing.likelihoods(np.array(on_spam), np.array(on_ham))
    bits, otherwise = math.log2(p / q), math.log2((1 - p) / (1 - q))
    return Measured(on_spam, on_ham, on_spam / spam, on_ham / ham, bits, otherwise)


def _firings(accounts: Paths, home: Home, config: Config) -> dict[Label, list[list[str]]]:
    """By label, the names of the sensors that fire on each message that `train` would learn."""
    with Opener(home, config) as opener:
        return _firings_in(opener.mailboxes(accounts), home, config)


def _firings_in(
    mailboxes: list[Mailbox], home: Home, config: Config
) -> dict[Label, list[list[str]]]:
    scan, _, lessons = label_without_learning(mailboxes, home, config)
    labels = {lesson.identity: lesson.label for lesson in lessons}
    copies = [scan.sightings[identity][0] for identity in labels]
    sensors = config.sensors

    def sense(found: RawMessage) -> tuple[str, list[str]]:
        message = read_message(found.raw)
        return identity_of(message), [each.name for each in sensors if each.fires(message)]

    fired: dict[str, list[str]] = {}
    for mailbox in mailboxes:
        entries = dict.fromkeys(each.entry for each in copies if each.mailbox is mailbox)
        fired.update(mailbox.read(sense, entries))
    by_label = {
        label: [names for identity, names in fired.items() if labels.get(identity) == label]
        for label in Label
    }
    for label, messages in by_label.items():
        if mailboxes and not messages:
            raise SpamscoreError(
                f"no {label} in {', '.join(mailbox.address for mailbox in mailboxes)}:"
                " give an account that has both an inbox and Junk"
            )
    return by_label
