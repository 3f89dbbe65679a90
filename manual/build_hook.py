"""Writes the manual page afresh for each wheel, so that it cannot go stale."""

from __future__ import annotations

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ManualHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)  # this checkout, and not an installed copy
        from manual.page import page_lines

        self._folder = TemporaryDirectory()
        page = Path(self._folder.name, "spamscore.1")
        page.write_text("\n".join(page_lines(self.metadata.version)) + "\n")
        build_data["shared_data"][str(page)] = "share/man/man1/spamscore.1"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
