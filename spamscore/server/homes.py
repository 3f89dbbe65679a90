"""Which home a request belongs to, and that home's classifier as it is now."""

from __future__ import annotations

import os
from functools import lru_cache

from spamscore.errors import NoModel
from spamscore.home import Home, home_of_user
from spamscore.model.index import fingerprint, open_index
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.score.classifier import Classifier
from spamscore.server.refusal import Refusal

_OPEN_USERS = 64  # each holds its index open, and a process may have as few as 1,024 files


class Homes:
    """Made before the workers fork, so that they share the site's model in memory."""

    def __init__(self, site: Home, users: str | None) -> None:
        self.site = site
        self._users = users
        self._state = _state_of(site)
        self._classifier = Classifier(site, many=True)

    @property
    def is_stale(self) -> bool:
        return _state_of(self.site) != self._state

    @property
    def problems(self) -> list[str]:
        try:
            _ = self._classifier.model
        except NoModel as error:
            return [*self._classifier.config.problems, str(error)]
        return self._classifier.config.problems

    def classifier(self, user: str) -> Classifier:
        home = self._own_home(user)
        if home and os.path.exists(home.model):
            own = _classifier_at(home.path, _state_of(home), _fingerprint(home.index))
            if own:
                return own
        # Until this worker is replaced, a new model is read through its index: no stall, no lag.
        state = _state_of(self.site)
        if state != self._state and open_index(self.site.model, self.site.index):
            self._state, self._classifier = state, Classifier(self.site)
        return self._classifier

    def for_learning(self, user: str) -> Home:
        if not (self._users and user):
            return self.site
        if home := self._own_home(user):
            return home
        raise Refusal("this user name cannot have a home", os.EX_NOUSER)

    def _own_home(self, user: str) -> Home | None:
        return home_of_user(user, self._users) if self._users else None


@lru_cache(_OPEN_USERS)
def _classifier_at(path: str, *_state: object) -> Classifier | None:
    """None if its model can give no verdict. `_state` only keys the cache."""
    classifier = Classifier(path)
    try:
        model = classifier.model
    except NoModel:
        return None
    return classifier if min(model.spam, model.ham) >= FEWEST_LESSONS else None


def _state_of(home: Home) -> tuple[str, str]:
    return _fingerprint(home.model), _fingerprint(home.config)


def _fingerprint(path: str) -> str:
    try:
        return fingerprint(path)
    except OSError:
        return ""
