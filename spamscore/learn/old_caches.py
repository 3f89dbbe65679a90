"""Keeps folders that were given only once to --spam or --ham from leaving a heap of files."""

from __future__ import annotations

import glob
import os
from contextlib import suppress

from spamscore.files.replacing import remove
from spamscore.home import Home
from spamscore.scan.cache import LABELLED

_MOST_FILES_OF_OTHER_RUNS = 50  # more than anyone's cron jobs need


def drop_old_caches(home: Home, *, in_use: int) -> None:
    paths = glob.glob(f"{glob.escape(home.file('cache'))}/{LABELLED}-*")
    with suppress(OSError):  # another run is at it too
        for path in sorted(paths, key=os.path.getmtime)[: -(in_use + _MOST_FILES_OF_OTHER_RUNS)]:
            remove(path)
