"""A mixture over word presence, in which each message has a hidden campaign.

A campaign is a distribution over which words a message holds, given how many it holds; a rate
for each word would sort messages by their length. Each has a Dirichlet prior around the whole
folder's distribution. Component 0 keeps that background, and takes what fits no campaign.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from spamscore.campaigns.seeds import Dense, first_groups
from spamscore.stats.em import run_em
from spamscore.stats.information import entropy
from spamscore.stats.presence import Floats, Ints, Presence

MOST_CAMPAIGNS = 40
FEWEST_MESSAGES = 3

_MOST_WORDS = 2_000
_MOST_FITTED = 5_000  # a larger folder is fitted on a sample
_FIRST_GROUPS = 120
_PRIOR_MESSAGES = 24
_LOOSE = 0.1  # a member with under this share of its campaign's usual fit does not belong
_LARGE = 0.25  # of the folder
_ALIKE = 0.6  # the share of a near copy's words that most of the others have
_STEPS = 8
_NEIGHBOURS = 4


class Mixture(NamedTuple):
    campaign: Ints  # of each message; 0 when it fits none
    bounds: list[list[float]]  # of each run of EM


class _Counts(NamedTuple):
    sizes: Floats  # [component]
    holding: Floats  # [component, word]


def fit_mixture(messages: Presence) -> Mixture:
    """The campaigns, with a second look where one large group has skewed the background."""
    campaign, bounds = _fit_once(messages, MOST_CAMPAIGNS)
    sizes = np.bincount(campaign, minlength=2)[1:]
    is_inside = campaign == sizes.argmax() + 1
    if sizes.max() <= max(FEWEST_MESSAGES, _LARGE * len(messages)):
        return Mixture(campaign, bounds)
    inside, outside = np.flatnonzero(is_inside), np.flatnonzero(~is_inside)
    if len(_flood(messages, inside)):
        # Beside a flood of copies, all other messages seem alike: in not being copies.
        again = _fit_once(messages.take(outside), MOST_CAMPAIGNS - 1)
        campaign[inside], campaign[outside] = MOST_CAMPAIGNS + 1, again.campaign
    else:
        # What sets a large group apart from the rest drowns the differences within it.
        again = _fit_once(messages.take(inside), MOST_CAMPAIGNS - int(np.count_nonzero(sizes)))
        if (moved := again.campaign > 0).mean() > 0.5:  # or it is one campaign after all
            campaign[inside[moved]] = campaign.max() + again.campaign[moved]
    return Mixture(campaign, bounds + again.bounds)


def _fit_once(messages: Presence, most: int) -> Mixture:
    """Starts with too many campaigns, and merges them for as long as the evidence rises."""
    shared, count = _with_shared_words(messages), len(messages)
    if not shared.words:
        return Mixture(np.zeros(count, np.intp), [])
    sample = np.linspace(0, count - 1, min(count, _MOST_FITTED)).astype(np.intp)
    folder = _Folder(_dense(shared.take(sample)), shared.occurrences / count)
    groups = first_groups(folder.present, min(_FIRST_GROUPS, len(sample) // 2))
    counts, first_bounds = folder.settle(folder.count(np.eye(groups.max() + 2)[groups + 1]))
    counts, last_bounds = folder.settle(folder.merged(counts, most))
    chunks = np.array_split(np.arange(count), -(-count // _MOST_FITTED))
    scores = [folder.log_joint(_dense(shared.take(chunk)), counts) for chunk in chunks]
    campaign = np.concatenate(scores).argmax(1)
    for number in range(1, len(counts.sizes)):
        if len(members := np.flatnonzero(campaign == number)):
            gain = folder.held_out_gain(shared.take(members))
            fit = gain / np.maximum(messages.lengths[members], 1)
            campaign[members[fit <= max(1e-9, _LOOSE * np.median(fit))]] = 0
    campaign[np.bincount(campaign)[campaign] < FEWEST_MESSAGES] = 0
    if len(counts.sizes) <= most:  # a campaign that fills the folder is the background
        campaign[_flood(messages, np.flatnonzero(campaign == 0))] = len(counts.sizes)
    return Mixture(campaign, [first_bounds, last_bounds])


def _flood(messages: Presence, group: Ints) -> Ints:
    """The near copies in a group, if they fill a third of the folder."""
    held = messages.take(group)
    usual = held.sums((2 * held.occurrences > len(held)).astype(float))
    alike: Ints = group[usual > _ALIKE * held.lengths]
    is_flood = len(alike) >= max(FEWEST_MESSAGES, len(messages) / 3, 0.75 * len(group))
    return alike if is_flood else alike[:0]


def _with_shared_words(messages: Presence) -> Presence:
    """Only words that could mark a campaign, and of those the most common."""
    kept = messages.occurrences >= FEWEST_MESSAGES
    kept[np.argsort(-messages.occurrences, kind="stable")[_MOST_WORDS:]] = False
    return messages.only(kept)


def _dense(messages: Presence) -> Dense:
    present = np.zeros((len(messages), len(messages.words)), np.float32)
    present[np.repeat(np.arange(len(messages)), messages.lengths), messages.ids] = 1
    return present


class _Folder:
    def __init__(self, present: Dense, usual_message: Floats) -> None:
        self.present = present
        self.background = usual_message / usual_message.sum()
        self.prior = min(_PRIOR_MESSAGES, len(present) / 5) * usual_message

    def count(self, beliefs: Floats) -> _Counts:
        # Beliefs too small to matter would be denormal in single precision, which is very slow.
        kept = np.where(beliefs > 1e-9, beliefs, 0)
        return _Counts(kept.sum(0), (kept.T.astype(np.float32) @ self.present).astype(float))

    def log_ratios(self, counts: _Counts) -> Floats:
        """log P(word|component) / P(word|background)."""
        held = counts.holding + self.prior
        ratios: Floats = np.log(held / held.sum(1, keepdims=True) / self.background)
        ratios[0] = 0
        return ratios

    def log_joint(self, present: Dense, counts: _Counts) -> Floats:
        """log P(message, component) / P(message|background)."""
        scores: Floats = present @ self.log_ratios(counts).T.astype(np.float32) + _log_shares(
            counts
        )
        return scores

    def settle(self, start: _Counts) -> tuple[_Counts, list[float]]:
        def expect(counts: _Counts) -> tuple[Floats, float]:
            scores = self.log_joint(self.present, counts)
            totals = np.logaddexp.reduce(scores, axis=1, keepdims=True)
            prior = (self.log_ratios(counts) @ self.prior + _log_shares(counts)).sum()
            return np.exp(scores - totals), float(totals.sum() + prior)

        _, beliefs, bounds = run_em(start, expect, self.count, most_steps=_STEPS, tolerance=1e-4)
        return self.count(beliefs), bounds

    def evidence(self, holding: Floats) -> float:
        """log P(a campaign's words), its distribution integrated out, over the background's."""
        own = _log_beta(self.prior + holding) - _log_beta(self.prior)
        return own - float(holding @ np.log(self.background))

    def held_out_gain(self, members: Presence) -> Floats:
        """For each member, log P(it | the other members) / P(it | the background)."""
        others = np.maximum(members.occurrences - 1, 0) + self.prior
        totals = len(members.ids) - members.lengths + self.prior.sum()
        gain: Floats = members.sums(np.log(others / self.background))
        gain -= members.lengths * np.log(totals)
        return gain

    def merged(self, counts: _Counts, most: int) -> _Counts:
        """Joins two campaigns, or gives one to the background, whichever gains the most."""
        sizes, holding = counts.sizes.copy(), counts.holding.copy()
        live = [k for k in range(1, len(sizes)) if sizes[k] > 0.5]
        worth = {k: self.evidence(holding[k]) for k in live}
        gains = {(0, k): -worth[k] for k in live}

        def weigh_neighbours(k: int) -> None:
            lean = holding[live] - holding[live].sum(1, keepdims=True) * self.background
            likeness = lean @ lean[live.index(k)] / (np.linalg.norm(lean, axis=1) + 1e-9)
            for place in np.argsort(-likeness, kind="stable")[: _NEIGHBOURS + 1]:
                if (j := live[place]) != k:
                    both = self.evidence(holding[j] + holding[k])
                    # One campaign also saves saying which of the two each message is in.
                    both += sizes[[j, k]].sum() * float(entropy(sizes[[j, k]])) * np.log(2)
                    gains[min(j, k), max(j, k)] = both - worth[j] - worth[k]

        for k in live:
            weigh_neighbours(k)
        while live:
            kept, gone = max(gains, key=gains.__getitem__)
            if gains[kept, gone] < 0 and len(live) <= most:
                break
            live.remove(gone)
            sizes[kept] += sizes[gone]
            holding[kept] += holding[gone]
            for pair in [pair for pair in gains if gone in pair or (kept and kept in pair)]:
                del gains[pair]
            if kept:
                worth[kept] = self.evidence(holding[kept])
                gains[0, kept] = -worth[kept]
                weigh_neighbours(kept)
        return _Counts(sizes[[0, *live]], holding[[0, *live]])


def _log_shares(counts: _Counts) -> Floats:
    shares: Floats = np.log((counts.sizes + 1) / (counts.sizes + 1).sum())
    return shares


def _log_beta(counts: Floats) -> float:
    return float(_log_gamma(counts).sum() - _log_gamma(counts.sum(keepdims=True))[0])


def _log_gamma(x: Floats) -> Floats:
    """numpy lacks it. This is Stirling's series at x + 3, which is good to 1e-5."""
    z = x + 3
    series = (z - 0.5) * np.log(z) - z + np.log(2 * np.pi) / 2 + (1 - 1 / (30 * z * z)) / (12 * z)
    result: Floats = series - np.log(x * (x + 1) * (x + 2))
    return result
