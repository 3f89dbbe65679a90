from __future__ import annotations

from collections.abc import Sequence

from spamscore.cli.options import print_json
from spamscore.home import Home
from spamscore.reports.sensors import explain_sensors
from spamscore.show.console import rendered
from spamscore.show.sensors import sensors_view


def show_sensors(home: Home, accounts: Sequence[str], *, details: bool, as_json: bool) -> None:
    report = explain_sensors(accounts, home)
    if as_json:
        print_json(report.as_json())
    else:
        print(rendered(sensors_view(report, details=details)), end="")
