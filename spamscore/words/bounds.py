"""How many words one message may have. Each costs memory in every fit and room in the model."""

from __future__ import annotations

from collections import Counter

from spamscore.words.headers import KNOWN_HEADERS, OWN_KINDS

# Each is over twice the most in the corpora they were chosen on: 6,853, and 725 from links.
MOST_BODY_WORDS = 15_000
MOST_OF_A_KIND = 2_000


def within_allowances(words: list[str]) -> list[str]:
    """The first words of each kind, so that a flood of one kind pushes out no other.

    A sender can invent header names without end, so those count as one kind.
    """
    if len(words) <= MOST_OF_A_KIND:
        return words
    kept = []
    counts: Counter[str] = Counter()
    for word in words:
        kind = word.partition(":")[0]
        if kind not in OWN_KINDS and kind not in KNOWN_HEADERS:
            kind = "other headers"
        counts[kind] += 1
        if counts[kind] <= MOST_OF_A_KIND:
            kept.append(word)
    return kept
