"""The default method: each word's ratio times a learned trust. docs/model.md explains it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from itertools import compress

import numpy as np

from spamscore.fit.calibration import calibrate, held_out_margins
from spamscore.fit.fitted import Fitted, Smoothing
from spamscore.fit.trust import fit_trust
from spamscore.model.format import BUDGETS, Scaling
from spamscore.model.tally import scale_of
from spamscore.stats.presence import Bools, Floats, Ints, Presence

SCALING = Scaling(floor=10.0, shared=0.3, power=0.62)

_SMOOTHING = 0.25
_UNEVEN_POWER = 1.5
_RATIO_POWER = 0.6
_RARITY_POWER = 0.7
_ECHO_POWER = 0.25
_TYPICAL_SIZE = 200
# Keeps margins the same for a typical message, whatever the scaling's power.
_GAIN = _TYPICAL_SIZE ** (SCALING["power"] - 0.5)
# A word seen once is worth keeping only while its campaign or thread may still be running.
_LESSONS_WITH_RARE_WORDS = 5_000
_CONTENT = frozenset(
    {
        *("", "subject", "capitals", "url", "url-shown", "path", "received", "message-id"),
        *("from", "to", "cc", "reply-to", "sender", "return-path"),
        *("mime", "damage", "hidden", "attachment", "missing"),
    }
)


@dataclass(frozen=True)
class Origins:
    """What each word's origin says about it."""

    emphasis: Floats
    is_body: Bools
    never_ham: Bools

    @classmethod
    def of(cls, words: list[str]) -> Origins:
        names = [word[: word.find(":") + 1] for word in words]
        distinct = {name: number for number, name in enumerate(set(names))}
        numbers = np.fromiter(map(distinct.__getitem__, names), np.intp, len(names))
        return cls(
            np.array([_emphasis(name[:-1]) for name in distinct])[numbers],
            numbers == distinct.get("", -1),
            numbers == distinct.get("hidden:", -1),
        )


@cache
def _emphasis(origin: str) -> float:
    """A sender's software is harder to vary than its words; extra headers echo one another."""
    return (
        1.4 if origin == "mark" or origin.endswith("-shape") else 1 if origin in _CONTENT else 0.7
    )


@dataclass(frozen=True)
class Margins:
    """A fit before calibration: a margin is `bias` plus the scaled sum of input x trust."""

    words: list[str]
    spam: Floats
    ham: Floats
    smoothing: Smoothing
    inputs: Floats
    budgets: Ints
    trust: Floats
    bias: float
    typical_scale: float

    def of(self, messages: Presence) -> Floats:
        terms = _scaled(messages, self.inputs, self.budgets) * self.trust[messages.ids]
        return messages.add_up(terms, np.float64) + self.bias

    def in_bits(self, slope: float, shift: float) -> Fitted:
        seen = self.spam + self.ham > 0
        inputs = self.inputs[seen]
        return Fitted(
            list(compress(self.words, seen.tolist())),
            self.spam[seen],
            self.ham[seen],
            self.smoothing,
            prior_bits=round(slope * self.bias + shift, 5),
            weights=np.round(slope * _GAIN * inputs * self.trust[seen], 4) + 0.0,
            sizes=np.round(inputs**2, 3),
            budgets=self.budgets[seen],
            extras={"scaling": SCALING, "typical_scale": round(self.typical_scale, 5)},
        )


def fit(lessons: Presence, is_spam: Bools) -> Fitted:
    kept = lessons.occurrences > 1
    kept[lessons.ids[lessons.starts[max(0, len(lessons) - _LESSONS_WITH_RARE_WORDS)] :]] = True
    lessons = lessons.only(kept)
    origins = Origins.of(lessons.words)

    def held_out(fitted_on: Ints, scored: Ints) -> Floats:
        margins = fit_margins(lessons.take(fitted_on), is_spam[fitted_on], origins)
        return margins.of(lessons.take(scored))

    slope, shift = calibrate(*held_out_margins(is_spam, held_out), float(is_spam.mean()))
    return fit_margins(lessons, is_spam, origins).in_bits(slope, shift)


def fit_margins(lessons: Presence, is_spam: Bools, origins: Origins) -> Margins:
    spam, ham = lessons.counts(is_spam)
    # Absence from a few lessons proves little, so the rarer class sets how much is smoothed.
    evenness = 4 * float(is_spam.mean() * (1 - is_spam.mean()))
    smoothing = Smoothing.proportional(is_spam, _SMOOTHING / evenness**_UNEVEN_POWER)
    ratios = math.log(2) * smoothing.ratios(spam, ham)
    seen = spam + ham
    rarity = 0.1 + np.log((len(lessons) + 1) / np.maximum(seen, 1)) / 5
    inputs = np.sign(ratios) * np.abs(ratios) ** _RATIO_POWER * rarity**_RARITY_POWER
    inputs *= origins.emphasis * _echoes(lessons) ** -_ECHO_POWER
    inputs[(seen == 0) | (origins.never_ham & (ratios < 0))] = 0
    budgets = 2 * origins.is_body + (inputs > 0)
    trust, bias = fit_trust(lessons, _scaled(lessons, inputs, budgets), is_spam)
    sample = lessons.take(np.arange(len(lessons))[:: len(lessons) // 500 + 1])
    size = float(np.median(sample.sums(inputs**2)))
    typical = scale_of(SCALING, size / BUDGETS, size)
    return Margins(lessons.words, spam, ham, smoothing, inputs, budgets, trust, bias, typical)


def _echoes(lessons: Presence) -> Floats:
    """For each repeated word, how many words are in exactly the same lessons."""
    # Whole numbers this small add up exactly, in any order.
    marks = np.random.Generator(np.random.PCG64(0)).integers(2**34, size=len(lessons))
    repeated = lessons.occurrences > 1
    signatures = lessons.totals(marks.astype(np.float64))[repeated]
    _, group, group_sizes = np.unique(signatures, return_inverse=True, return_counts=True)
    echoes = np.ones(len(lessons.words))
    echoes[repeated] = group_sizes[group]
    return echoes


def _scaled(messages: Presence, inputs: Floats, budgets: Ints) -> Floats:
    """Each entry's input times the scale that the tally gives its budget in its message."""
    cells = np.repeat(BUDGETS * np.arange(len(messages)), messages.lengths)
    cells += budgets.astype(np.int8)[messages.ids]
    values = inputs[messages.ids]
    sizes = np.bincount(cells, values**2, BUDGETS * len(messages)).reshape(-1, BUDGETS)
    scales = _GAIN * scale_of(SCALING, sizes, sizes.sum(axis=1, keepdims=True))
    values *= scales.ravel()[cells]
    return values
