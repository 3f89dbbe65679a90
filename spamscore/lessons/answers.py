"""The copies that `review` has moved away, which a scan that began earlier may still list."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping

from spamscore.mailboxes.mailbox import CopyMark

_MOVED_AWAY = "copies that review moved"
_KEPT = 500  # more than a person answers during one scan


def moved_away(notes: Mapping[str, str]) -> set[CopyMark]:
    return set(map(CopyMark._make, json.loads(notes.get(_MOVED_AWAY, "[]"))))


def note_of_moved_away(notes: Mapping[str, str], copies: Iterable[CopyMark]) -> dict[str, str]:
    marks = [*json.loads(notes.get(_MOVED_AWAY, "[]")), *copies]
    return {_MOVED_AWAY: json.dumps(marks[-_KEPT:])} if marks else {}
