"""A colour, and what it gives when painted over another."""

from typing import NamedTuple


class Colour(NamedTuple):
    red: float  # each from 0 to 255
    green: float
    blue: float
    alpha: float = 1.0


WHITE = Colour(255, 255, 255)
BLACK = Colour(0, 0, 0)
CLEAR = Colour(0, 0, 0, alpha=0)


def painted_over(front: Colour | None, back: Colour | None) -> Colour | None:
    """None stands for a colour that is not known."""
    if front is None or front.alpha >= 1:
        return front
    if back is None or not front.alpha:
        return back
    pairs = zip(front[:3], back[:3], strict=True)
    return Colour(*(top * front.alpha + below * (1 - front.alpha) for top, below in pairs))
