"""The elements that a selector matches, found by selectolax within an allowance.

Its engine backtracks over combinators, so that `x div div div div div` takes minutes on a small
page. It is therefore asked for one step at a time, and the answers are joined here in linear time.
"""

import re
from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from spamscore.mail.html.allowance import Allowance
from spamscore.mail.html.selectors import Selector, Step, outline_of

Elements = dict[int, LexborNode]  # by `mem_id`

# What the engine does in the time of one of the allowance's steps.
_TESTS_A_STEP = 32
_CHARACTERS_A_TEST = 16


class _Shape(NamedTuple):
    depth: int
    width: int  # the most children of one element
    # The most tests that one element takes, if they are of its class and id, or of any attribute.
    class_tests: int
    attribute_tests: int


class Matcher:
    def __init__(self, tree: LexborHTMLParser, allowance: Allowance, *, characters: int) -> None:
        self._tree = tree
        self.allowance = allowance
        # Counted in the tree, since the parser makes elements that the source does not have.
        self._elements = len(tree.css("*"))
        self._tests_a_pass = self._elements + characters // _CHARACTERS_A_TEST
        self._found: dict[str, Elements] = {}

    @cached_property
    def names(self) -> set[str]:
        """The page's classes and ids, spelled as in a selector and in lower case."""
        classes = {node.attrs.sget("class") for node in self._tree.css("[class]")}
        names = {f".{name}" for name in " ".join(classes).lower().split()}
        return names | {f"#{node.id}".lower() for node in self._tree.css("[id]")}

    def matching(self, selector: Selector) -> Elements:
        """Raises TooMuchWork."""
        found = self._of_compound(selector.steps[0].compound)
        for step in selector.steps[1:]:
            if found:
                found = self._joined(found, step)
        self.allowance.spend(len(found))
        return found

    def is_valid(self, selector: Selector) -> bool:
        """Whether a browser would accept it. Only pseudo-classes are in doubt."""
        doubtful = [step.compound for step in selector.steps if ":" in step.compound]
        try:
            for compound in doubtful:
                self._lone_element.css(compound)
        except SelectolaxError:
            return False
        return True

    @cached_property
    def _lone_element(self) -> LexborNode:
        return self._tree.create_node("p")

    def _of_compound(self, compound: str) -> Elements:
        if compound not in self._found:
            self.allowance.spend(self._tests(compound) // _TESTS_A_STEP)
            try:
                nodes = self._tree.css(compound)
            except SelectolaxError:
                nodes = []
            self.allowance.spend(len(nodes))
            self._found[compound] = {node.mem_id: node for node in nodes}
        return self._found[compound]

    def _tests(self, compound: str) -> int:
        """At most how many the engine makes. Some pseudo-classes look around each element."""
        length = 1 + len(compound) // _CHARACTERS_A_TEST
        outline = outline_of(compound).lower() if ":" in compound else ""
        outline = re.sub(r":nth-[\w-]++\([\dn\s+-]*+\)", ":nth-", outline)
        sideways = len(re.findall(r":nth-|-of-type|~", outline))
        upwards = len(re.findall(r"(?<![(,>+~\s])\s++(?![),>+~])|abled|:read-", outline))
        downwards = outline.count(":has(")
        if not (sideways or upwards or downwards or ">" in outline):
            return self._tests_a_pass * length
        shape = self._shape
        # Each element lies in at most `depth` subtrees, unless the search is made again and again.
        below = shape.depth if sideways + upwards + downwards == 1 else self._elements
        reach: int = shape.width**sideways * shape.depth**upwards * below**downwards
        each = shape.attribute_tests if "[" in compound else shape.class_tests
        return self._elements * reach * each * length

    @cached_property
    def _shape(self) -> _Shape:
        depth = width = class_tests = attribute_tests = 0
        level = self._tree.css(":root")
        while level:
            depth += 1
            below: list[LexborNode] = []
            for node in level:
                children = list(node.iter())
                width = max(width, len(children))
                below += children
                if given := node.attributes:
                    longest = max(len(value or "") for value in given.values())
                    classes = len(given.get("class") or "")
                    class_tests = max(class_tests, len(given) + classes // _CHARACTERS_A_TEST)
                    attribute_tests = max(
                        attribute_tests, len(given) + longest // _CHARACTERS_A_TEST
                    )
            level = below
        return _Shape(
            depth=depth,
            width=width,
            class_tests=max(class_tests, 1),
            attribute_tests=max(attribute_tests, 1),
        )

    def _joined(self, before: Elements, step: Step) -> Elements:
        """The elements of this step that lie, as its combinator says, after one of `before`."""
        candidates = self._of_compound(step.compound)
        back: Callable[[LexborNode], LexborNode | None]
        back = attrgetter("parent" if step.combinator in " >" else "prev")
        goes_on = step.combinator in " ~"
        answers = dict.fromkeys(before, True)  # for each node passed, so that none is passed twice
        self.allowance.spend(len(before) + len(candidates))
        found: Elements = {}
        for key, candidate in candidates.items():
            passed: list[int] = []
            node = back(candidate)
            while node is not None and node.mem_id not in answers:
                if not goes_on and node.is_element_node:
                    break
                passed.append(node.mem_id)
                node = back(node)
            answer = node is not None and answers.get(node.mem_id, False)
            if passed:
                self.allowance.spend(len(passed))
                answers |= dict.fromkeys(passed, answer)
            if answer:
                found[key] = candidate
        return found
