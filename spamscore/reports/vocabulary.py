"""What the model knows of single words, apart from any message."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spamscore.errors import SpamscoreError
from spamscore.fit.from_lessons import lessons_in_fit
from spamscore.home import HomeLike
from spamscore.learn.word_cache import lesson_words
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.lookup import holding_words, lesson_json
from spamscore.lessons.open_store import open_store
from spamscore.model.format import Model, Row, damaged
from spamscore.model.tally import WordEvidence, word_evidence
from spamscore.score.classifier import Classifier
from spamscore.stats.information import class_information, entropy, overlap
from spamscore.stats.presence import Bools, Floats, Presence
from spamscore.words.split import plain_name, split_words

_OVERLAPS = 6  # shown for each word
_UNKNOWN: Row = (0, 0, 0.0, 0.0, 0)
_FEWEST_TOGETHER = 2  # any two words of one message have met once


class Overlap(NamedTuple):
    word: str
    bits: float  # I(W;V|class)
    share: float  # of H(W|class), which is all that another word could tell
    together: int  # lessons that hold both


class WordFacts(NamedTuple):
    evidence: WordEvidence  # its bits are those in a typical message
    known: bool
    information: float  # I(W;class)
    overlaps: list[Overlap] | None = None  # None unless the lessons were consulted
    lessons: list[Lesson] | None = None

    def as_json(self) -> dict[str, object]:
        found = self.evidence._asdict() | {"known": self.known, "information": self.information}
        if self.overlaps is not None:
            found["overlaps"] = [each._asdict() for each in self.overlaps]
        if self.lessons is not None:
            found["lessons"] = list(map(lesson_json, self.lessons))
        return found


class WordReport(NamedTuple):
    spam: int
    ham: int
    class_entropy: float
    words: list[WordFacts]
    notes: list[str]

    def as_json(self) -> dict[str, object]:
        return self._asdict() | {"words": [word.as_json() for word in self.words]}


def top_words(count: int, home: HomeLike = None) -> WordReport:
    """The words with the most mutual information with the class."""
    classifier = Classifier(home, many=True)
    model = classifier.model
    words = list(model.words)
    order = np.argsort(-_information(model, model.words.values()), kind="stable")
    return _report(classifier, [words[place] for place in order[:count]])


def explain_words(
    words: Iterable[str], home: HomeLike = None, *, lessons: bool = False
) -> WordReport:
    """These words as a user types them, each with the words that say the same thing."""
    classifier = Classifier(home)
    spelled = [word for typed in words for word in _spellings(typed, classifier.model)]
    report = _report(classifier, list(dict.fromkeys(spelled)))
    try:
        with open_store(classifier.home, classifier.config) as store:
            chosen = lessons_in_fit(store.lessons().values(), classifier.model.method)
            found, presence = lesson_words(classifier.home, store, chosen)
            holding = holding_words(store, spelled) if lessons else {}
    except SpamscoreError as error:
        report.notes.append(f"overlapping words are left out: {error}")
        return report
    if not found:
        report.notes.append("overlapping words are left out: this home has a model but no lessons")
        return report
    is_spam = np.array([lesson.label == "spam" for lesson in found])
    for place, facts in enumerate(report.words):
        word = facts.evidence.word
        overlaps = _overlaps(presence, is_spam, word)
        report.words[place] = facts._replace(overlaps=overlaps, lessons=holding.get(word))
    return report


def _spellings(typed: str, model: Model) -> list[str]:
    """The model's words for what was typed, which may be several, as for `e-mail` or Chinese."""
    typed = typed.encode(errors="replace").decode().strip()
    origin, colon, rest = typed.partition(":")
    prefix, text = (f"{origin.lower()}:", rest) if colon and rest else ("", typed)
    whole = prefix + plain_name(text)
    pieces = [prefix + word for word in split_words(text)]
    known = model.lookup([typed, whole, *pieces])
    if typed in known:
        return [typed]
    # After most origins comes a host, an address or a type, which is kept whole.
    is_name = prefix not in ("", "subject:") and text.isascii()
    if prefix and whole in known:
        return [whole]
    if not pieces or (is_name and " " not in text):
        return [whole]
    return pieces


def _report(classifier: Classifier, words: Sequence[str]) -> WordReport:
    model = classifier.model
    rows: Mapping[str, Row] = model.lookup(words)
    scale = model.header.get("typical_scale", 1.0)
    information = _information(model, [rows.get(word, _UNKNOWN) for word in words])
    facts = [
        WordFacts(
            evidence=word_evidence(model, word, rows.get(word), scale),
            known=word in rows,
            information=bits,
        )
        for word, bits in zip(words, information.tolist(), strict=True)
    ]
    return WordReport(
        spam=model.spam,
        ham=model.ham,
        class_entropy=float(entropy(_counted(model))),
        words=facts,
        notes=[*classifier.config.problems, *_notes_on_counts(model)],
    )


def _notes_on_counts(model: Model) -> Iterator[str]:
    if (unlabelled := model.header.get("unlabelled")) and unlabelled["used"]:
        guesses = unlabelled["guesses"]["spam"] + unlabelled["guesses"]["ham"]
        yield f"these figures count {guesses:,} guesses at unlabelled mail with the lessons"
    if (doubted := model.header.get("doubted")) and (count := doubted["spam"] + doubted["ham"]):
        yield f"these figures count {count:,} of the lessons for the class that they read like"


def _counted(model: Model) -> Floats:
    """The spam and the ham that the model's word counts are out of."""
    if "scaling" not in model.header:
        return np.array([model.spam, model.ham], float)
    # The default method counts guesses too, and some lessons only in part. Word counts are rounded.
    smoothing = (model.header["smoothing"][label] for label in ("spam", "ham"))
    return np.array([round(total - 2 * added) for added, total in smoothing], float)


def _information(model: Model, rows: Iterable[Row]) -> Floats:
    try:
        holding = np.array([row[:3] for row in rows], float).reshape(-1, 3).T[:2]
    except (TypeError, ValueError):
        raise damaged() from None
    return class_information(holding, _counted(model))


def _overlaps(lessons: Presence, is_spam: Bools, word: str) -> list[Overlap]:
    if word not in lessons.words:
        return []
    number = lessons.words.index(word)
    bits, together = overlap(lessons, is_spam, number)
    whole = float(bits[number])  # I(W;W|class) = H(W|class)
    others = np.flatnonzero((bits > 1e-9) & (together >= _FEWEST_TOGETHER)).tolist()
    found = [
        Overlap(
            word=lessons.words[other],
            bits=float(bits[other]),
            share=min(1.0, bits[other] / whole),
            together=int(together[other]),
        )
        for other in others
        if other != number
    ]
    return sorted(found, key=lambda each: (-round(each.bits, 12), each.word))[:_OVERLAPS]
