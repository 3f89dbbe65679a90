"""Words that say the same kind of thing for the same side, as one line."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from spamscore.balance.meanings import BODY_WORD, label_for, meaning_of

_CUT = "..."
_SHORTEST_TELLING = 3  # letters; a shorter word says nothing to a reader, and is named last
_MOST_EXAMPLES = 12  # enough to fill a line after overlaps are dropped; the rest are only counted


class Spelling(NamedTuple):
    """How one medium writes text from mail."""

    escaped: Callable[[str], str]
    width_of: Callable[[str], int] = len
    separator: str = ", "

    def cut(self, text: str, width: int) -> str:
        """Escaped, and within `width`."""
        whole = self.escaped(text)
        if self.width_of(whole) <= width:
            return whole
        text = text[: max(0, width)]
        while text and self.width_of(self.escaped(text) + _CUT) > width:
            text = text[:-1]
        return self.escaped(text) + _CUT


class Clue(NamedTuple):
    place: str
    label: str  # our own words
    bits: float
    words: Mapping[str, float] = {}  # each with its bits
    is_finding: bool = False  # a row of the tally that is no word, and is never left out

    def text(self, *, width: int, spelling: Spelling) -> str:
        """The label with as many examples as fit, or with the start of one."""
        if not (examples := self._examples()):
            return self.label.replace(", ", spelling.separator)
        more = len(examples) + max(0, len(self.words) - _MOST_EXAMPLES)
        start, shown, fitting = f"{self.label}: ", [], ""
        for example in examples:
            shown.append(spelling.escaped(example))
            more -= 1
            text = start + spelling.separator.join(shown)
            if spelling.width_of(text) > width:
                break
            text += f" and {more} more" if more else ""
            fitting = text if spelling.width_of(text) <= width else fitting
        if fitting or width - len(start) < _SHORTEST_TELLING + len(_CUT):
            return fitting or self.label
        return start + spelling.cut(examples[0], width - len(start))

    def _examples(self) -> list[str]:
        """From the strongest words. They are worked out on demand, since few clues are shown."""
        # Of equally strong words the longest comes first, as a host says more than its domain.
        ranked = sorted(self.words, key=len, reverse=True)
        ranked.sort(key=self.words.__getitem__, reverse=self.bits > 0)
        found = [
            meaning_of(word).example if ":" in word else word for word in ranked[:_MOST_EXAMPLES]
        ]
        examples = _without_overlaps(list(filter(None, dict.fromkeys(found))))
        return sorted(examples, key=lambda example: len(example) < _SHORTEST_TELLING)


def clues_of(words: Iterable[str], bits: Iterable[float]) -> list[Clue]:
    """Their bits add up to those of the words."""
    # The bits of each word, by its place and label.
    for_spam: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for_ham: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    # Most words are the body's, and need not be looked up.
    body_for_spam, body_for_ham = for_spam[BODY_WORD[:2]], for_ham[BODY_WORD[:2]]
    for word, own in zip(words, bits, strict=True):
        if not own:
            continue
        if ":" in word:
            (for_spam if own > 0 else for_ham)[meaning_of(word)[:2]][word] = own
        else:
            (body_for_spam if own > 0 else body_for_ham)[word] = own
    return [
        Clue(place, label_for(label, side), sum(by_word.values()), by_word)
        for side, found in (("spam", for_spam), ("ham", for_ham))
        for (place, label), by_word in found.items()
        if by_word
    ]


def _without_overlaps(examples: list[str]) -> list[str]:
    """A host needs no mention of its domain, nor a network of the larger one that it lies in."""
    if len(examples) < 2 or "".join(examples).isalnum():
        return examples
    pieces = list(map(_pieces, examples))
    together = "\n".join(set(pieces))
    return [
        example for example, own in zip(examples, pieces, strict=True) if together.count(own) == 1
    ] or examples


def _pieces(name: str) -> str:
    """The parts of an address, a network or a pair of words, each between spaces."""
    parts = name.replace("@", " ").replace(".", " ").replace("/", " ").split()
    if "x" in parts:
        parts = [part for part in parts if part != "x"]
    return f" {' '.join(parts)} "
