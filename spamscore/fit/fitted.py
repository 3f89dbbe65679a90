"""What every method returns, and how it becomes a model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from spamscore.model.format import FORMAT, USUAL_SPAM_THRESHOLD, Model
from spamscore.model.schema import Extras, Header
from spamscore.stats.presence import Bools, Bytes, Floats, Presence
from spamscore.words import TOKENIZER


@dataclass(frozen=True, kw_only=True)
class Smoothing:
    """P(w|class) = (count + added) / total."""

    spam_added: float
    spam_total: float
    ham_added: float
    ham_total: float

    @classmethod
    def proportional(cls, is_spam: Bools, strength: float) -> Smoothing:
        return cls.for_sizes(int(is_spam.sum()), int((~is_spam).sum()), strength)

    @classmethod
    def for_sizes(cls, spam: float, ham: float, strength: float) -> Smoothing:
        """Pseudo-counts in proportion to the classes, so that a lopsided mailbox tilts no word."""
        to_spam, to_ham = strength * spam / (spam + ham), strength * ham / (spam + ham)
        return cls(
            spam_added=to_spam,
            spam_total=spam + 2 * to_spam,
            ham_added=to_ham,
            ham_total=ham + 2 * to_ham,
        )

    def likelihoods(self, spam: Floats, ham: Floats) -> tuple[Floats, Floats]:
        return (spam + self.spam_added) / self.spam_total, (ham + self.ham_added) / self.ham_total

    def ratios(self, spam: Floats, ham: Floats) -> Floats:
        p_spam, p_ham = self.likelihoods(spam, ham)
        return np.log2(p_spam / p_ham)


@dataclass(frozen=True, kw_only=True)
class Fitted:
    """The arrays have an entry for each of `words`."""

    words: list[str]
    spam: Floats
    ham: Floats
    smoothing: Smoothing
    prior_bits: float
    weights: Floats
    spam_threshold: float = USUAL_SPAM_THRESHOLD
    sizes: Floats | None = None
    budgets: Bytes | None = None
    chances_wrong: Floats | None = None  # by lesson, from a method that doubts labels
    extras: Extras = field(default_factory=Extras)

    def model(self, method: str, is_spam: Bools) -> Model:
        smoothing = self.smoothing
        header: Header = {
            "format": FORMAT,
            "tokenizer": TOKENIZER,
            "method": method,
            "spam": int(is_spam.sum()),
            "ham": int((~is_spam).sum()),
            "word_count": len(self.words),
            "prior_bits": self.prior_bits,
            "thresholds": {"spam": self.spam_threshold, "ham": 0.0},
            "smoothing": {
                "spam": [smoothing.spam_added, smoothing.spam_total],
                "ham": [smoothing.ham_added, smoothing.ham_total],
            },
            **self.extras,
        }
        order = sorted(range(len(self.words)), key=self.words.__getitem__)
        zeros = np.zeros(len(order), np.intp)
        columns = (
            self.spam.astype(np.intp),
            self.ham.astype(np.intp),
            self.weights,
            zeros if self.sizes is None else self.sizes,
            zeros if self.budgets is None else self.budgets,
        )
        places = np.array(order, np.intp)
        rows = zip(*(column[places].tolist() for column in columns), strict=True)
        return Model(header, dict(zip(map(self.words.__getitem__, order), rows, strict=True)))


# Takes lessons of both classes, oldest first. Its words may include some that no lesson holds.
Method = Callable[[Presence, Bools], Fitted]
