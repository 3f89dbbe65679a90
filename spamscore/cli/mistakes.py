"""Mistakes in the settings, for commands whose output has no place for them."""

from spamscore.cli.options import complain
from spamscore.config.settings import Config
from spamscore.home import Home


def complain_of_settings(home: Home) -> None:
    for problem in Config(home.config).problems:
        complain(problem)
