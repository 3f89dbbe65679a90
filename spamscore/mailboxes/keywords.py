"""Dovecot's keywords: letters in a file's name, whose meaning each maildir sets for itself."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from string import ascii_lowercase

from spamscore.files.private import private
from spamscore.files.replacing import replace

_KEYWORDS = "dovecot-keywords"
_LOCK = "dovecot-uidlist.lock"  # which Dovecot holds to change the keywords too


def translated(letters: str, *, source: str, target: str) -> str | None:
    """The flags that say the same in the target maildir. None if there can be none just now."""
    meanings = _keywords_in(source) if letters != letters.upper() else {}
    wanted = {meanings[letter] for letter in letters if letter in meanings}
    if not wanted:
        return letters
    with suppress(FileExistsError), _locked(target):
        known = _keywords_in(target)
        missing = sorted(wanted - set(known.values()))
        free = [letter for letter in ascii_lowercase if letter not in known]
        if len(missing) > len(free):
            return None
        if missing:
            known |= dict(zip(free, missing, strict=False))
            _write(known, target, mode_of=source)
        letter_of = {keyword: letter for letter, keyword in known.items()}
        renamed = (letter_of[meanings[each]] if each in meanings else each for each in letters)
        return "".join(sorted(renamed))
    return None


def _keywords_in(maildir: str) -> dict[str, bytes]:
    try:
        with open(os.path.join(maildir, _KEYWORDS), "rb", opener=private) as file:
            lines = re.findall(rb"(?m)^(1?\d|2[0-5]) (.+)$", file.read())
    except FileNotFoundError:
        return {}
    return {ascii_lowercase[int(number)]: keyword for number, keyword in lines}


def _write(keywords: dict[str, bytes], maildir: str, *, mode_of: str) -> None:
    lines = (b"%d %s\n" % (ascii_lowercase.index(key), keywords[key]) for key in sorted(keywords))
    path = os.path.join(maildir, _KEYWORDS)
    replace(path, b"".join(lines))
    shutil.copymode(os.path.join(mode_of, _KEYWORDS), path)


@contextmanager
def _locked(maildir: str) -> Iterator[None]:
    """Raises FileExistsError while Dovecot has the lock."""
    path = os.path.join(maildir, _LOCK)
    with open(path, "x", opener=private) as file:  # by this, Dovecot knows a dead holder's lock
        file.write(f"{os.getpid()}:{os.uname().nodename}")
    try:
        yield
    finally:
        os.unlink(path)
