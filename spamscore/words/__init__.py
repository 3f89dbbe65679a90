"""A message into the words that are present in it. docs/mail.md lists the kinds."""

from __future__ import annotations

from itertools import islice

from spamscore.mail.message import Message
from spamscore.words.bounds import MOST_BODY_WORDS, within_allowances
from spamscore.words.headers import header_words
from spamscore.words.links import link_words
from spamscore.words.split import distinct_words, in_seen_order, style_words
from spamscore.words.structure import structure_words

# Raise this when a message's words change: rescans then reread the mail that still exists.
TOKENIZER = 2

_OPENING_WORDS = 8  # about the greeting, where a word says more than it does further down


def words_of(message: Message) -> list[str]:
    """Each word once, always in the same order, so that sums of their bits repeat exactly."""
    text = "\n".join(map(_readable, message.texts))
    body = distinct_words(text)
    words = [f"opening:{word}" for word in islice(body, _OPENING_WORDS)]
    words += style_words(text)
    words += header_words(message)
    words += link_words(message, text)
    words += structure_words(message)
    # Only body words lack a colon, so none is in both lists.
    return [*islice(body, MOST_BODY_WORDS), *within_allowances(list(dict.fromkeys(words)))]


def _readable(text: str) -> str:
    if "-----BEGIN " in text:
        from spamscore.words.armour import without_ciphertext

        text = without_ciphertext(text)
    return in_seen_order(text)
