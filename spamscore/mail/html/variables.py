"""CSS variables, and the other values whose cost a sender could raise without end."""

from __future__ import annotations

from spamscore.mail.html.allowance import Allowance, TooMuchWork
from spamscore.mail.html.declarations import (
    LONGEST_VALUE,
    UNKNOWN,
    Declarations,
    cascaded,
    expanded,
    is_costly,
)
from spamscore.mail.html.look import Look
from spamscore.mail.html.syntax import up_to_closing_bracket

_DEEPEST = 40  # variables that name variables; a circle of them ends here too
_CHARACTERS_A_STEP = 2  # of a value that has to be computed


class _Undefined(Exception):
    """A variable has no value, and no fallback was given."""


class Scope:
    """The variables that an element sets, within those of its ancestors."""

    def __init__(self, layers: tuple[Declarations, ...], outer: Scope | None) -> None:
        self.layers = layers
        self.outer = outer
        self.values: dict[str, str] = {}  # those already looked up


class Resolver:
    """Puts in the values of one page's variables, within an allowance."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self._resolved: dict[tuple[tuple[Declarations, ...], Scope, Look], Declarations] = {}

    def scope_within(self, outer: Scope, layers: tuple[Declarations, ...]) -> Scope:
        setting = tuple(layer for layer in layers if layer.variables)
        # A rule for `*` sets the same ones on every element.
        return Scope(setting, outer) if setting and setting != outer.layers else outer

    def resolved(self, layers: tuple[Declarations, ...], scope: Scope, look: Look) -> Declarations:
        """Charged for anew under each look, since its lengths are then computed anew."""
        key = layers, scope, look
        if key not in self._resolved:
            self._resolved[key] = self._with_values(layers, scope)
        return self._resolved[key]

    def _with_values(self, layers: tuple[Declarations, ...], scope: Scope) -> Declarations:
        properties = cascaded(layers)
        for name, value in properties.items():
            if is_costly(value):
                try:
                    properties[name] = self._value(name, value, scope)
                except _Undefined:
                    properties[name] = "unset"
                except TooMuchWork:
                    properties[name] = UNKNOWN
        return Declarations(properties)

    def _value(self, name: str, value: str, scope: Scope) -> str:
        if "var(" not in value:
            self._allowance.spend(len(value) // _CHARACTERS_A_STEP)
            return value
        declared, _, value = value.partition(":")
        value = " ".join(self._substituted(value, scope, depth=0).split())
        return expanded(declared, value).get(name, "unset") if value else "unset"

    def _substituted(self, value: str, scope: Scope, *, depth: int) -> str:
        self._allowance.spend(1 + len(value) // _CHARACTERS_A_STEP)
        if depth > _DEEPEST:
            raise _Undefined
        start = 0
        while (start := value.find("var(", start)) >= 0:
            arguments, rest = up_to_closing_bracket(value[start + len("var(") :])
            name, comma, fallback = arguments.partition(",")
            try:
                found = self._look_up(name.strip(), scope, depth=depth + 1)
            except _Undefined:
                if not comma:
                    raise
                found = self._substituted(fallback, scope, depth=depth + 1)
            self._allowance.spend(len(found) // _CHARACTERS_A_STEP)
            value = f"{value[:start]}{found} {rest}"
            start += len(found)
            if len(value) > LONGEST_VALUE:
                raise TooMuchWork
        return value

    def _look_up(self, name: str, innermost: Scope, *, depth: int) -> str:
        scope: Scope | None = innermost
        while scope is not None:
            self._allowance.spend(1 + len(scope.layers))
            if name in scope.values:
                return scope.values[name]
            given = [
                layer.variables[key]
                for key in (name, f"{name}!")  # an important one is the stronger
                for layer in scope.layers
                if key in layer.variables
            ]
            if given and given[-1] == "initial":
                break
            if given and given[-1] not in ("inherit", "unset"):
                scope.values[name] = self._substituted(given[-1], scope, depth=depth)
                return scope.values[name]
            scope = scope.outer
        raise _Undefined
