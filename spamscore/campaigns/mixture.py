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

MOST_CAMPAIGNS = 40  # as many as a person will look through
FEWEST_MESSAGES = 3  # two may be alike by chance

# These trade detail for time and memory: the fit holds a dense table of messages by words.
_MOST_WORDS = 2_000
_MOST_FITTED = 5_000  # a larger folder is fitted on a sample
_EM_STEPS = 8
_EM_TOLERANCE = 1e-4
_NEIGHBOURS = 4  # the most alike campaigns, with which a merger is tried

# These were chosen on the planted families of bench/campaigns.py.
_FIRST_GROUPS = 3 * MOST_CAMPAIGNS  # groups merge but never split, so there must be plenty
_PRIOR_MESSAGES = 24  # more makes fewer and broader campaigns
_MESSAGES_PER_PRIOR_MESSAGE = 5  # at least, or in a small folder no campaign would stand out
_LEAST_SHARE_OF_USUAL_FIT = 0.1  # a member that fits its campaign less does not belong
_LARGE_SHARE = 0.25  # of the folder; a larger campaign skews the background
_NEAR_COPY_SHARE = 0.6  # of a near copy's words, those that most of the others have
_FLOOD_SHARE_OF_GROUP = 0.75  # with fewer near copies, a group is varied and not one flood


class Mixture(NamedTuple):
    campaign: Ints  # of each message; 0 when it fits none
    bounds: list[list[float]]  # of each run of EM


class _Counts(NamedTuple):
    sizes: Floats  # [component]
    holding: Floats  # [component, word]


def fit_mixture(messages: Presence) -> Mixture:
    """The campaigns, with a second look where one large group has skewed the background."""
    campaign, bounds = _fit_once(messages, most=MOST_CAMPAIGNS)
    sizes = np.bincount(campaign, minlength=2)[1:]
    is_inside = campaign == sizes.argmax() + 1
    if sizes.max() <= max(FEWEST_MESSAGES, _LARGE_SHARE * len(messages)):
        return Mixture(campaign=campaign, bounds=bounds)
    inside, outside = np.flatnonzero(is_inside), np.flatnonzero(~is_inside)
    if len(_flood(messages, inside)):
        # Beside a flood of copies, all other messages seem alike: in not being copies.
        again = _fit_once(messages.take(outside), most=MOST_CAMPAIGNS - 1)
        campaign[inside], campaign[outside] = MOST_CAMPAIGNS + 1, again.campaign
    else:
        # What sets a large group apart from the rest drowns the differences within it.
        room = MOST_CAMPAIGNS - int(np.count_nonzero(sizes))
        again = _fit_once(messages.take(inside), most=room)
        if (moved := again.campaign > 0).mean() > 0.5:  # or it is one campaign after all
            campaign[inside[moved]] = campaign.max() + again.campaign[moved]
    return Mixture(campaign=campaign, bounds=bounds + again.bounds)


def _fit_once(messages: Presence, *, most: int) -> Mixture:
    """Starts with too many campaigns, and merges them for as long as the evidence rises."""
    shared, count = _with_shared_words(messages), len(messages)
    if not shared.words:
        return Mixture(campaign=np.zeros(count, np.intp), bounds=[])
    sample = np.linspace(0, count - 1, min(count, _MOST_FITTED)).astype(np.intp)
    folder = _Folder(_dense(shared.take(sample)), usual_message=shared.occurrences / count)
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
            campaign[members[fit <= max(1e-9, _LEAST_SHARE_OF_USUAL_FIT * np.median(fit))]] = 0
    campaign[np.bincount(campaign)[campaign] < FEWEST_MESSAGES] = 0
    if len(counts.sizes) <= most:  # a campaign that fills the folder is the background
        campaign[_flood(messages, np.flatnonzero(campaign == 0))] = len(counts.sizes)
    return Mixture(campaign=campaign, bounds=[first_bounds, last_bounds])


def _flood(messages: Presence, group: Ints) -> Ints:
    """The near copies in a group, if they fill a third of the folder."""
    held = messages.take(group)
    usual = held.sums((2 * held.occurrences > len(held)).astype(float))
    alike: Ints = group[usual > _NEAR_COPY_SHARE * held.lengths]
    is_flood = len(alike) >= max(
        FEWEST_MESSAGES, len(messages) / 3, _FLOOD_SHARE_OF_GROUP * len(group)
    )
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
        """`usual_message` has the share of messages that hold each word."""
        self.present = present
        self.background = usual_message / usual_message.sum()
        self.prior = (
            min(_PRIOR_MESSAGES, len(present) / _MESSAGES_PER_PRIOR_MESSAGE) * usual_message
        )

    def count(self, beliefs: Floats) -> _Counts:
        # Beliefs too small to matter would be denormal in single precision, which is very slow.
        kept = np.where(beliefs > 1e-9, beliefs, 0)
        holding = kept.T.astype(np.float32) @ self.present
        return _Counts(sizes=kept.sum(0), holding=holding.astype(float))

    def log_ratios(self, counts: _Counts) -> Floats:
        """log P(word|component) / P(word|background)."""
        held = counts.holding + self.prior
        ratios: Floats = np.log(held / held.sum(1, keepdims=True) / self.background)
        ratios[0] = 0
        return ratios

    def log_joint(self, present: Dense, counts: _Counts) -> Floats:
        """log P(message, component) / P(message|background)."""
        ratios = self.log_ratios(counts).astype(np.float32)
        scores: Floats = present @ ratios.T + _log_shares(counts)
        return scores

    def settle(self, start: _Counts) -> tuple[_Counts, list[float]]:
        """Run EM. Returns the counts, and the bound after each step."""

        def expect(counts: _Counts) -> tuple[Floats, float]:
            scores = self.log_joint(self.present, counts)
            totals = np.logaddexp.reduce(scores, axis=1, keepdims=True)
            prior = (self.log_ratios(counts) @ self.prior + _log_shares(counts)).sum()
            return np.exp(scores - totals), float(totals.sum() + prior)

        _, beliefs, bounds = run_em(
            start, expect, self.count, most_steps=_EM_STEPS, tolerance=_EM_TOLERANCE
        )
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
        live = [one for one in range(1, len(sizes)) if sizes[one] > 0.5]
        worth = {one: self.evidence(holding[one]) for one in live}
        gains = {(0, one): -worth[one] for one in live}

        def weigh_neighbours(one: int) -> None:
            lean = holding[live] - holding[live].sum(1, keepdims=True) * self.background
            likeness = lean @ lean[live.index(one)] / (np.linalg.norm(lean, axis=1) + 1e-9)
            for place in np.argsort(-likeness, kind="stable")[: _NEIGHBOURS + 1]:
                if (other := live[place]) != one:
                    both = self.evidence(holding[other] + holding[one])
                    # One campaign also saves saying which of the two each message is in.
                    both += (
                        sizes[[other, one]].sum() * float(entropy(sizes[[other, one]])) * np.log(2)
                    )
                    gains[min(other, one), max(other, one)] = both - worth[other] - worth[one]

        for one in live:
            weigh_neighbours(one)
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
        return _Counts(sizes=sizes[[0, *live]], holding=holding[[0, *live]])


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
