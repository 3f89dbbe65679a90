import pytest

from bench.fuzz import seeds
from spamscore.mail.identity import identity_of
from spamscore.mail.read import read_message
from spamscore.words import words_of
from spamscore.words.headers import KNOWN_HEADERS, OWN_KINDS


def read(raw):
    message = read_message(raw)
    return words_of(message), identity_of(message)


@pytest.mark.parametrize(
    "header",
    [
        "X-SPAMSCORE-EVIDENCE: prior +1.0,\n\tbeans +2.0",
        "X-Spam-Level: *****",
        "X-Spamd-Result: default: True [9.00 / 15.00]",
        "X-DSPAM-Result: Spam",
        "X-Ham-Report: nothing found",
        "X-Forefront-Antispam-Report: SCL:9",
        "X-MS-Exchange-Organization-SCL: 9",
        "X-Gmail-Labels: =?UTF-8?Q?Ind=C3=A9sirables?=",
        "X-Mozilla-Keys: junk",
        "X-Status: F\nContent-Length: 6\nLines: 1",
    ],
)
def test_verdicts_and_bookkeeping_change_no_word_and_no_identity(ended, header):
    plain = read(ended("To: sam@example.net\nSubject: rota\n\nbeans\n"))
    assert read(ended(f"{header}\nTo: sam@example.net\nSubject: rota\n\nbeans\n")) == plain
    assert read(ended(f"To: sam@example.net\nSubject: rota\n{header}\n\nbeans\n")) == plain


@pytest.mark.parametrize(
    "tag",
    [
        *("[SPAM]", "{Spam?}", "*** SPAM ***", "*****SPAM(7.2)*****", "[Spam 9.1/5.0]", "SPAM:"),
        *("[SUSPECTED SPAM]", "[Junk] [SPAM]", "[PHISHING]", "=?utf-8?q?[SPAM]?=", "[SPAM (7.2)]"),
    ],
)
@pytest.mark.parametrize("subject", ["rota", "#1 offer", "50% *off*!", "=?utf-8?q?caf=C3=A9?=", ""])
def test_a_tag_in_the_subject_changes_no_word_and_no_identity(ended, tag, subject):
    tagged = read(ended(f"Subject: {tag} {subject}\n\nbeans\n"))
    assert tagged == read(ended(f"Subject: {subject}\n\nbeans\n"))


@pytest.mark.parametrize("subject", ["too much spam!", "[spam-talk] rota", "Virus: a history"])
def test_a_subject_about_spam_keeps_its_words(ended, subject):
    assert read_message(ended(f"Subject: {subject}\n\n")).subject == subject


def test_dates_in_headers_are_no_words(words):
    def on(date, day):
        return words(
            headers=f"Received: from a by b; {date}\nDate: {date}\nResent-Date: {date}\n"
            f"X-Queued: {date}\nX-Batch: {day}\n"
        )

    earlier = on("Tue, 4 Mar 2025 09:15:00 +0100", "2025-03-04")
    assert earlier == on("Sun, 21 Jun 2026 23:01:07 -0700 (PDT)", "2026-06-21")


@pytest.mark.parametrize("name", ["x-update-channel", "x-candidate", "x-runtime", "x-nytimes-list"])
def test_a_header_is_no_date_for_having_those_letters_in_its_name(words, name):
    assert f"{name}:beta" in words(headers=f"{name}: beta\n")


@pytest.mark.parametrize("name", ["X-Send-Time", "X-Timestamp", "X-OriginalArrivalTime", "Expires"])
def test_a_header_named_as_a_date_gives_no_words(words, name):
    assert words(headers=f"{name}: 1741076100\n") == words(headers="")


@pytest.mark.parametrize("name", [*sorted(OWN_KINDS), "x-any-shape"])
def test_a_header_cannot_write_a_word_of_another_kind(words, name):
    added = words(headers=f"{name.title()}: text\n") - words(headers="")
    assert added == {f"{name}-header:text", f"{name}-header:=text"}


def test_every_kind_of_word_is_a_headers_name_or_is_guarded():
    found = set()
    for message in map(read_message, seeds()):
        kinds = {word.partition(":")[0] for word in words_of(message) if ":" in word}
        found |= kinds - {name for name, _ in message.headers} - KNOWN_HEADERS
    assert found == OWN_KINDS
