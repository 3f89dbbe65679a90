"""Whether a scorer embeds naive Bayes: is some rising function of its score a sum over words?

The scorer is only ever called. A yes rests on such a function, and a no on an order that reverses.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from spamscore.config.settings import Config
from spamscore.evaluation.labelled import LabelledMail
from spamscore.evaluation.trials import Trial, model_of
from spamscore.model.tally import Tally
from spamscore.stats.presence import Bools, Floats, evenly_spread

Scorer = Callable[[Sequence[str]], float]  # from a message's words to its bits

# The rising functions that are tried. Each takes log-odds in bits.
SCORE, HAM_SURPRISE = "score", "-log2 P(ham)"
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    SCORE: lambda bits: bits,
    HAM_SURPRISE: lambda bits: float(np.logaddexp2(0, bits)),
}
_ROUNDING = 1e-6  # far above the error of adding floats, and far below what a score shows
# The work is the product of these.
_MESSAGES_OF_A_CLASS = 25
_WORDS_OF_A_KIND = 20


@dataclass(frozen=True)
class Change:
    """The least and the most that one word added to a score."""

    word: str
    least: float
    most: float
    bits: float  # their difference


@dataclass(frozen=True)
class Reversal:
    """Two sets of words that change places with their company. No rising function undoes that."""

    words: list[str]
    others: list[str]  # empty if `words` speak for spam in one message and for ham in another
    ahead: float  # bits by which `words` are worth more than `others` in one message
    behind: float  # and less in another


@dataclass(frozen=True)
class Embedding:
    embeds: bool | None  # None if neither a sum nor a reversal was found
    sum_of: str | None  # the function of the score that is a sum
    reversal: Reversal | None
    largest_change: Change | None  # None if no word had any effect
    words: int  # how many were tried
    messages: int


class _Effects(NamedTuple):
    """By message and set of words: the score with the set, less the score without it."""

    bits: Floats
    has_all: Bools  # the message as it came holds the whole set
    has_none: Bools


def embedding_of_method(mail: LabelledMail, config: Config, method: str) -> Embedding:
    """Of the tally under a model of all the mail, on a sample of that mail."""
    everything = Trial(learned=range(len(mail.lessons)), scored=range(0))
    model = model_of(mail, config, method, everything)
    classes = (np.flatnonzero(side) for side in (mail.is_spam, ~mail.is_spam))
    rows = chain.from_iterable(evenly_spread(each, _MESSAGES_OF_A_CLASS) for each in classes)
    return embedding_of(lambda words: Tally(model, words).bits, list(map(mail.words, rows)))


def embedding_of(score: Scorer, messages: Sequence[Sequence[str]]) -> Embedding:
    counts = Counter(chain.from_iterable(messages))
    alone = {word: score([word]) for word in sorted(counts)}
    words = _words_to_try(alone, counts, empty=score([]))
    pairs = [[first, second] for first, second in zip(words, reversed(words), strict=True)]
    sets = [*([word] for word in words), *pairs[: len(pairs) // 2], []]
    effects = _effects_of(score, messages, sets)
    reversal = _clearest_reversal(effects, sets)
    sum_of = None if reversal else _function_that_is_a_sum(score, messages, alone)
    return Embedding(
        embeds=False if reversal else True if sum_of else None,
        sum_of=sum_of,
        reversal=reversal,
        largest_change=_largest_change(effects.bits[:, : len(words)], words),
        words=len(words),
        messages=len(messages),
    )


def _words_to_try(alone: Mapping[str, float], counts: Counter[str], *, empty: float) -> list[str]:
    """Of those that move a score alone: the commonest, and the highest and lowest scoring."""
    telling = [word for word, bits in alone.items() if abs(bits - empty) > _ROUNDING]
    commonest = sorted(telling, key=lambda word: -counts[word])[:_WORDS_OF_A_KIND]
    rising = sorted(telling, key=alone.__getitem__)
    return list(dict.fromkeys(commonest + rising[:_WORDS_OF_A_KIND] + rising[-_WORDS_OF_A_KIND:]))


def _effects_of(
    score: Scorer, messages: Sequence[Sequence[str]], sets: Sequence[list[str]]
) -> _Effects:
    bits, held = [], []
    for message in messages:
        companies = [[word for word in message if word not in tried] for tried in sets]
        bits.append(
            [score(rest + tried) - score(rest) for rest, tried in zip(companies, sets, strict=True)]
        )
        held.append([len(message) - len(rest) for rest in companies])
    return _Effects(
        bits=np.array(bits),
        has_all=np.equal(held, list(map(len, sets))),
        has_none=np.equal(held, 0),
    )


def _function_that_is_a_sum(
    score: Scorer, messages: Sequence[Sequence[str]], alone: Mapping[str, float]
) -> str | None:
    """The one under which each whole message is worth just what all its words are alone."""
    for name, rising in _FUNCTIONS.items():
        empty = rising(score([]))
        terms = {word: rising(bits) - empty for word, bits in alone.items()}
        gaps = (
            rising(score(each)) - empty - sum(map(terms.__getitem__, each)) for each in messages
        )
        # The tolerance is relative, or a function that flattens every score would pass.
        if max(map(abs, gaps)) < _ROUNDING * max(map(abs, terms.values()), default=0):
            return name
    return None


def _largest_change(effects: Floats, words: Sequence[str]) -> Change | None:
    if not words:
        return None
    at = int(np.ptp(effects, axis=0).argmax())
    least, most = float(effects[:, at].min()), float(effects[:, at].max())
    return Change(word=words[at], least=least, most=most, bits=most - least)


def _clearest_reversal(effects: _Effects, sets: Sequence[list[str]]) -> Reversal | None:
    """If a rising function made a sum, the set with the larger terms would lead in any company."""
    bits, has_all, has_none = effects
    # Only where a message holds both sets or neither are their effects measured from one score.
    is_fair = (
        has_all[:, :, None] & has_all[:, None, :] | has_none[:, :, None] & has_none[:, None, :]
    )
    leads = np.where(is_fair, bits[:, :, None] - bits[:, None, :], -np.inf).max(axis=0)
    both_ways = np.minimum(leads, leads.T)
    first, second = sorted(divmod(int(both_ways.argmax()), len(sets)))
    if both_ways[first, second] <= _ROUNDING:
        return None
    return Reversal(
        words=sets[first],
        others=sets[second],
        ahead=float(leads[first, second]),
        behind=float(leads[second, first]),
    )
