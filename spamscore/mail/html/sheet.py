"""Which rules of a page's style sheets apply to each element."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from spamscore.mail.html.allowance import TooMuchWork
from spamscore.mail.html.conditions import is_for_reader
from spamscore.mail.html.declarations import Declarations, declarations_in
from spamscore.mail.html.matching import Matcher
from spamscore.mail.html.rules import LONGEST_SELECTOR, Rule, rules_in
from spamscore.mail.html.selectors import Selector, names_needed, parsed

_CHARACTERS_A_STEP = 2  # of a selector that has to be parsed


class _Match(NamedTuple):
    layer: int
    selector: Selector
    declarations: Declarations


def rules_by_element(sheets: list[LexborNode], matcher: Matcher) -> dict[int, list[Declarations]]:
    """By `mem_id`, weakest first. A selector that would take too much work is passed over."""
    layers: dict[str, int] = {}
    matches: list[_Match] = []
    for style in sheets:
        given = style.attributes
        is_css = (given.get("type") or "text/css").lower() == "text/css"
        if is_css and is_for_reader(given.get("media") or ""):
            for rule in rules_in(style.text(), layers):
                with suppress(TooMuchWork):
                    matches += _possible_matches(rule, matcher)
    # The sort is stable, so that of equal rules the later one wins.
    matches.sort(key=lambda match: (match.layer, match.selector.specificity))
    found: dict[int, list[Declarations]] = defaultdict(list)
    for match in matches:
        with suppress(TooMuchWork):
            for element in matcher.matching(match.selector):
                found[element].append(match.declarations)
    return found


def _possible_matches(rule: Rule, matcher: Matcher) -> list[_Match]:
    """Most rules of a template are for classes that the page lacks, and are not read further."""
    matcher.allowance.spend(len(rule.selectors))
    possible = [
        text
        for text in rule.selectors
        if len(text) <= LONGEST_SELECTOR and matcher.names.issuperset(names_needed(text))
    ]
    if not possible:
        return []
    declarations = declarations_in(rule.declarations)
    if not (declarations.normal or declarations.important or declarations.variables):
        return []
    doubtful = [text for text in rule.selectors if ":" in text and len(text) <= LONGEST_SELECTOR]
    matcher.allowance.spend(sum(map(len, {*possible, *doubtful})) // _CHARACTERS_A_STEP)
    # A browser drops the whole rule for one selector that it cannot read.
    if not all(selector and matcher.is_valid(selector) for selector in map(parsed, doubtful)):
        return []
    return [
        _Match(layer=rule.layer, selector=selector, declarations=declarations)
        for selector in map(parsed, possible)
        if selector
    ]
