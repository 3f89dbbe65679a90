"""A folder of junk as a few campaigns, and the messages that belong to none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from spamscore.campaigns.mixture import fit_mixture
from spamscore.errors import NoModel, SpamscoreError
from spamscore.home import HomeLike, Paths
from spamscore.mail.decode import decode_words
from spamscore.mail.identity import arrival_of, identity_of
from spamscore.mail.read import read_message
from spamscore.mailboxes.mailbox import RawMessage
from spamscore.mailboxes.sources import files_at, map_messages
from spamscore.model.tally import verdict_of
from spamscore.score.classifier import Classifier
from spamscore.score.verdicts import Unread
from spamscore.stats.information import class_information
from spamscore.stats.presence import Bools, Floats, Ints, Presence
from spamscore.words import words_of

_BODY_WORDS = 150  # beyond these, a long text would drown out how the message was sent
_TELLING_WORDS = 8
_SHOWN_CHARACTERS = 200
_FEW_TO_READ = 20
_FAR_BELOW = 4  # median deviations, which is 2.7 standard ones
# What a person can read at a glance; shapes, routes and markup mean little to one.
_READABLE = ("subject:", "from:", "url:", "list-id:", "attachment:")


class Junk(NamedTuple):
    path: str
    subject: str
    sender: str
    arrived: float | None
    bits: float | None  # None without a model


class Campaign(NamedTuple):
    messages: list[str]
    words: list[str]
    subject: str  # of its most typical message
    sample: str  # that message's path
    first: float | None
    last: float | None
    bits: float | None  # the median
    verdict: str | None  # of those bits


class Campaigns(NamedTuple):
    campaigns: list[Campaign]  # largest first
    outliers: list[Junk]  # most like ham first
    skipped: list[Unread]
    notes: list[str]

    def as_json(self) -> dict[str, object]:
        return {
            "campaigns": [campaign._asdict() for campaign in self.campaigns],
            "outliers": [outlier.path for outlier in self.outliers],
            "outlier_details": [outlier._asdict() for outlier in self.outliers],
            "skipped": [unread._asdict() for unread in self.skipped],
            "notes": self.notes,
        }


class _Reading(NamedTuple):
    identity: str
    junk: Junk
    words: str  # one a line, which is far quicker to pass between processes than a list


def find_campaigns(paths: Paths, home: HomeLike = None) -> Campaigns:
    """Groups the messages at the paths. Each is in one campaign, or is an outlier."""
    files = list(dict.fromkeys(files_at(paths)))
    classifier = Classifier(home, many=True)
    unranked = _why_unranked(classifier)
    results = list(map_messages(lambda one: _read(one, None if unranked else classifier), files))
    # By identity, so that neither file names nor the kind of store can change the result.
    readings = sorted(each for each in results if isinstance(each, _Reading))
    if not readings:
        raise SpamscoreError("no message could be read: give mail messages")
    junk = [reading.junk for reading in readings]
    presence = Presence.of(reading.words.split("\n") for reading in readings)
    numbers = fit_mixture(presence).campaign
    thresholds = None if unranked else classifier.thresholds
    if thresholds:
        numbers[_strays(numbers, np.array([each.bits for each in junk]), thresholds)] = 0
    found = [
        _campaign(np.flatnonzero(numbers == number), junk, presence, thresholds)
        for number in np.unique(numbers[numbers > 0])
    ]
    outliers = [junk[place] for place in np.flatnonzero(numbers == 0)]
    notes = [f"outliers are newest first, not ranked as ham: {unranked}"] if unranked else []
    return Campaigns(
        sorted(found, key=lambda campaign: -len(campaign.messages)),
        sorted(outliers, key=lambda each: (each.bits or 0, -(each.arrived or 0))),
        [each for each in results if isinstance(each, Unread)],
        notes + classifier.config.problems,
    )


def _why_unranked(classifier: Classifier) -> str:
    try:
        return classifier.tally(b"").reason
    except NoModel as error:
        return str(error)


def _read(found: RawMessage, classifier: Classifier | None) -> _Reading | Unread:
    if found.fault:
        return Unread(found.where, found.fault.reason)
    message = read_message(found.raw)
    words = words_of(message)
    bits = classifier.tally(message, words).bits if classifier else None
    sender = " ".join(decode_words(message.header("from"), set()).split())
    shown = message.subject[:_SHOWN_CHARACTERS], sender[:_SHOWN_CHARACTERS]
    kept = words[:_BODY_WORDS] + [word for word in words[_BODY_WORDS:] if ":" in word]
    junk = Junk(found.where, *shown, arrival_of(message), bits)
    return _Reading(identity_of(message), junk, "\n".join(kept))


def _strays(numbers: Ints, bits: Floats, thresholds: Mapping[str, float]) -> Bools:
    """Messages that look like ham, or far more so than their campaign, and must not hide in it."""
    is_ham = bits < thresholds["ham"]
    strays = np.zeros(len(bits), bool)
    for number in np.unique(numbers):
        members = numbers == number
        ham, usual = is_ham[members].sum(), np.median(bits[members])
        # A few wanted messages among junk resemble each other, but are no campaign.
        if 2 * ham < members.sum() or (ham <= _FEW_TO_READ and is_ham.mean() < 0.25):
            strays |= members & is_ham
        if usual >= thresholds["spam"]:
            spread = np.median(abs(bits[members] - usual))
            strays |= members & (bits < min(usual - _FAR_BELOW * spread, thresholds["spam"]))
    return strays


def _campaign(
    members: Ints, junk: Sequence[Junk], presence: Presence, thresholds: Mapping[str, float] | None
) -> Campaign:
    own = presence.take(members)
    typical = own.sums(own.occurrences / len(own)) / np.sqrt(np.maximum(own.lengths, 1))
    messages = [junk[member] for member in members]
    sample = messages[max(range(len(own)), key=lambda m: (bool(messages[m].subject), typical[m]))]
    dates = [each.arrived for each in messages if each.arrived]
    bits = median(each.bits or 0.0 for each in messages) if thresholds else None
    return Campaign(
        sorted(each.path for each in messages),
        _telling_words(own, presence),
        *(sample.subject, sample.path, min(dates, default=None), max(dates, default=None)),
        bits,
        verdict_of(bits, thresholds) if thresholds and bits is not None else None,
    )


def _telling_words(own: Presence, everyone: Presence) -> list[str]:
    """The words that say most about being in the campaign, readable ones first."""
    held = np.flatnonzero(own.occurrences * len(everyone) >= everyone.occurrences * len(own))
    inside = own.occurrences[held]
    holding = np.array([inside, everyone.occurrences[held] - inside], float)
    sizes = np.array([len(own), len(everyone) - len(own)], float)
    words = [own.words[number] for number in held]
    readable = np.array(list(map(_is_readable, words)))
    worth = class_information(holding, sizes) * np.where(readable, 1, 0.2)
    telling: dict[str, str] = {}
    for place in np.lexsort((~readable, -inside, -worth.round(12))):
        bare = words[place].rpartition(":")[2]
        # `url:example.com` adds nothing to `url:www.example.com`, nor a pair to its words.
        if "+" not in bare and not any(f".{bare}." in f".{other}." for other in telling):
            telling[bare] = words[place]
        if len(telling) == _TELLING_WORDS:
            break
    return list(telling.values())


def _is_readable(word: str) -> bool:
    bare = word.rpartition(":")[2]
    is_slight = bare.isascii() and (len(bare) <= 3 or bare.isdigit())
    return not is_slight and (bare == word or word.startswith(_READABLE))
