"""The default method before calibration: a margin near +1 for spam and -1 for ham."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from spamscore.fit.examples import Examples
from spamscore.fit.fitted import Fitted
from spamscore.fit.inputs import Origins, WordCounts
from spamscore.fit.trust import TrustFit, fit_trust
from spamscore.model.format import BUDGETS
from spamscore.model.scaling import Sums, padding_limit, scale_of
from spamscore.model.schema import Padding, Scaling
from spamscore.stats.curve import Curve
from spamscore.stats.presence import Bools, Bytes, Floats, Presence, evenly_spread
from spamscore.words.origins import OF_ADDED_TEXT

# A power over a half keeps a long message from being surer than a short one. The floor keeps a
# few words from being blown up, and the less is shared, the less padding dilutes other budgets.
SCALING = Scaling(floor=10.0, shared=0.3, power=0.62)
# The padding limit sets in over these ranges. Lower ones junk long ham from unfamiliar senders.
_HEADER_WEIGHT_BY_MEDIAN_SPAM = (0.4, 0.65)
_LEAST_HEADER_WEIGHT = (1.5, 3.5)  # for a model whose headers say little
_TEXT_SIZE = (150.0, 300.0)  # typical ham is below the first, and 8 KB of prose above the second
_TYPICAL_SIZE = 200
# Keeps margins the same for a typical message, whatever the scaling's power.
_GAIN = _TYPICAL_SIZE ** (SCALING["power"] - 0.5)
_LESSONS_FOR_TYPICAL_SCALE = 500  # plenty for a median
_GROUPS = 2 * BUDGETS  # each budget's words from the text, then each one's from the headers


class _MessageSums(NamedTuple):
    whole: Sums
    headers: Sums

    @classmethod
    def of(cls, sums: Floats) -> _MessageSums:
        """From what `_sums_of` gives."""
        weights, sizes = sums.T
        text, header = slice(BUDGETS), slice(BUDGETS, _GROUPS)
        return cls(
            whole=Sums(
                weights=list(weights[text] + weights[header]),
                sizes=list(sizes[text] + sizes[header]),
            ),
            headers=Sums(weights=list(weights[header]), sizes=list(sizes[header])),
        )


@dataclass(frozen=True)
class Margins:
    """A message's margin is a bias plus the scaled sum of input x trust over its words.

    The padding limit is added to that, though trust is fitted without it.
    """

    examples: Examples
    counts: WordCounts
    inputs: Floats  # by word
    budgets: Bytes  # by word
    scaled_inputs: Floats  # for each word of each example
    fit: TrustFit

    @property
    def trust(self) -> Floats:
        return np.maximum(self.fit.unclipped, 0)

    def of(self, messages: Presence) -> Floats:
        ids = messages.ids
        groups = _groups_of(self.budgets, self.counts.origins.is_header)
        sums = _sums_of(
            messages, inputs=self.inputs[ids], trust=self.trust[ids], groups=groups[ids]
        )
        return self._margins(_MessageSums.of(sums))

    def left_out(self) -> Floats:
        """Nearly the margin that each example would get from a fit without it."""
        return self._margins(self._left_out_sums)

    def _margins(self, sums: _MessageSums) -> Floats:
        limit = padding_limit(SCALING, self._padding(), whole=sums.whole, headers=sums.headers)
        margins: Floats = self.fit.bias + sums.whole.bits(SCALING) + limit
        return margins

    def _padding(self, slope: float = 1.0) -> Padding:
        """For weights that have been multiplied by `slope`."""
        spam, _ = self.examples.rows_by_class()
        median = np.median(np.sum(self._left_out_sums.headers.weights, axis=0)[spam])
        weights = np.maximum(
            _LEAST_HEADER_WEIGHT, np.multiply(_HEADER_WEIGHT_BY_MEDIAN_SPAM, median)
        )
        return Padding(
            header_weight=np.round(slope * weights, 3).tolist(),
            text_size=list(_TEXT_SIZE),
            text_origins=list(OF_ADDED_TEXT),
        )

    @cached_property
    def _left_out_sums(self) -> _MessageSums:
        """Each one's part is taken out of its words' counts and trust: far cheaper than folds."""
        examples, counts = self.examples, self.counts
        # Each message looks its words up in one of three tables, which are laid end to end.
        tables = np.array([counts.inputs(less_ham=1), counts.inputs(less_spam=1), self.inputs])
        less_ham, less_spam, unchanged = range(len(tables))
        table = np.where(examples.is_spam, less_spam, less_ham)
        table[np.rint(examples.weights) == 0] = unchanged
        groups = _groups_of(counts.origins.budgets(tables), counts.origins.is_header)
        sums = []
        for piece, rows, entries in examples.messages.pieces():
            trust = self.fit.unclipped[piece.ids]
            trust -= np.repeat(self.fit.pulls[rows], piece.lengths) * self.scaled_inputs[entries]
            np.maximum(trust, 0, out=trust)
            places = piece.ids + np.repeat(table[rows] * len(piece.words), piece.lengths)
            sums.append(
                _sums_of(piece, inputs=tables.take(places), trust=trust, groups=groups.take(places))
            )
        return _MessageSums.of(np.concatenate(sums))

    @property
    def typical_scale(self) -> float:
        counted = np.flatnonzero(self.examples.weights)
        sample = self.examples.messages.take(evenly_spread(counted, _LESSONS_FOR_TYPICAL_SCALE))
        size = float(np.median(sample.sums(self.inputs**2)))
        return float(scale_of(SCALING, own_size=size / BUDGETS, whole_size=size))

    def in_bits(self, curve: Curve) -> Fitted:
        counts = self.counts
        is_seen = counts.spam + counts.ham > 0
        inputs = self.inputs[is_seen]
        return Fitted(
            words=list(compress(self.examples.messages.words, is_seen.tolist())),
            spam=counts.spam[is_seen],
            ham=counts.ham[is_seen],
            smoothing=counts.smoothing,
            prior_bits=round(curve.slope * self.fit.bias + curve.shift, 5),
            weights=np.round(curve.slope * _GAIN * inputs * self.trust[is_seen], 4) + 0.0,
            sizes=np.round(inputs**2, 3),
            budgets=self.budgets[is_seen],
            extras={
                "scaling": SCALING,
                "padding": self._padding(curve.slope),
                "typical_scale": round(self.typical_scale, 5),
            },
        )


def fit_margins(examples: Examples, origins: Origins) -> Margins:
    counts = WordCounts.of(examples, origins)
    inputs = counts.inputs()
    budgets = origins.budgets(inputs)
    scaled_inputs = np.empty(len(examples.messages.ids))
    for piece, _, entries in examples.messages.pieces():
        scaled_inputs[entries] = _scaled(piece, inputs, budgets)
    return Margins(
        examples=examples,
        counts=counts,
        inputs=inputs,
        budgets=budgets,
        scaled_inputs=scaled_inputs,
        fit=fit_trust(examples, scaled_inputs),
    )


def _groups_of(budgets: Bytes, is_header: Bools) -> Bytes:
    return (budgets + BUDGETS * is_header).astype(np.int8)


def _sums_of(messages: Presence, *, inputs: Floats, trust: Floats, groups: Bytes) -> Floats:
    """By message and group, the weight and the size. Takes a value for each word of each one."""
    cells = np.repeat(_GROUPS * np.arange(len(messages)), messages.lengths)
    cells += groups

    def by_group(values: Floats) -> Floats:
        sums = np.bincount(cells, values, _GROUPS * len(messages)).astype(np.float64)
        return sums.reshape(-1, _GROUPS)

    return np.stack([_GAIN * by_group(inputs * trust), by_group(inputs**2)], axis=-1)


def _scaled(messages: Presence, inputs: Floats, budgets: Bytes) -> Floats:
    """Each entry's input times the scale that the tally gives its budget in its message."""
    cells = np.repeat(BUDGETS * np.arange(len(messages)), messages.lengths)
    cells += budgets[messages.ids]
    values = inputs[messages.ids]
    sizes = np.bincount(cells, values**2, BUDGETS * len(messages)).reshape(-1, BUDGETS)
    scales = _GAIN * scale_of(SCALING, own_size=sizes, whole_size=sizes.sum(axis=1, keepdims=True))
    values *= scales.ravel()[cells]
    return values
