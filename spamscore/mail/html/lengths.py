"""CSS lengths and numbers, written out or computed."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

# The reader is taken to have a wide screen.
SCREEN_WIDTH = 1280.0
SCREEN_HEIGHT = 800.0
USUAL_FONT = 16.0

_PIXELS = {
    **{"px": 1.0, "pt": 4 / 3, "pc": 16.0, "in": 96.0, "cm": 37.8, "mm": 3.78, "q": 0.945},
    **dict.fromkeys(("vw", "svw", "lvw", "dvw", "vi", "vmax", "cqw", "cqi"), SCREEN_WIDTH / 100),
    **dict.fromkeys(("vh", "svh", "lvh", "dvh", "vb", "vmin", "cqh", "cqb"), SCREEN_HEIGHT / 100),
}
_SHARES_OF_FONT = {"em": 1.0, "ex": 0.5, "ch": 0.5, "cap": 0.7, "ic": 1.0, "lh": 1.2}
_DEGREES = {"": 1.0, "deg": 1.0, "turn": 360.0, "grad": 0.9, "rad": 180 / math.pi}
_QUANTITY = re.compile(r"([+-]?(?:\d*+\.\d++|\d++)(?:e[+-]?\d++)?+)(%|[a-z]*+)", re.ASCII)
_TOKEN = rf"{_QUANTITY.pattern}|[a-z-]*+\(|\S"
_LARGEST = 1e9  # so that products stay finite


class Basis(NamedTuple):
    """What relative lengths refer to, in pixels."""

    font: float = USUAL_FONT
    root_font: float = USUAL_FONT
    whole: float = USUAL_FONT  # 100%


class _Quantity(NamedTuple):
    amount: float
    power: int  # of pixels: 1 for a length and 0 for a number


@lru_cache(maxsize=2048)
def pixels(value: str, basis: Basis) -> float | None:
    """None if it is no length. A bare number counts as pixels, as it does in most mail."""
    found = _evaluated(value, basis)
    return found.amount if found and (found.power == 1 or "(" not in value) else None


@lru_cache(maxsize=2048)
def number(value: str) -> float | None:
    """A plain number, a percentage as a share, or an angle in degrees."""
    found = _evaluated(value, None)
    return found.amount if found else None


def _evaluated(value: str, basis: Basis | None) -> _Quantity | None:
    try:
        found = _computed(value, basis) if "(" in value else _quantity(value, basis)
    except (ValueError, LookupError, ArithmeticError):
        return None
    amount = 0.0 if math.isnan(found.amount) else max(-_LARGEST, min(found.amount, _LARGEST))
    return _Quantity(amount, found.power)


def _quantity(text: str, basis: Basis | None) -> _Quantity:
    if not (found := _QUANTITY.fullmatch(text)):
        raise ValueError(text)
    amount, unit = float(found[1]), found[2]
    if basis is None or not unit:
        return _Quantity(amount / 100 if unit == "%" else amount * _DEGREES[unit], power=0)
    if unit in _PIXELS:
        size = _PIXELS[unit]
    elif unit == "%":
        size = basis.whole / 100
    else:
        font = basis.root_font if unit[0] == "r" else basis.font
        size = font * _SHARES_OF_FONT[unit.removeprefix("r")]
    return _Quantity(amount * size, power=1)


def _computed(value: str, basis: Basis | None) -> _Quantity:
    """Each function is replaced by its result as it closes, so nothing recurses."""
    names: list[str] = []
    levels: list[list[_Quantity | str]] = [[]]
    for token in re.finditer(_TOKEN, value):
        if token[1]:
            levels[-1].append(_quantity(token[0], basis))
        elif token[0].endswith("("):
            names.append(token[0][:-1])
            levels.append([])
        elif token[0] == ")":
            result = _applied(names.pop(), _arguments(levels.pop()))
            levels[-1].append(result)
        else:
            levels[-1].append(token[0])
    [[whole]] = levels
    if isinstance(whole, str):
        raise ValueError(whole)
    return whole


def _arguments(tokens: list[_Quantity | str]) -> list[_Quantity]:
    sums: list[list[_Quantity]] = []
    for sign, operand in zip([",", *tokens[1::2]], tokens[::2], strict=True):
        if isinstance(operand, str):
            raise ValueError(operand)
        if sign == ",":
            sums.append([operand])
        elif sign in ("+", "-"):
            sums[-1].append(_Quantity(operand.amount * (1 if sign == "+" else -1), operand.power))
        elif sign == "*":
            last = sums[-1].pop()
            sums[-1].append(_Quantity(last.amount * operand.amount, last.power + operand.power))
        elif sign == "/":
            last = sums[-1].pop()
            sums[-1].append(_Quantity(last.amount / operand.amount, last.power - operand.power))
        else:
            raise ValueError(sign)
    return [_Quantity(sum(term.amount for term in terms), _power_of(terms)) for terms in sums]


def _power_of(quantities: list[_Quantity]) -> int:
    [power] = {quantity.power for quantity in quantities}  # lengths and numbers do not mix
    return power


def _applied(name: str, arguments: list[_Quantity]) -> _Quantity:
    match name, [argument.amount for argument in arguments]:
        case "" | "calc" | "-webkit-calc", [only]:
            amount = only
        case "min", amounts:
            amount = min(amounts)
        case "max", amounts:
            amount = max(amounts)
        case "clamp", [least, wanted, most]:
            amount = max(least, min(wanted, most))
        case "abs", [only]:
            amount = abs(only)
        case "mod" | "rem", [dividend, divisor]:
            amount = dividend % divisor
        case "round", [exact, step]:
            amount = math.floor(exact / step + 0.5) * step
        case _:
            raise ValueError(name)
    return _Quantity(amount, _power_of(arguments))
