"""A bound on the work that a page's styles may cause."""

# A step is about one turn of a Python loop. The allowance grows with the page, as its honest
# needs do, and the limits on text and tags then bound it for a whole message.
_STEPS_FOR_ANY_PAGE = 2_000
_STEPS_A_TAG = 40
_CHARACTERS_A_STEP = 2


class Allowance:
    """It counts steps and not time, so that a message always has the same words."""

    def __init__(self, *, tags: int, characters: int) -> None:
        self._left = _STEPS_FOR_ANY_PAGE + tags * _STEPS_A_TAG + characters // _CHARACTERS_A_STEP
        self.was_exceeded = False

    def spend(self, steps: int) -> None:
        """Raises TooMuchWork, and takes nothing, if fewer steps are left."""
        if steps > self._left:
            self.was_exceeded = True
            raise TooMuchWork
        self._left -= steps


class TooMuchWork(Exception):
    pass
