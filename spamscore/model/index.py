"""A disposable SQLite copy of `model.json`, so that one delivery reads only its own words."""

from __future__ import annotations

import json
import os
import sqlite3
from binascii import crc32
from collections.abc import Iterator, Mapping, Sequence
from json.encoder import encode_basestring as quoted
from operator import gt

from spamscore.errors import NewerFormat
from spamscore.model.format import Model, Row, check_format, load_model

# A record holds a block of model.json's lines, since a record for each word is slow to write.
_LINES_IN_A_BLOCK = 16  # more would make each look-up read and check more
_CHECKSUM_BYTES = 8  # in hexadecimal
# Words are sought in order, so a page is needed once, and fresh memory for each is slow to get.
_PAGES_KEPT = 16
_LOOKUP = """SELECT (SELECT lines FROM blocks WHERE first <= value ORDER BY first DESC LIMIT 1)
    FROM json_each(?)"""


class IndexedModel(Model):
    """Has no `words` of its own; `lookup` asks the index."""

    def __init__(self, model_path: str, index: sqlite3.Connection, header: bytes) -> None:
        super().__init__(json.loads(header), {})
        check_format(self.header)
        self._model_path = model_path
        self._index = index

    def lookup(self, words: Sequence[str]) -> Mapping[str, Row]:
        words = sorted(words)
        try:
            blocks = self._index.execute(_LOOKUP, [json.dumps(words, ensure_ascii=False)])
            lines = []
            for word, (block,) in zip(words, blocks, strict=True):
                if not block:  # the word sorts before all that are known
                    continue
                start = _checked(block).find(f"\n{quoted(word)}:[".encode())
                if start >= 0:
                    lines.append(block[start : block.index(b"\n", start + 1)])
            found: dict[str, Row] = json.loads(b"{%s}" % b",".join(lines))
            return found
        except (sqlite3.Error, ValueError, TypeError):
            return load_model(self._model_path).words

    def is_sound(self) -> bool:
        try:
            for (block,) in self._index.execute("SELECT lines FROM blocks"):
                _checked(block)
            return bool(self._index.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
        except (sqlite3.Error, ValueError, TypeError):
            return False


def open_index(model_path: str, index_path: str) -> IndexedModel | None:
    """The index, if it was made from this very `model.json`."""
    try:
        # The file is replaced and never changed, so there is no need of a lock.
        escaped = index_path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        address = f"file:{escaped}?immutable=1"
        index = sqlite3.connect(f"{address}&mode=ro", uri=True, check_same_thread=False)
        index.execute(f"PRAGMA cache_size = {_PAGES_KEPT}")
        source, header = index.execute("SELECT source, header FROM model").fetchone()
        if source == fingerprint(model_path):
            return IndexedModel(model_path, index, _checked(header)[:-_CHECKSUM_BYTES])
    except (sqlite3.Error, OSError, ValueError, TypeError, KeyError, NewerFormat):
        pass
    return None


def index_bytes(model: Model, rows: list[bytes], model_path: str) -> bytes:
    """The index of `model`, which has been saved at `model_path`."""
    index = sqlite3.connect(":memory:")
    try:
        index.execute("CREATE TABLE model (source, header)")
        index.execute("CREATE TABLE blocks (first PRIMARY KEY, lines)")
        about = fingerprint(model_path), _with_checksum(json.dumps(model.header).encode())
        index.execute("INSERT INTO model VALUES (?, ?)", about)
        index.executemany("INSERT INTO blocks VALUES (?, ?)", _blocks(list(model.words), rows))
        index.commit()
        return index.serialize()
    finally:
        index.close()


def _blocks(words: list[str], rows: list[bytes]) -> Iterator[tuple[str, bytes]]:
    if any(map(gt, words, words[1:])):  # a model that another tool has rewritten
        rows = [row for _, row in sorted(zip(words, rows, strict=True))]
        words = sorted(words)
    for start in range(0, len(words), _LINES_IN_A_BLOCK):
        lines = b"\n".join([b"", *rows[start : start + _LINES_IN_A_BLOCK], b""])
        yield words[start], _with_checksum(lines)


def _with_checksum(data: bytes) -> bytes:
    return data + b"%08x" % crc32(data)


def _checked(record: bytes) -> bytes:
    """SQLite does not notice damage inside a value, which would change a score."""
    if int(record[-_CHECKSUM_BYTES:], 16) != crc32(record[:-_CHECKSUM_BYTES]):
        raise ValueError("damaged index")
    return record


def fingerprint(path: str) -> str:
    status = os.stat(path)
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
