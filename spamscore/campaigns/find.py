"""A folder of junk as a few campaigns, and the messages that belong to none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from spamscore.campaigns.mixture import fit_mixture
from spamscore.errors import NoModel, SpamscoreError
from spamscore.home import HomeLike, Paths
from spamscore.mail.addresses import shown_sender
from spamscore.mail.identity import arrival_of, identity_of
from spamscore.mail.read import read_message
from spamscore.mailboxes.mailbox import RawMessage
from spamscore.mailboxes.opening import Opener
from spamscore.model.tally import verdict_of
from spamscore.score.classifier import Classifier
from spamscore.score.verdicts import Unread
from spamscore.stats.information import class_information
from spamscore.stats.presence import Bools, Floats, Ints, Presence
from spamscore.words import words_of

_BODY_WORDS = 150  # beyond these, a long text would drown out how the message was sent
_TELLING_WORDS = 8  # about one line
_SHOWN_CHARACTERS = 200  # of a subject or sender: more than a terminal shows
_FEW_TO_READ = 20  # as many outliers as are shown by default
_MOST_HAM_IN_JUNK = 0.25  # a folder with a larger share is not junk, and its ham has campaigns
_UNREADABLE_WORTH = 0.2  # so that such a word is shown only if it tells five times as much
_SLIGHT_LETTERS = 3  # a word this short, such as "the" or "com", tells a person nothing
_TIE_DECIMALS = 12  # so that rounding errors do not order equal words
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


class _ReadMessage(NamedTuple):
    identity: str
    junk: Junk
    words: str  # one a line, which is far quicker to pass between processes than a list


def find_campaigns(paths: Paths, home: HomeLike = None) -> Campaigns:
    """Groups the messages at the paths. Each is in one campaign, or is an outlier."""
    classifier = Classifier(home, many=True)
    unranked = _why_unranked(classifier)
    with Opener(classifier.home, classifier.config) as opener:
        selection = opener.selection(paths)
        selection.drop_repeats()
        results = list(selection.map(lambda one: _read(one, None if unranked else classifier)))
    # By identity, so that neither file names nor the kind of mailbox can change the result.
    messages = sorted(each for each in results if isinstance(each, _ReadMessage))
    if not messages:
        raise SpamscoreError("no message could be read: give mail messages")
    junk = [message.junk for message in messages]
    presence = Presence.of(message.words.split("\n") for message in messages)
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
        campaigns=sorted(found, key=lambda campaign: -len(campaign.messages)),
        outliers=sorted(outliers, key=lambda each: (each.bits or 0, -(each.arrived or 0))),
        skipped=[each for each in results if isinstance(each, Unread)],
        notes=notes + classifier.config.problems,
    )


def _why_unranked(classifier: Classifier) -> str:
    try:
        return classifier.tally(b"").reason
    except NoModel as error:
        return str(error)


def _read(found: RawMessage, classifier: Classifier | None) -> _ReadMessage | Unread:
    if found.fault:
        return Unread(found.where, found.fault.reason)
    message = read_message(found.raw)
    words = words_of(message)
    bits = classifier.tally(message, words).bits if classifier else None
    sender = shown_sender(message)
    kept = words[:_BODY_WORDS] + [word for word in words[_BODY_WORDS:] if ":" in word]
    junk = Junk(
        path=found.where,
        subject=message.subject[:_SHOWN_CHARACTERS],
        sender=sender[:_SHOWN_CHARACTERS],
        arrived=arrival_of(message),
        bits=bits,
    )
    return _ReadMessage(identity=identity_of(message), junk=junk, words="\n".join(kept))


def _strays(numbers: Ints, bits: Floats, thresholds: Mapping[str, float]) -> Bools:
    """Messages that look like ham, or far more so than their campaign, and must not hide in it."""
    is_ham = bits < thresholds["ham"]
    strays = np.zeros(len(bits), bool)
    for number in np.unique(numbers):
        members = numbers == number
        ham, usual = is_ham[members].sum(), np.median(bits[members])
        # A few wanted messages among junk resemble each other, but are no campaign.
        if 2 * ham < members.sum() or (ham <= _FEW_TO_READ and is_ham.mean() < _MOST_HAM_IN_JUNK):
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
    with_subject = [place for place, each in enumerate(messages) if each.subject]
    sample = messages[max(with_subject or range(len(own)), key=lambda place: typical[place])]
    dates = [each.arrived for each in messages if each.arrived]
    bits = median(each.bits or 0.0 for each in messages) if thresholds else None
    return Campaign(
        messages=sorted(each.path for each in messages),
        words=_telling_words(own, presence),
        subject=sample.subject,
        sample=sample.path,
        first=min(dates, default=None),
        last=max(dates, default=None),
        bits=bits,
        verdict=verdict_of(bits, thresholds) if thresholds and bits is not None else None,
    )


def _telling_words(own: Presence, everyone: Presence) -> list[str]:
    """The words that say most about being in the campaign, readable ones first."""
    held = np.flatnonzero(own.occurrences * len(everyone) >= everyone.occurrences * len(own))
    inside = own.occurrences[held]
    holding = np.array([inside, everyone.occurrences[held] - inside], float)
    sizes = np.array([len(own), len(everyone) - len(own)], float)
    words = [own.words[number] for number in held]
    readable = np.array(list(map(_is_readable, words)))
    worth = class_information(holding, sizes) * np.where(readable, 1, _UNREADABLE_WORTH)
    telling: dict[str, str] = {}
    for place in np.lexsort((~readable, -inside, -worth.round(_TIE_DECIMALS))):
        bare = words[place].rpartition(":")[2]
        # `url:example.com` adds nothing to `url:www.example.com`, nor a pair to its words.
        if "+" not in bare and not any(f".{bare}." in f".{other}." for other in telling):
            telling[bare] = words[place]
        if len(telling) == _TELLING_WORDS:
            break
    return list(telling.values())


def _is_readable(word: str) -> bool:
    bare = word.rpartition(":")[2]
    is_slight = bare.isascii() and (len(bare) <= _SLIGHT_LETTERS or bare.isdigit())
    return not is_slight and (bare == word or word.startswith(_READABLE))
