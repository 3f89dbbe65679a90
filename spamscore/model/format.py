"""`model.json`. docs/model.md describes each key."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from enum import IntEnum
from json.encoder import encode_basestring as quoted
from typing import TYPE_CHECKING

from spamscore.errors import NewerFormat, NoModel

if TYPE_CHECKING:
    from spamscore.model.schema import Header

FORMAT = 2
# For the methods that set none of their own: junk only what is about 99% sure.
USUAL_SPAM_THRESHOLD = 7.0


class Budget(IntEnum):
    """The groups in which a message's words are scaled. `model.json` holds these numbers."""

    OTHER_FOR_HAM = 0
    OTHER_FOR_SPAM = 1
    BODY_FOR_HAM = 2
    BODY_FOR_SPAM = 3


BUDGETS = len(Budget)

# Spam lessons with the word, ham lessons with it, weight, size, budget. This is no NamedTuple, as
# rows come straight from the JSON parser, and building them would slow every load.
Row = tuple[int, int, float, float, int]


class Model:
    """A model with all its words in memory."""

    def __init__(self, header: Header, words: Mapping[str, Row]) -> None:
        self.header = header
        self.words = words
        self.method = str(header["method"])
        self.spam, self.ham = int(header["spam"]), int(header["ham"])
        self.prior_bits = float(header["prior_bits"])
        self.thresholds = {side: float(header["thresholds"][side]) for side in ("spam", "ham")}
        self._spam_added, self._spam_total = map(float, header["smoothing"]["spam"])
        self._ham_added, self._ham_total = map(float, header["smoothing"]["ham"])

    def lookup(self, words: Sequence[str]) -> Mapping[str, Row]:
        """A mapping with at least those of `words` that the model knows."""
        return self.words

    def likelihoods(self, spam: int, ham: int) -> tuple[float, float]:
        """P(w|spam) and P(w|ham) of a word with these counts."""
        return (
            (spam + self._spam_added) / self._spam_total,
            (ham + self._ham_added) / self._ham_total,
        )

    def ratio(self, spam: int, ham: int) -> float:
        p_spam, p_ham = self.likelihoods(spam, ham)
        return math.log2(p_spam / p_ham)


def empty_model() -> Model:
    header: Header = {
        "format": FORMAT,
        "tokenizer": 0,
        "method": "none",
        "spam": 0,
        "ham": 0,
        "word_count": 0,
        "prior_bits": 0.0,
        "thresholds": {"spam": USUAL_SPAM_THRESHOLD, "ham": 0.0},
        "smoothing": {"spam": [1, 2], "ham": [1, 2]},
    }
    return Model(header, {})


def load_model(path: str) -> Model:
    try:
        with open(path, "rb") as file:
            return parse_model(file.read())
    except (FileNotFoundError, NotADirectoryError):
        raise NoModel("no model yet: run 'spamscore train'") from None
    except OSError as error:
        raise NoModel(f"cannot read model.json: {error.strerror}") from None


def parse_model(data: bytes) -> Model:
    try:
        header = json.loads(data)
        check_format(header)
        words = header.pop("words")
        if not isinstance(words, dict):
            raise TypeError
        return Model(header, words)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged() from None


def check_format(header: Header) -> None:
    if header["format"] > FORMAT:
        raise NewerFormat(f"model.json has the newer format {header['format']}: upgrade spamscore")


def damaged() -> NoModel:
    return NoModel("model.json is damaged: run 'spamscore train' to rebuild it")


def row_texts(model: Model) -> list[bytes]:
    """Each word with its row, as a line of `model.json`."""
    if not model.words:
        return []
    # Most rare words share their row with many others. One call of the fast encoder does them all.
    distinct: dict[tuple[float, ...], int] = {}
    numbers = [distinct.setdefault(tuple(row), len(distinct)) for row in model.words.values()]
    encoded = json.dumps(list(distinct), separators=(",", ":"), check_circular=False)
    texts = encoded[2:-2].split("],[")
    pairs = zip(map(quoted, model.words), numbers, strict=True)
    return [f"{word}:[{texts[number]}]".encode() for word, number in pairs]


def model_bytes(model: Model, rows: list[bytes]) -> bytes:
    """JSON with a line for each setting and each word, so that grep and diff work on it."""
    settings = [f"{json.dumps(key)}: {json.dumps(value)},\n" for key, value in model.header.items()]
    return b'{\n%b"words": {\n%b\n}\n}\n' % ("".join(settings).encode(), b",\n".join(rows))
