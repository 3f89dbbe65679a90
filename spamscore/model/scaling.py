"""From the sums over a message's words to its bits: each budget's scale, and the padding limit.

Delivery gives these functions floats for one message, and the fit gives arrays for many.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from spamscore.model.format import Budget

if TYPE_CHECKING:
    from spamscore.model.schema import Padding, Scaling

_FOR_HAM = (Budget.OTHER_FOR_HAM, Budget.BODY_FOR_HAM)
_FOR_SPAM = (Budget.OTHER_FOR_SPAM, Budget.BODY_FOR_SPAM)


class Sums(NamedTuple):
    """The weights and the sizes of some words, added up by `Budget`."""

    weights: Sequence[Any]
    sizes: Sequence[Any]

    @property
    def size_for_ham(self) -> Any:
        return sum(self.sizes[budget] for budget in _FOR_HAM)

    def scales(self, scaling: "Scaling") -> list[Any]:
        whole_size = sum(self.sizes)
        return [scale_of(scaling, size, whole_size) for size in self.sizes]

    def bits(self, scaling: "Scaling") -> Any:
        scales = self.scales(scaling)
        return sum(weight * scale for weight, scale in zip(self.weights, scales, strict=True))


def scale_of(scaling: "Scaling", own_size: Any, whole_size: Any) -> Any:
    """The scale of one budget's words."""
    shared = scaling["shared"]
    return (scaling["floor"] + (1 - shared) * own_size + shared * whole_size) ** -scaling["power"]


def padding_limit(scaling: "Scaling", padding: "Padding", *, whole: Sums, headers: Sums) -> Any:
    """The bits that long innocent text gives back, under headers that speak for spam.

    At most, the message then scores what its headers would alone, plus its text's words for spam.
    """
    suspicion = _progress(sum(headers.weights), *padding["header_weight"])
    bulk = _progress(whole.size_for_ham - headers.size_for_ham, *padding["text_size"])
    scales = whole.scales(scaling)
    pitch = sum((whole.weights[at] - headers.weights[at]) * scales[at] for at in _FOR_SPAM)
    least = headers.bits(scaling) + pitch
    return suspicion * bulk * _positive(least - whole.bits(scaling))


def _progress(value: Any, start: float, end: float) -> Any:
    """0 up to `start`, rising evenly to 1 at `end`."""
    return (_positive(value - start) - _positive(value - end)) / (end - start)


def _positive(value: Any) -> Any:
    return value * (value > 0)
