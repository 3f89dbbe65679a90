"""The running log-odds: a prior, plus bits for each word, plus any other evidence."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from spamscore.model.format import BUDGETS, Budget, Model, Row, damaged
from spamscore.model.scaling import Sums, padding_limit

FEWEST_LESSONS = 10  # of each class, before any verdict but unsure
_RULING_MARGIN = 1.0  # how far past its threshold a ruling carries the tally, in bits
# Places in a `Row`.
_WEIGHT: Final = 2
_BUDGET: Final = 4
_BODY_BUDGETS = frozenset({Budget.BODY_FOR_HAM.value, Budget.BODY_FOR_SPAM.value})


class Evidence(NamedTuple):
    name: str
    bits: float


class Unearned(NamedTuple):
    """Credit that a message has no right to, which one row takes back."""

    name: str  # of that row
    words: Collection[str]  # those that speak for spam still count
    other_bits: float = 0.0  # from rows that are not words, and so at most 0


class Ruling(NamedTuple):
    """The verdict that a rule of the user's demands."""

    name: str
    verdict: str


class WordEvidence(NamedTuple):
    word: str
    bits: float
    p_spam: float
    p_ham: float
    spam: int  # lessons that hold the word; 0 and 0 when the model lacks it
    ham: int
    ratio: float
    trust: float  # bits = ratio x trust


def probability_of(bits: float) -> float:
    return 1 / (1 + math.exp2(min(-bits, 1000)))


def verdict_of(bits: float, thresholds: Mapping[str, float]) -> str:
    return "spam" if bits >= thresholds["spam"] else "ham" if bits < thresholds["ham"] else "unsure"


def word_evidence(model: Model, word: str, row: Row | None, scale: float) -> WordEvidence:
    if row is None:
        spam, ham, bits, ratio = 0, 0, 0.0, 0.0
    else:
        spam, ham, weight, _, _ = row
        bits, ratio = weight * scale + 0.0, model.ratio(spam, ham)  # adding zero turns -0 into 0
    p_spam, p_ham = model.likelihoods(spam, ham)
    trust = bits / ratio + 0.0 if ratio else 0.0
    return WordEvidence(word, bits, p_spam, p_ham, spam, ham, ratio, trust)


class Tally:
    """The score of one message: `prior_bits` + the bits of `words()` + the bits of `other`."""

    def __init__(
        self,
        model: Model,
        words: Sequence[str],
        *,
        thresholds: Mapping[str, float] | None = None,
        of_sender: Iterable[Evidence] = (),
        unearned: Unearned | None = None,
        of_sensors: Iterable[Evidence] = (),
        ruling: Ruling | None = None,
    ) -> None:
        self._model = model
        self.bare_words = words  # in the order given, without their evidence
        self._rows = list(map(model.lookup(words).get, words))
        self.prior_bits = model.prior_bits
        self.thresholds = thresholds or model.thresholds
        try:
            sums = _sums_of(filter(None, self._rows))
            scaling = model.header.get("scaling")
            self._scales = sums.scales(scaling) if scaling else [1.0] * BUDGETS
            word_bits = sums.bits(scaling) if scaling else sum(sums.weights)
            self.of_padding = self._padding_limit(sums, self._rows)
            self.of_method = self._beyond_the_sum(self.prior_bits + word_bits)
            self.of_sender, self.of_sensors = list(of_sender), list(of_sensors)
            if unearned:
                earned = word_bits + sum(row.bits for row in self.of_padding)
                self.of_sender += self._taken_back(unearned, from_bits=earned)
            self.bits = self.prior_bits + word_bits + sum(row.bits for row in self.other)
        except (TypeError, ValueError, LookupError, ArithmeticError):
            raise damaged() from None
        if not isinstance(self.bits, float) or not math.isfinite(self.bits):
            raise damaged()
        self.reason = ""
        self.ruled_by = ruling.name if ruling else ""
        self.is_overruled = False  # the ruling is not what the other rows come to
        has_too_few_lessons = min(model.spam, model.ham) < FEWEST_LESSONS
        if ruling:
            # Mail without a verdict stays in the inbox, as ham does.
            unruled = "ham" if has_too_few_lessons else verdict_of(self.bits, self.thresholds)
            self.is_overruled = ruling.verdict != unruled
            self.of_sensors.append(Evidence(ruling.name, self._bits_to_reach(ruling.verdict)))
            self.bits += self.of_sensors[-1].bits
        elif has_too_few_lessons:
            self.reason = (
                f"too few lessons: {model.spam} spam and {model.ham} ham"
                f" where {FEWEST_LESSONS} of each are needed"
            )
        self.verdict = "unsure" if self.reason else verdict_of(self.bits, self.thresholds)

    @property
    def probability(self) -> float:
        return probability_of(self.bits)

    @property
    def other(self) -> list[Evidence]:
        """The rows that are not words."""
        return [*self.of_padding, *self.of_method, *self.of_sender, *self.of_sensors]

    def _bits_to_reach(self, verdict: str) -> float:
        if verdict == "spam":
            return max(0.0, self.thresholds["spam"] + _RULING_MARGIN - self.bits)
        return min(0.0, self.thresholds["ham"] - _RULING_MARGIN - self.bits)

    def _taken_back(self, unearned: Unearned, *, from_bits: float) -> list[Evidence]:
        """The row that brings the score to what it would be if those words spoke for nobody."""
        rows = [
            None if row and row[_WEIGHT] < 0 and word in unearned.words else row
            for word, row in zip(self.bare_words, self._rows, strict=True)
        ]
        sums = _sums_of(filter(None, rows))
        without = sums.bits(self._model.header["scaling"])
        without += sum(row.bits for row in self._padding_limit(sums, rows))
        bits = max(0.0, without - from_bits) - unearned.other_bits
        return [Evidence(unearned.name, bits)] if bits else []

    def _padding_limit(self, whole: Sums, rows: Sequence[Row | None]) -> list[Evidence]:
        header = self._model.header
        padding = header.get("padding")
        if not padding or whole.size_for_ham <= padding["text_size"][0]:  # spares most messages
            return []
        of_text = tuple(f"{origin}:" for origin in padding["text_origins"])
        headers = _sums_of(
            row
            for word, row in zip(self.bare_words, rows, strict=True)
            if row and row[_BUDGET] not in _BODY_BUDGETS and not word.startswith(of_text)
        )
        bits = padding_limit(header["scaling"], padding, whole=whole, headers=headers)
        return [Evidence("padding limit", bits)] if bits else []

    def _beyond_the_sum(self, total: float) -> list[Evidence]:
        """The row that a textbook method needs to get from the words' sum to its log-odds."""
        model = self._model
        if (all_absent := model.header.get("all_absent_bits")) is not None:
            present = (model.likelihoods(spam, ham) for spam, ham, *_ in filter(None, self._rows))
            not_absent = sum(math.log2((1 - p_spam) / (1 - p_ham)) for p_spam, p_ham in present)
            return [Evidence("absent words", all_absent - not_absent)]
        if model.method == "noisy-or" and model.spam and model.ham:
            # The sum is -log2 P(no cause fires), so the odds of spam are 2^sum - 1.
            return [Evidence("no cause fires", math.log2(-math.expm1(-total * math.log(2))))]
        return []

    def words(self) -> list[WordEvidence]:
        """Every word of the message, strongest first."""
        found = [
            word_evidence(self._model, word, row, self._scales[row[_BUDGET]] if row else 1)
            for word, row in zip(self.bare_words, self._rows, strict=True)
        ]
        return sorted(found, key=lambda evidence: (-abs(evidence.bits), evidence.word))

    def word_bits(self) -> list[float]:
        """The bits of each of `bare_words`, without the cost of `words`."""
        scales = self._scales
        return [row[_WEIGHT] * scales[row[_BUDGET]] if row else 0.0 for row in self._rows]

    def strongest(self, count: int) -> list[Evidence]:
        """The words with the most bits either way."""
        bits = self.word_bits()
        places = sorted(range(len(bits)), key=list(map(abs, bits)).__getitem__, reverse=True)
        return [Evidence(self.bare_words[at], bits[at]) for at in places[:count] if bits[at]]

    def as_json(self) -> dict[str, object]:
        return {
            "verdict": self.verdict,
            "bits": self.bits,
            "probability": self.probability,
            **({"reason": self.reason} if self.reason else {}),
            "method": self._model.method,
            "thresholds": dict(self.thresholds),
            "prior_bits": self.prior_bits,
            "other": [row._asdict() for row in self.other],
            "words": [row._asdict() for row in self.words()],
        }


def _sums_of(rows: Iterable[Row]) -> Sums:
    weights, sizes = [0.0] * BUDGETS, [0.0] * BUDGETS
    for _, _, weight, size, budget in rows:
        weights[budget] += weight
        sizes[budget] += size
    return Sums(weights=weights, sizes=sizes)
