"""Coverage-guided fuzzing of the way from bytes to stamp. Arguments go to libFuzzer."""

from __future__ import annotations

import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spamscore.score.classifier import Classifier

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "corpora/sample"
FIXTURES = ROOT / "tests/mail/fixtures"
SCRATCH = ROOT / "build/fuzz"
ORIGINALS = [path.read_bytes() for path in sorted(FIXTURES.glob("*.eml"))]

# Pieces of syntax that random bytes would seldom spell.
PIECES = [
    *(b"\n", b"\r\n", b"\r", b"\n\n", b"\n ", b"\0", b"\xff", b"\xef\xbb\xbf", b"From ", b">From "),
    *(b"=?utf-7?q?+2AA-?=", b"=?", b"?=", b"=\n", b"--", b'"', b";", b"*0*=", b"''", b"\x1b$B"),
    *(b"Content-Type: message/rfc822\n", b"Content-Type: text/html\n", b"; charset=utf-16"),
    *(b"Content-Type: multipart/digest; boundary=cut\n", b"Content-Transfer-Encoding: base64\n"),
    *(b"<style>", b"<svg>", b"<!--", b"<table>", b"&#xD800;", b" style='color:rgba(", b"http://["),
    *(
        b"<style>p{",
        b"@media (",
        b":is(",
        b"var(--a)",
        b"--a:",
        b"calc(",
        b"color:lab(",
        b"\\",
        b"}",
    ),
    *(
        b"Content-Type: text/calendar\n",
        b"%PDF-",
        b"/URI(",
        b"?u=http%3A//",
        b"-----BEGIN PGP A-----",
    ),
    *(text.encode() for text in ("\u0301", "\u200b", "\u202e", "а", "漢", "🅰", "²", "İ")),
]


def seeds() -> list[bytes]:
    paths = [*FIXTURES.glob("*.eml"), *SAMPLE.glob("**/cur/*"), *SAMPLE.glob("**/new/*")]
    return [path.read_bytes() for path in sorted(paths)]


def mutated(chance: random.Random) -> bytes:
    """A fixture with a few pieces changed, for the seeded tests."""
    raw = chance.choice(ORIGINALS)
    for _ in range(chance.randint(1, 8)):
        line_starts = [0, *(place + 1 for place, byte in enumerate(raw) if byte == ord("\n"))]
        start = chance.choice([0, chance.choice(line_starts), chance.randint(0, len(raw))])
        end = start + chance.choice([0, 0, 0, 1, 1, 5, 5, 40, 40, len(raw)])
        other = chance.choice(ORIGINALS)
        borrowed = other[chance.randrange(len(other)) :][:60]
        new = chance.choice([b"", chance.randbytes(2), borrowed, *chance.sample(PIECES, 3)])
        raw = raw[:start] + new + raw[end:]
    return raw


def check_laws(classifier: Classifier, raw: bytes) -> None:
    """Raises if the message does, if stamping changes it, or if its line ends matter."""
    from spamscore.mail.identity import arrival_of, identity_of
    from spamscore.mail.read import read_message
    from spamscore.words import words_of

    def reading(data: bytes) -> tuple[str, float | None, bytes]:
        message = read_message(data)
        return identity_of(message), arrival_of(message), "\n".join(words_of(message)).encode()

    classifier.tally(raw)  # `stamp` would catch what this raises
    stamped = classifier.stamp(raw)
    lines = classifier.judge(raw)[1]
    assert "; bits=" in lines[0], lines
    assert all(re.fullmatch("[ -~]{1,998}", line) for line in lines), lines
    stamps = ["".join(line + end for line in lines).encode() for end in ("\n", "\r\n")]
    assert any(stamp in stamped for stamp in stamps), "the stamp is missing"
    expected = reading(raw)
    if b"x-spamscore-" not in raw.lower():
        assert any(stamped.replace(stamp, b"", 1) == raw for stamp in stamps), "bytes changed"
        assert reading(stamped) == expected, "stamping changed words or identity"
        assert classifier.stamp(stamped) == stamped, "a second stamp changed the message"
    if b"\r" not in raw:
        assert reading(raw.replace(b"\n", b"\r\n")) == expected, "CRLF changed words or identity"


def main() -> None:
    import atheris

    # Some modules load on first need, which would be too late to instrument them.
    with atheris.instrument_imports(include=["spamscore"]):
        import spamscore.mail.attachments.invitation
        import spamscore.mail.attachments.kinds
        import spamscore.mail.attachments.pdf
        import spamscore.mail.html.colour_spaces
        import spamscore.mail.html.reader
        import spamscore.mail.html.sheet
        import spamscore.words.armour
        import spamscore.words.display_names
        import spamscore.words.fold
        import spamscore.words.redirects  # noqa: F401
        from spamscore.score.classifier import Classifier

    home, corpus, dictionary = SCRATCH / "home", SCRATCH / "corpus", SCRATCH / "dictionary"
    shutil.rmtree(home, ignore_errors=True)
    corpus.mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, "-m", "spamscore", "train", "--home", home, SAMPLE], check=True)
    for number, raw in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(raw)
    escaped = ("".join(f"\\x{byte:02x}" for byte in piece) for piece in PIECES)
    dictionary.write_text("".join(f'"{piece}"\n' for piece in escaped))

    classifier = Classifier(home, many=True)
    options = [f"-dict={dictionary}", f"-artifact_prefix={SCRATCH}/", "-timeout=10", *sys.argv[1:]]
    atheris.Setup([sys.argv[0], *options, str(corpus)], lambda raw: check_laws(classifier, raw))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
