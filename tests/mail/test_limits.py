import random
import resource
import tracemalloc
from base64 import encodebytes
from collections import Counter

import pytest
from support import Spamscore

from spamscore.mail.limits import MIB
from spamscore.mail.read import read_message
from spamscore.mail.stamp import stamped, unscored_stamp
from spamscore.words import words_of
from spamscore.words.bounds import MOST_BODY_WORDS, MOST_OF_A_KIND

HEAD = b"From: ada@example.org\nSubject: rota\n"
MIXED = HEAD + b"Content-Type: multipart/mixed; boundary=cut\n\n--cut\n"
HTML = HEAD + b"Content-Type: text/html\n\n"
NEST = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"

PAST_A_LIMIT = {
    "over 64 MiB": lambda: HEAD + b"\n" + (b"beans " * 166 + b"\n") * 210_000,
    "nested over": lambda: HEAD + b"".join(NEST % (depth, depth) for depth in range(5000)),
    "HTML tags": lambda: HTML + b"<div>" * 500_000,
    "too many or too long headers": lambda: HEAD + b"X-A: b\n" * 500_000 + b"\nbeans\n",
    "too long headers": lambda: HEAD + b"X-A: " + b"b" * 20 * MIB + b"\n\nbeans\n",
    "1,000 parts": lambda: MIXED + b"\nbeans\n--cut\n" * 5000,
}
# Each would take minutes or gigabytes if a step were quadratic.
AWKWARD = {
    "a 20 MB line": lambda: HEAD + b"\n" + b"b" * 20 * MIB,
    "combining marks": lambda: HEAD + b"\na" + "\u0301\uff9e\u0f73".encode() * 120_000,
    "attributes": lambda: HTML + b"<p " + b" ".join(b"a%d" % n for n in range(140_000)) + b">",
    "unclosed fonts": lambda: HTML + b"".join(b"<p><font id=%d>b" % n for n in range(12_000)),
    "envelope lines": lambda: b"From ada\n" * 5_000_000 + HEAD,
    "quoted From lines": lambda: HEAD + b"\n" + b">From x\n" * 7_000_000,
    "a part's headers": lambda: MIXED + b"a:\n" * 5_000_000 + b"\nbeans\n--cut--\n",
    "near boundaries, deep down": lambda: (
        HEAD + b"".join(NEST % (10**depth, 10**depth) for depth in range(39)) + b"--1x\n" * 10**6
    ),
    "a padded boundary, deep down": lambda: (
        HEAD + b"".join(NEST % (depth, depth) for depth in range(39)) + b"--0%*s" % (20 * MIB, b"x")
    ),
    "doubled CRs": lambda: HEAD + b"\n" + b"be\r\r\n" * 10_000_000,
}


def confine():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))


@pytest.mark.parametrize("shape", PAST_A_LIMIT | AWKWARD)
def test_a_hostile_message_passes_whole_and_scored_within_a_gibibyte(sample_home, ended, shape):
    raw = ended((PAST_A_LIMIT | AWKWARD)[shape]())
    done = Spamscore(sample_home).run("classify", stdin=raw, preexec_fn=confine)
    start = done.stdout.index(b"X-Spamscore-Verdict:")
    stamp = done.stdout[start : start + len(done.stdout) - len(raw)]
    assert b"; bits=" in stamp
    is_whole = done.stdout.replace(stamp, b"", 1) == raw  # too large for pytest to show
    assert is_whole and not done.stderr


def test_a_message_past_a_limit_is_learned_as_it_is_scored(trained, tmp_path):
    (tmp_path / "box").mkdir()
    for number, make in enumerate(PAST_A_LIMIT.values()):
        (tmp_path / f"box/{number}.eml").write_bytes(make()[: 65 * MIB])
    raw = HTML + b"<p>xylophonic</p><!-- " + b"<" * 25_600 + b" -->"
    (tmp_path / "box/comment.eml").write_bytes(raw)
    assert trained.json("train", "--spam", tmp_path / "box")["learned"] == len(PAST_A_LIMIT) + 1
    found = trained.json("explain", stdin=raw)
    assert "HTML tags" in found["notes"][0]
    assert all(row["spam"] for row in found["words"])
    assert "xylophonic" in [row["word"] for row in found["words"]]


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        (b"application/pdf", lambda: encodebytes(bytes(25 * MIB))),
        (b"application/pdf", lambda: b"A" * 34 * MIB + b"\n"),
        (b"text/csv", lambda: b"1,2,3,4\n" * (25 * MIB // 8)),
    ],
    ids=["base64", "one line", "short lines"],
)
def test_text_after_a_25_megabyte_attachment_is_read(sample_home, ended, kind, content):
    raw = MIXED + b"Content-Type: %s\n\n%s--cut\n\nbeans\n--cut--\n" % (kind, content())
    found = Spamscore(sample_home).json("explain", stdin=ended(raw))["words"]
    assert "beans" in [row["word"] for row in found]


def test_a_flood_of_old_stamps_is_removed_in_memory_near_its_own_size():
    raw = b"X-Spamscore-Verdict:\nTo:\n" * 100_000
    tracemalloc.start()
    passed = b"".join(stamped(raw, (), unscored_stamp("none")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert passed.count(b"Verdict") == 1 and passed.count(b"To:") == 100_000
    assert peak < 3 * len(raw)


def letters(count):
    """As many distinct words."""
    return [
        str(number).translate(str.maketrans("0123456789", "ghijklpqrz")) for number in range(count)
    ]


def chinese(count):
    return "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x9FA0), k=count)))


FLOODS = {
    "Chinese text": lambda: {"text": chinese(100_000)},
    "Latin text": lambda: {"text": " ".join(letters(50_000))},
    "header names": lambda: {"headers": "".join(f"X-{word}: a b c\n" for word in letters(9000))},
    "one header": lambda: {"headers": "".join(f"Cc: {word} x{word}\n" for word in letters(9000))},
    "route": lambda: {
        "headers": "".join(f"Received: from [10.{n // 99}.{n % 99}.1]\n" for n in range(9000))
    },
    "paths": lambda: {
        "text": " ".join(
            f"https://shop.example/{'/'.join(word + end for end in 'abcdefghijkl')}"
            for word in letters(400)[100:390]
        )
    },
    "file names": lambda: {
        "parts": "".join(
            f"--cut\nContent-Type: image/png; name={'-'.join(word + end for end in 'abcdefgh')}\n\n"
            for word in letters(900)
        )
    },
}


def words_with(headers="", text="", parts=""):
    raw = (
        f"{headers}From: ada@example.org\nSubject: rota\nList-Id: <choir.example.org>\n"
        f"Content-Type: multipart/mixed; boundary=cut\n\n{parts}--cut\n\n"
        f"beans {text} https://bank.example\n--cut--\n"
    )
    return words_of(read_message(raw.encode()))


@pytest.mark.parametrize("flood", FLOODS)
def test_a_flood_of_words_is_cut_and_pushes_out_no_other_kind(flood):
    words = words_with(**FLOODS[flood]())
    kinds = Counter(word.partition(":")[0] if ":" in word else "body" for word in words)
    if flood.endswith("text"):
        assert kinds["body"] == MOST_BODY_WORDS
    else:
        del kinds["body"]
        invented = sum(count for kind, count in kinds.items() if kind.startswith("x-"))
        assert max(invented, *kinds.values()) == MOST_OF_A_KIND
    kept = {"beans", "from:ada@example.org", "subject:rota", "list-id:choir.example.org"}
    assert kept | {"url:bank.example", "mime:text/plain"} <= set(words)
