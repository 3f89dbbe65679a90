import bz2
import gzip
import io
import json
import lzma
import os
import re
import sys
from pathlib import Path

import pytest
from support import Spamscore, made_up, maildir

from spamscore.mail.identity import identity_of
from spamscore.mail.read import read_message
from spamscore.mailboxes.mailbox import VANISHED
from spamscore.mailboxes.mbox import split_mbox
from spamscore.mailboxes.sources import files_at, map_messages
from spamscore.words import words_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ENVELOPE = b"From ada@example.org Tue Mar  4 09:15:00 2025\n"
QUOTING = b"\nFrom here at 10:30 we walk\nNote: boots\n>From there\n\n" + ENVELOPE + b"To: x\n"
MESSAGES = [made_up("ham", 0), made_up("ham", 1) + QUOTING, "Subject: Grüße\n".encode()]


def quoted(raw, pattern=rb"(?m)^(>*From )"):
    return re.sub(pattern, rb">\1", raw)


MBOXES = {
    "mboxrd": lambda raw: ENVELOPE + quoted(raw),
    "mboxo": lambda raw: ENVELOPE + quoted(raw, rb"(?m)^(From )"),
    "thunderbird": lambda raw: b"From \nX-Mozilla-Status: 0001\n" + quoted(raw),
    "takeout": lambda raw: (
        b"From 17@xxx Tue Mar 04 09:15:00 +0000 2025\nX-GM-THRID: 17\nX-Gmail-Labels: Inbox\n"
        + quoted(raw)
    ),
}


def reading(raw):
    message = read_message(raw)
    return identity_of(message), words_of(message)


def assert_holds_the_messages(path):
    found = map_messages(lambda each: each.fault or reading(each.raw), files_at([path]))
    assert list(found) == [reading(raw) for raw in MESSAGES]


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("variant", MBOXES)
@pytest.mark.parametrize("name", ["Subscriptions", "2024", "Courier"])
def test_every_mbox_variant_gives_the_same_words_and_identity(tmp_path, ended, variant, name):
    write(tmp_path / name, ended(b"\n".join(map(MBOXES[variant], MESSAGES))))
    write(tmp_path / f"{name}.msf", b"an index")
    assert_holds_the_messages(tmp_path)
    assert_holds_the_messages(tmp_path / name)


def test_content_length_keeps_an_unquoted_body_whole(tmp_path, ended):
    def entry(raw):
        body = ended(raw.partition(b"\n\n")[2])
        return ended(ENVELOPE + b"Content-Length: %d\n%s\n" % (len(body), raw))

    assert_holds_the_messages(write(tmp_path / "mboxcl2", b"".join(map(entry, MESSAGES))))


def test_a_wrong_content_length_swallows_no_message(tmp_path, ended):
    entries = [ENVELOPE + b"Content-Length: 300\n" + quoted(raw) for raw in MESSAGES]
    assert_holds_the_messages(write(tmp_path / "mbox", ended(b"\n".join(entries))))


@pytest.mark.parametrize(
    "name",
    ["cur/{}.host:2,S", ".Lists.Choir/new/{}.host", "Lists/Choir/cur/{}!2,S", "{}", "#{} a.eml"],
)
def test_a_file_of_one_message_is_never_split(tmp_path, ended, name):
    for number, raw in enumerate(MESSAGES, 1):
        write(tmp_path / name.format(number), ended(ENVELOPE + raw))
    write(tmp_path / "dovecot.index.log", b"\0\1")
    write(tmp_path / ".mh_sequences", b"unseen: 1\n")
    assert_holds_the_messages(tmp_path)


def test_a_maildir_is_read_without_its_tmp_and_without_waiting_on_a_pipe(tmp_path, ended):
    maildir(tmp_path, map(ended, MESSAGES))
    write(tmp_path / "tmp/half", MESSAGES[0])
    os.mkfifo(tmp_path / "cur/pipe")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert_holds_the_messages(tmp_path)


def test_a_subfolder_called_new_hides_no_files(tmp_path, ended):
    for name, raw in zip(["new/a.eml", "b.eml", "c.txt"], MESSAGES, strict=True):
        write(tmp_path / name, ended(raw))
    assert_holds_the_messages(tmp_path)


def test_emlx_is_read_without_its_property_list(tmp_path, ended):
    for number, raw in enumerate(map(ended, MESSAGES)):
        path = tmp_path / f"Inbox.mbox/A1/Data/Messages/{number}.emlx"
        write(path, b"%-10d\n%s<plist><dict/></plist>\n" % (len(raw), raw))
    assert_holds_the_messages(tmp_path)


@pytest.mark.parametrize("library", [gzip, bz2, lzma, zstd])
def test_compression_is_known_by_content(tmp_path, ended, library):
    maildir(tmp_path / "maildir", [library.compress(ended(raw)) for raw in MESSAGES])
    assert_holds_the_messages(tmp_path / "maildir")
    mbox = ended(b"\n".join(map(MBOXES["mboxrd"], MESSAGES)))
    assert_holds_the_messages(write(tmp_path / "archive", library.compress(mbox)))


def test_standard_input_and_a_numbered_message_score_as_the_file_does(sample_home, tmp_path, ended):
    command = Spamscore(sample_home)
    mbox = ended(b"\n".join(map(MBOXES["mboxrd"], MESSAGES)))
    expected = command.json("explain", write(tmp_path / "a.eml", MESSAGES[1]))["bits"]
    assert command.bits(ended(ENVELOPE + MESSAGES[1])) == expected
    assert command.json("explain", f"{write(tmp_path / 'mbox', mbox)}#2")["bits"] == expected
    lines = command.text("classify", "-", "--json", stdin=mbox).splitlines()
    assert (len(lines), json.loads(lines[1])["bits"]) == (3, expected)


def test_a_file_that_vanishes_is_reported_and_the_rest_are_read(tmp_path):
    gone, *_ = maildir(tmp_path, MESSAGES)
    files = files_at([tmp_path])
    gone.unlink()
    assert list(map_messages(lambda each: each.fault, files)) == [VANISHED, None, None]


def test_files_that_are_not_mail_are_reported_and_never_learned(trained, tmp_path):
    strays = {
        "encrypted": b"CRYPTED\x03\x07\x02\0\0",
        "not mail": b"notes.tar\0\0\0\nFrom: ada@example.org\n\n",
        "empty": b"",
        "damaged compression": gzip.compress(MESSAGES[0])[:40],
    }
    paths = maildir(tmp_path / "box", [*strays.values(), MESSAGES[0]])
    before = [(path.stat().st_mtime_ns, path.read_bytes()) for path in paths]
    done = trained.run("classify", tmp_path / "box")
    assert len(done.stdout.splitlines()) == 1
    for line, reason, path in zip(done.stderr.decode().splitlines(), strays, paths, strict=False):
        assert reason in line and str(path) in line
    assert len(done.stderr.splitlines()) == len(strays)
    lessons = trained.json("status")["ham"]
    trained.run("train", "--ham", tmp_path / "box")
    assert trained.json("status")["ham"] == lessons + 1
    after = sorted(filter(Path.is_file, (tmp_path / "box").rglob("*")))
    assert [(path.stat().st_mtime_ns, path.read_bytes()) for path in after] == before


def test_an_mbox_with_bare_cr_line_ends_is_reported_and_not_read_as_one_message(tmp_path):
    mbox = b"\n".join(map(MBOXES["mboxrd"], MESSAGES)).replace(b"\n", b"\r")
    files = files_at([write(tmp_path / "mbox", mbox)])
    assert list(map_messages(lambda each: "bare CR" in each.fault.reason, files)) == [True]


def test_an_mbox_splits_alike_wherever_its_reads_end(ended):
    class Dripping(io.BytesIO):
        def read1(self, _):
            return self.read(size)

    entries = [ended(ENVELOPE + quoted(raw) + b"\n") for raw in MESSAGES]
    envelope, rest = ended(ENVELOPE), b"".join(entries).removeprefix(ended(ENVELOPE))
    for size in range(1, 2 * len(ENVELOPE)):
        assert list(split_mbox(envelope, Dripping(rest))) == entries, size
