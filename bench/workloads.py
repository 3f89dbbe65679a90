"""The mail on which speed is measured: some to learn, and some that is then unseen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.copies import with_new_identity
from bench.corpus import Corpus, Message

MOST_LESSONS = 20_000
ENOUGH_HTML = 6_000  # messages; with these, starting up is under a tenth of any bulk job
_HTML = re.compile(rb"(?i)content-type: *text/html")
_SAMPLE = 100
_MOSTLY = 0.75


@dataclass(frozen=True)
class Workload:
    name: str
    lessons: Sequence[Message]
    unseen: Sequence[Message]

    @property
    def title(self) -> str:
        return f"{self.name}: {len(self.lessons):,} lessons, {len(self.unseen):,} unseen"


def largest(corpora: Sequence[Corpus]) -> Workload:
    corpus = max(corpora, key=lambda each: len(each.messages))
    learned = min(MOST_LESSONS, 2 * len(corpus.messages) // 3)
    return Workload(corpus.name, corpus.messages[:learned], corpus.messages[learned:])


def recent_html(corpora: Sequence[Corpus], scratch: Path) -> Workload | None:
    """The corpora that are mostly HTML, as one. No copy of an unseen message is learned."""
    chosen = list(filter(_is_mostly_html, corpora))
    messages = [message for corpus in chosen for message in corpus.messages][:ENOUGH_HTML]
    if len({message.spam for message in messages}) < 2:
        return None
    times = round(ENOUGH_HTML / len(messages))
    lessons: list[Message] = []
    unseen: list[Message] = []
    for position in range(times * len(messages)):
        copy, number = divmod(position, len(messages))
        message, path = messages[number], scratch / str(position)
        path.write_bytes(with_new_identity(message.path.read_bytes(), copy))
        (lessons if number % 3 else unseen).append(Message(path, message.spam, position))
    names = " with ".join(corpus.name for corpus in chosen)
    return Workload(f"{names}, each message {times} times with new identities", lessons, unseen)


def _is_mostly_html(corpus: Corpus) -> bool:
    sample = corpus.messages[:: len(corpus.messages) // _SAMPLE + 1]
    with_html = sum(bool(_HTML.search(message.path.read_bytes())) for message in sample)
    return with_html >= _MOSTLY * len(sample)
