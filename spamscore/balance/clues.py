"""Words that say the same kind of thing for the same side, as one line."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from spamscore.balance.meanings import BODY_WORD, label_for, meaning_of

_CUT = "..."
_SHORTEST_TELLING = 3  # letters; a shorter word says nothing to a reader, and is named last
_MOST_EXAMPLES = 8  # more than a line holds, unless they are a letter or two each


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
    examples: Iterable[str]  # from the mail, strongest first
    bits: float
    is_finding: bool = False  # a row of the tally that is no word, and is never left out

    def text(self, *, width: int, spelling: Spelling) -> str:
        """The label with as many examples as fit, and at least the start of one."""
        if not (examples := list(self.examples)):
            return self.label
        start = f"{self.label}: " if self.label else ""
        examples = _without_overlaps(examples)
        examples.sort(key=lambda example: len(example) < _SHORTEST_TELLING)
        shown = [spelling.escaped(example) for example in examples[:_MOST_EXAMPLES]]
        while shown:
            more = len(examples) - len(shown)
            text = start + spelling.separator.join(shown) + (f" and {more} more" if more else "")
            if spelling.width_of(text) <= width:
                return text
            shown.pop()
        return start + spelling.cut(examples[0], width - len(start))


class _Examples:
    """Those of one clue's words. They are worked out on demand, since few clues are shown."""

    def __init__(self, bits: dict[str, float]) -> None:
        self._bits = bits

    def __iter__(self) -> Iterator[str]:
        # Of equally strong words the longest comes first, as a host says more than its domain.
        ranked = sorted([(-abs(own), -len(word), word) for word, own in self._bits.items()])
        examples = [meaning_of(word).example if ":" in word else word for _, _, word in ranked]
        return filter(None, dict.fromkeys(examples))


def clues_of(words: Iterable[str], bits: Iterable[float]) -> list[Clue]:
    """Their bits add up to those of the words."""
    # The bits of each word, by its place and label.
    for_spam: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for_ham: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    of_body = BODY_WORD[:2]  # most words, which need not be looked up
    for word, own in zip(words, bits, strict=True):
        if own:
            place_and_label = meaning_of(word)[:2] if ":" in word else of_body
            (for_spam if own > 0 else for_ham)[place_and_label][word] = own
    return [
        Clue(place, label_for(label, side), _Examples(by_word), bits=sum(by_word.values()))
        for side, found in (("spam", for_spam), ("ham", for_ham))
        for (place, label), by_word in found.items()
    ]


def _without_overlaps(examples: list[str]) -> list[str]:
    """A host needs no mention of its domain, nor a network of the larger one that it lies in."""
    wholes = {_pieces(name) for name in examples[:_MOST_EXAMPLES] if not name.isalnum()}
    if not wholes:
        return examples
    together = "\n".join(wholes)  # one search of these clears most examples
    return [
        example
        for example, pieces in zip(examples, map(_pieces, examples), strict=True)
        if pieces not in together
        or not any(pieces != whole and pieces in whole for whole in wholes)
    ]


def _pieces(name: str) -> str:
    """The parts of an address, a network or a pair of words, each between spaces."""
    parts = name.replace("@", " ").replace(".", " ").replace("/", " ").split()
    if "x" in parts:
        parts = [part for part in parts if part != "x"]
    return f" {' '.join(parts)} "
