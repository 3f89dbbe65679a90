"""The default method before calibration: a margin near +1 for spam and -1 for ham."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from spamscore.fit.examples import Examples
from spamscore.fit.fitted import Fitted
from spamscore.fit.inputs import Origins, WordCounts
from spamscore.fit.trust import TrustFit, fit_trust
from spamscore.model.format import BUDGETS, Padding, Scaling
from spamscore.model.scaling import Sums, padding_limit, scale_of
from spamscore.stats.curve import Curve
from spamscore.stats.presence import Bools, Floats, Ints, Presence, evenly_spread
from spamscore.words.origins import OF_ADDED_TEXT

# A power over a half keeps a long message from being surer than a short one. The floor keeps a
# few words from being blown up, and the less is shared, the less padding dilutes other budgets.
SCALING = Scaling(floor=10.0, shared=0.3, power=0.62)
# Nine spams in ten have more header weight than the first value, and one ham in a hundred. Typical
# ham has less text than the first size, and 8 KB of prose has more than the second.
_PADDING = Padding(
    header_weight=[1.5, 3.0],
    text_size=[150.0, 300.0],
    pitch_share=0.2,
    text_origins=list(OF_ADDED_TEXT),
)
_TYPICAL_SIZE = 200
# Keeps margins the same for a typical message, whatever the scaling's power.
_GAIN = _TYPICAL_SIZE ** (SCALING["power"] - 0.5)
_LESSONS_FOR_TYPICAL_SCALE = 500  # plenty for a median
_GROUPS = 2 * BUDGETS  # each budget's words from the text, then each one's from the headers


@dataclass(frozen=True)
class Margins:
    """A message's margin is a bias plus the scaled sum of input x trust over its words.

    The padding limit is added to that, though trust is fitted without it.
    """

    examples: Examples
    counts: WordCounts
    inputs: Floats  # by word
    budgets: Ints  # by word
    scaled_inputs: Floats  # for each word of each example
    fit: TrustFit

    @property
    def trust(self) -> Floats:
        return np.maximum(self.fit.unclipped, 0)

    def of(self, messages: Presence) -> Floats:
        ids = messages.ids
        return self._margins(
            messages, inputs=self.inputs[ids], trust=self.trust[ids], groups=self._groups[ids]
        )

    @cached_property
    def left_out(self) -> Floats:
        """Nearly the margin that each example would get from a fit without it.

        Its own part is taken out of its words' counts and trust, which costs far less than folds.
        """
        examples, counts = self.examples, self.counts
        messages = examples.messages
        trust = self.fit.unclipped[messages.ids]
        trust -= np.repeat(self.fit.pulls, messages.lengths) * self.scaled_inputs
        # Each message looks its words up in one of three tables, which are laid end to end.
        tables = np.array([counts.inputs(less_ham=1), counts.inputs(less_spam=1), self.inputs])
        less_ham, less_spam, unchanged = range(len(tables))
        table = np.where(examples.is_spam, less_spam, less_ham)
        table[np.rint(examples.weights) == 0] = unchanged
        places = messages.ids + np.repeat(table * len(messages.words), messages.lengths)
        groups = _groups_of(counts.origins.budgets(tables), counts.origins.is_header)
        return self._margins(
            messages,
            inputs=tables.ravel()[places],
            trust=np.maximum(trust, 0, out=trust),
            groups=groups.ravel()[places],
        )

    @property
    def _groups(self) -> Ints:
        return _groups_of(self.budgets, self.counts.origins.is_header)

    def _margins(
        self, messages: Presence, *, inputs: Floats, trust: Floats, groups: Ints
    ) -> Floats:
        """The arrays have a value for each word of each message."""
        cells = np.repeat(_GROUPS * np.arange(len(messages)), messages.lengths)
        cells += groups

        def by_group(values: Floats) -> Floats:
            sums = np.bincount(cells, values, _GROUPS * len(messages)).astype(np.float64)
            return sums.reshape(-1, _GROUPS).T

        weights, sizes = _GAIN * by_group(inputs * trust), by_group(inputs**2)
        text, header = slice(BUDGETS), slice(BUDGETS, _GROUPS)
        headers = Sums(weights=list(weights[header]), sizes=list(sizes[header]))
        whole = Sums(
            weights=list(weights[text] + weights[header]), sizes=list(sizes[text] + sizes[header])
        )
        limit = padding_limit(SCALING, _PADDING, whole=whole, headers=headers)
        margins: Floats = self.fit.bias + whole.bits(SCALING) + limit
        return margins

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
        header_weight = [round(curve.slope * weight, 3) for weight in _PADDING["header_weight"]]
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
                "padding": _PADDING | {"header_weight": header_weight},
                "typical_scale": round(self.typical_scale, 5),
            },
        )


def fit_margins(examples: Examples, origins: Origins) -> Margins:
    counts = WordCounts.of(examples, origins)
    inputs = counts.inputs()
    budgets = origins.budgets(inputs)
    scaled_inputs = _scaled(examples.messages, inputs, budgets)
    return Margins(
        examples=examples,
        counts=counts,
        inputs=inputs,
        budgets=budgets,
        scaled_inputs=scaled_inputs,
        fit=fit_trust(examples, scaled_inputs),
    )


def _groups_of(budgets: Ints, is_header: Bools) -> Ints:
    return budgets + BUDGETS * is_header


def _scaled(messages: Presence, inputs: Floats, budgets: Ints) -> Floats:
    """Each entry's input times the scale that the tally gives its budget in its message."""
    cells = np.repeat(BUDGETS * np.arange(len(messages)), messages.lengths)
    cells += budgets.astype(np.int8)[messages.ids]
    values = inputs[messages.ids]
    sizes = np.bincount(cells, values**2, BUDGETS * len(messages)).reshape(-1, BUDGETS)
    scales = _GAIN * scale_of(SCALING, own_size=sizes, whole_size=sizes.sum(axis=1, keepdims=True))
    values *= scales.ravel()[cells]
    return values
