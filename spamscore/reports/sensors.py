"""What each sensor's bits claim about spam and ham, beside what an account shows."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from spamscore.config.sensors import Sensor
from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.fit.fitted import Smoothing
from spamscore.home import Home, HomeLike, StrPath
from spamscore.mail.identity import identity_of
from spamscore.mail.read import read_message
from spamscore.mailboxes import roles
from spamscore.mailboxes.mail_files import Stored
from spamscore.mailboxes.sources import map_messages
from spamscore.scan.places import account_places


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


def explain_sensors(accounts: Iterable[StrPath] = (), home: HomeLike = None) -> SensorReport:
    """Each sensor decoded, and measured on the accounts if any are given. Needs no model."""
    config = Config(Home(home).config)
    fired = _firings(list(accounts), config)
    spam, ham = len(fired[roles.SPAM]), len(fired[roles.HAM])
    counts = {label: Counter(n for names in fired[label] for n in names) for label in fired}
    facts = []
    for sensor in config.sensors:
        name, bits, otherwise = sensor.name, sensor.bits, sensor.otherwise
        implied = implied_rates(bits, otherwise)
        note = "" if implied else _why_no_rates(bits, otherwise)
        seen = counts[roles.SPAM][name], counts[roles.HAM][name]
        measured = _measured(*seen, spam, ham) if spam else None
        facts.append(SensorFacts(name, bits, otherwise, sensor.reach, implied, note, measured))
    return SensorReport(spam, ham, facts, config.problems)


def implied_rates(bits: float, otherwise: float) -> Rates | None:
    """The p and q with bits = log2(p / q) and otherwise = log2((1 - p) / (1 - q)), if just one."""
    if bits * otherwise >= 0:
        return None
    fired, silent = (math.expm1(each * math.log(2)) for each in (bits, otherwise))
    p_ham = silent / (silent - fired)
    return Rates(min(1.0, p_ham * 2**bits), p_ham)


def _why_no_rates(bits: float, otherwise: float) -> str:
    if not bits and not otherwise:
        return "any two equal rates give 0 bits either way"
    if not otherwise:
        return "no such pair of rates exists: if firing is evidence, so is not firing"
    return "no such pair of rates exists: bits and otherwise must have opposite signs"


def _measured(on_spam: int, on_ham: int, spam: int, ham: int) -> Measured:
    # Smoothed as words are, so that a sensor that never fires supports 0 bits.
    smoothing = Smoothing.proportional(np.arange(spam + ham) < spam, strength=1)
    p, q = smoothing.likelihoods(np.array(on_spam), np.array(on_ham))
    bits, otherwise = math.log2(p / q), math.log2((1 - p) / (1 - q))
    return Measured(on_spam, on_ham, on_spam / spam, on_ham / ham, bits, otherwise)


def _firings(accounts: Sequence[StrPath], config: Config) -> dict[str, list[list[str]]]:
    """By label, the names of the sensors that fire on each message. Copies count once."""
    sensors: list[Sensor] = config.sensors
    places = [place for path in accounts for place in account_places(path, config.folders)]
    role_of_file = {
        file: roles.HAM if place.role == roles.ALL_MAIL else place.role
        for place in places
        if place.role in (roles.SPAM, roles.HAM, roles.ALL_MAIL)
        for file in place.folder.files
    }

    def sense(stored: Stored) -> tuple[str, str, list[str]] | None:
        if stored.problem:
            return None
        message = read_message(stored.raw)
        if {"T", "D"} & set(stored.file.flags + roles.mbox_flags(message)):
            return None
        role = role_of_file[stored.file]
        if not stored.file.is_one_message and (labels := roles.gmail_labels(message)):
            role = roles.role_of_labels(labels, config.folders)
        return role, identity_of(message), [each.name for each in sensors if each.fires(message)]

    found: dict[str, dict[str, list[str]]] = {roles.SPAM: {}, roles.HAM: {}}
    for role, identity, names in filter(None, map_messages(sense, role_of_file)):
        if role in found:
            found[role][identity] = names
    for identity in found[roles.SPAM]:
        found[roles.HAM].pop(identity, None)
    for label, messages in found.items():
        if accounts and not messages:
            raise SpamscoreError(
                f"no {label} in {', '.join(map(str, accounts))}:"
                " give an account that has both an inbox and Junk"
            )
    return {label: list(messages.values()) for label, messages in found.items()}
