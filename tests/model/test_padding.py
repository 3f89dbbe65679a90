"""Innocent text does not outweigh a spam's headers and pitch, and wanted mail stays wanted."""

import json
import random
import shutil

import pytest
from support import Spamscore, maildir

from bench.disguises import append_text, attach_text, prepend_text

LESSONS = 60
HEADER_NAMES = ("X-Mailer", "Organization", "Sender", "Reply-To", "Received")


def words(kind, count, *, among, seed):
    numbers = random.Random(f"{kind}{seed}").sample(range(among), count)
    return " ".join(kind + "".join(chr(ord("a") + int(d)) for d in str(n)) for n in numbers)


def text_of(label, number):
    count = 3 if number % 10 == 0 else 30  # as in real mail, some of it says little
    own = words(label, count, among={"ham": 1200, "spam": 200}[label], seed=number)
    return f"{own} {words('either', 10, among=50, seed=(label, number))}"


def message(label, number, text=""):
    """Both its headers and its text tell its class."""
    headers = "".join(
        f"{name}: {words(label, 4, among=12, seed=(name, number))}\n" for name in HEADER_NAMES
    )
    return (
        f"{headers}From: sender{number % 7}@{label}.example\nSubject: note\n"
        f"Message-ID: <{number}@{label}.example>\n\n{text or text_of(label, number)}\n"
    )


SPAM = message("spam", 999)
INNOCENT_TEXT = words("ham", 1000, among=1200, seed="padding")


def attach_message(raw, text):
    attached = attach_text(raw, message("ham", 998, text))
    return attached.replace("Content-Type: text/plain", "Content-Type: message/rfc822")


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("padding")
    for label in ("spam", "ham"):
        maildir(folder / label, [message(label, n).encode() for n in range(LESSONS)])
    command = Spamscore(folder / "home")
    command.run("train", "--spam", folder / "spam", "--ham", folder / "ham")
    return command


def explained(command, raw):
    found = command.json("explain", stdin=raw.encode())
    return found, sum(row["bits"] for row in found["other"] if row["name"] == "padding limit")


@pytest.mark.parametrize("pad", [prepend_text, append_text, attach_text, attach_message])
def test_padded_spam_is_junked_by_a_row_that_adds_up(command, pad):
    found, limit = explained(command, pad(SPAM, INNOCENT_TEXT))
    assert found["verdict"] == "spam"
    assert found["bits"] - limit < found["thresholds"]["ham"]
    words = sum(word["bits"] for word in found["words"])
    assert found["bits"] == pytest.approx(found["prior_bits"] + words + limit)


def test_the_balance_and_the_stamp_name_the_limit(command):
    padded = append_text(SPAM, INNOCENT_TEXT).encode()
    assert "padding limit" in command.text("explain", stdin=padded)
    assert "padding limit" in " ".join(command.text("classify", stdin=padded).split())
    assert "padding limit" not in command.text("explain", stdin=SPAM.encode())


@pytest.mark.parametrize(
    "wanted",
    [
        message("ham", 999, INNOCENT_TEXT),
        message("ham", 999, f"{text_of('ham', 999)}\n\n{SPAM}"),
        message("ham", 999, f"{INNOCENT_TEXT}\n\n{SPAM}"),
        f"From: stranger@elsewhere.test\n\n{INNOCENT_TEXT}\n",
    ],
    ids=["long", "forwarded spam", "long with forwarded spam", "long from a stranger"],
)
def test_wanted_mail_is_not_limited(command, wanted):
    found, limit = explained(command, wanted)
    assert (found["verdict"], limit) == ("ham", 0)


def test_a_model_without_the_key_has_no_limit(command, tmp_path):
    older = Spamscore(shutil.copytree(command.home, tmp_path / "home"))
    model = json.loads((older.home / "model.json").read_text())
    del model["padding"]
    (older.home / "model.json").write_text(json.dumps(model))
    padded = append_text(SPAM, INNOCENT_TEXT)
    found, limit = explained(command, padded)
    assert older.bits(padded.encode()) == pytest.approx(found["bits"] - limit)


@pytest.mark.parametrize("length", [40, 1000])
def test_the_documented_formula_gives_the_limit(command, length):
    model = json.loads((command.home / "model.json").read_text())
    padding = model["padding"]
    floor, shared, power = (model["scaling"][key] for key in ("floor", "shared", "power"))
    found, limit = explained(command, append_text(SPAM, " ".join(INNOCENT_TEXT.split()[:length])))
    headers, text = [], []
    for word in found["words"]:
        origin, colon, _ = word["word"].partition(":")
        if row := model["words"].get(word["word"]):
            (headers if colon and origin not in padding["text_origins"] else text).append(row)

    def bits(rows, among):
        whole = sum(row[3] for row in among)
        own = [sum(row[3] for row in among if row[4] == budget) for budget in range(4)]
        return sum(
            r[2] / (floor + (1 - shared) * own[r[4]] + shared * whole) ** power for r in rows
        )

    def progress(value, start, end):
        return min(1, max(0, (value - start) / (end - start)))

    every, pitch = headers + text, [row for row in text if row[4] in (1, 3)]
    lost = bits(headers, headers) + bits(pitch, every) - bits(every, every)
    suspicion = progress(sum(row[2] for row in headers), *padding["header_weight"])
    bulk = progress(sum(row[3] for row in text if row[4] in (0, 2)), *padding["text_size"])
    assert limit == pytest.approx(suspicion * bulk * lost)
