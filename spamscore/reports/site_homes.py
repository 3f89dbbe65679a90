"""How a site's home and its users' homes bear on one another's status."""

from __future__ import annotations

import os
from contextlib import suppress

from spamscore.errors import NoModel
from spamscore.home import Home
from spamscore.lessons.visits import Visits, visits_in
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.score.classifier import Classifier


def is_of_a_site(account: str) -> bool:
    return account.startswith("dovecot:")


def site_of(home: Home) -> Home | None:
    """The home in whose `users` folder this one lies."""
    users = os.path.dirname(home.path)
    site = Home(os.path.dirname(users))
    return site if site.users == users else None


def can_fall_back_on_its_site(home: Home) -> bool:
    if site := site_of(home):
        with suppress(NoModel):
            model = Classifier(site).model
            return min(model.spam, model.ham) >= FEWEST_LESSONS
    return False


def visits_to_users(site: Home) -> list[Visits]:
    """None unless this is a site's home."""
    with suppress(OSError), os.scandir(site.users) as entries:
        homes = [Home(each.path) for each in entries if each.is_dir(follow_symlinks=False)]
        return [each for home in homes for each in visits_in(home)]
    return []
