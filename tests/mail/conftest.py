import pytest

from spamscore.mail.read import read_message
from spamscore.words import words_of


@pytest.fixture
def words(ended):
    """The words of a made-up message with this body, in the line ends under test."""

    def of(body="", kind="text/plain; charset=utf-8", encoding="8bit", headers="Subject: note\n"):
        head = ended(headers) + ended(f"From: ada@example.org\nContent-Type: {kind}\n")
        raw = head + ended(f"Content-Transfer-Encoding: {encoding}\n\n") + ended(body)
        return set(words_of(read_message(raw)))

    return of
