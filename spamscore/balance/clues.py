"""Words that say the same kind of thing for the same side, as one line."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spamscore.balance.meanings import Meaning, meaning_of

_CUT = "..."
_BETWEEN_PARTS = str.maketrans("@./", "   ")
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
    examples: Sequence[str]  # from the mail, strongest first
    bits: float
    is_finding: bool = False  # a row of the tally that is no word, and is never left out

    def text(self, *, width: int, spelling: Spelling) -> str:
        """The label with as many examples as fit, and at least the start of one."""
        if not self.examples:
            return self.label
        start = f"{self.label}: " if self.label else ""
        examples = _without_overlaps(self.examples)
        examples.sort(key=lambda example: len(example) < _SHORTEST_TELLING)
        shown = [spelling.escaped(example) for example in examples[:_MOST_EXAMPLES]]
        while shown:
            more = len(examples) - len(shown)
            text = start + spelling.separator.join(shown) + (f" and {more} more" if more else "")
            if spelling.width_of(text) <= width:
                return text
            shown.pop()
        return start + spelling.cut(examples[0], width - len(start))


def clues_of(words: Iterable[str], bits: Iterable[float]) -> list[Clue]:
    """Their bits add up to those of the words."""
    # Of equally strong words the longest comes first, as a host says more than its domain.
    ranked = sorted(
        ((-abs(own), -len(word), word, own) for word, own in zip(words, bits, strict=True) if own)
    )
    sums: dict[tuple[str, str, str], float] = {}
    examples: dict[tuple[str, str, str], dict[str, None]] = {}
    for _, _, word, own in ranked:
        place, label, example = meaning_of(word)
        key = place, label, "spam" if own > 0 else "ham"
        sums[key] = sums.get(key, 0.0) + own
        examples.setdefault(key, {})[example] = None
    return [
        Clue(
            place=place,
            label=Meaning(place, label).label_for(side),
            examples=list(filter(None, examples[place, label, side])),
            bits=total,
        )
        for (place, label, side), total in sums.items()
    ]


def _without_overlaps(examples: Sequence[str]) -> list[str]:
    """A host needs no mention of its domain, nor a network of the larger one that it lies in."""
    wholes = {_pieces(name) for name in examples[:_MOST_EXAMPLES] if not name.isalnum()}
    if not wholes:
        return list(examples)
    return [
        example
        for example, pieces in zip(examples, map(_pieces, examples), strict=True)
        if not any(pieces != whole and pieces in whole for whole in wholes)
    ]


def _pieces(name: str) -> str:
    """The parts of an address, a network or a pair of words, each between spaces."""
    parts = name.translate(_BETWEEN_PARTS).split()
    return f" {' '.join(part for part in parts if part != 'x')} "
