import pty
import random
import re
import subprocess

import pytest
from rich.cells import cell_len
from support import ROOT, UNSEEN_HAM, UNSEEN_SPAM, Spamscore, made_up, maildir

import spamscore
from spamscore.balance.brief import header_rows
from spamscore.balance.groups import groups_of
from spamscore.balance.meanings import in_plain_words
from spamscore.balance.sentence import sentence
from spamscore.model.format import Model, empty_model
from spamscore.model.tally import Tally
from spamscore.words.headers import KNOWN_HEADERS, OWN_KINDS

PLAIN = {"COLUMNS": "80", "LANG": "C.UTF-8"}


def test_the_running_tally_ends_at_the_score(trained):
    text = trained.text("explain", stdin=UNSEEN_SPAM, env=PLAIN)
    rows = re.findall(r"(?m)([+-]\d+\.\d\d) .*│.* ([+-]\d+\.\d\d)$", text)
    score = trained.bits(UNSEEN_SPAM)
    assert float(rows[-1][1]) == pytest.approx(score, abs=0.006)
    assert sum(float(bits) for bits, _ in rows) == pytest.approx(score, abs=0.1)
    assert f"spam from {trained.json('status')['thresholds']['spam']:+.1f}" in text
    assert "\x1b" not in text


def test_the_lines_under_a_group_add_up_to_it(trained):
    text = trained.text("explain", "--rows", "6", stdin=UNSEEN_SPAM, env=PLAIN)
    blocks = [re.findall(r"([+-]\d+\.\d\d) .*│", block) for block in re.split(r"\n(?=\S)", text)]
    assert "weaker clues" in text
    for group, *clues in (block for block in blocks if len(block) > 1):
        assert sum(map(float, clues)) == pytest.approx(float(group), abs=0.03)


def test_wide_words_markup_and_control_characters_stay_text_within_80_columns(tmp_path):
    headers = "Content-Type: text/plain; charset=utf-8\nX-Mailer: [bold]\nCc: 无料\n"
    headers += f"X-Long-Header-Name: {'y' * 60}\n"
    spam = [made_up("spam", n, headers=headers, text="无料登录 [/]") for n in range(12)]
    maildir(tmp_path / "mail", [made_up("ham", n) for n in range(12)])
    maildir(tmp_path / "mail/.Junk", spam)
    command = Spamscore(tmp_path / "home")
    command.run("train", tmp_path / "mail")
    probe = b"Subject: [red]\x1b[2J =?utf-8?q?=07=E2=80=AE?=\n" + spam[0]
    text = command.text("explain", "--rows", "60", stdin=probe, env=PLAIN)
    for expected in ("spam's: [bold]", "'[/]'", "无料", r"[red]\x1b[2J \x07\u202e"):
        assert expected in text
    assert max(map(cell_len, text.splitlines())) <= 80
    assert len({cell_len(line.partition("│")[0]) for line in text.splitlines() if "│" in line}) == 1


def test_an_ascii_terminal_gets_ascii_bars(trained):
    text = trained.text("explain", stdin=UNSEEN_SPAM, env={"PYTHONIOENCODING": "ascii"})
    assert "|###" in text


def test_text_that_the_locale_lacks_keeps_the_balance_within_the_screen(fresh, tmp_path):
    maildir(tmp_path / "mail", [made_up("ham", n) for n in range(10)])
    wide = "\u91cd\u8981\u306a\u304a\u77e5\u3089\u305b" * 3
    spam = [
        made_up("spam", n, text=wide).replace(b"Subject:", f"Subject: {wide}".encode())
        for n in range(10)
    ]
    maildir(tmp_path / "mail/.Junk", spam)
    fresh.run("train", tmp_path / "mail")
    text = fresh.text("explain", stdin=spam[0], env=PLAIN | {"PYTHONIOENCODING": "ascii"})
    assert "\\u91cd" in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("columns", [40, 60])
def test_on_a_narrow_screen_the_bars_give_way_to_the_names(trained, columns):
    text = trained.text("explain", stdin=UNSEEN_SPAM, env=PLAIN | {"COLUMNS": str(columns)})
    assert "Links and attachments" in text
    assert max(map(len, text.splitlines())) <= columns


def test_a_starting_point_that_outweighs_the_evidence_is_named():
    model = empty_model()
    model.spam, model.ham, model.prior_bits = 10, 10, 6.0

    def said(bits):
        model.words = {"prize": (1, 0, bits, 0.0, 3)}
        tally = Tally(model, ["prize"])
        return sentence(tally, groups_of(tally), escaped=str)

    assert said(2.0) == "Spam, mainly because of the starting point, helped by its text."
    assert said(7.0) == "Spam, mainly because of its text."


def test_classify_draws_the_balance_on_a_terminal(trained):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as output:
        subprocess.run(trained.argv("classify"), input=UNSEEN_SPAM, stdout=output, check=True)
        shown = terminal.read(65536)
    assert b"Starting point" in shown
    assert b"X-Spamscore" not in shown


GROUPS = ["sender", "route", "subject", "text", "links and attachments", "sending software"]
TELLS = {
    "sender": {"headers": "Reply-To: desk@prizes.example\n"},
    "route": {"headers": "Received: from a (unknown [203.0.113.9]) by mx.example.org\n"},
    "text": {"text": "jackpot lottery voucher bonanza"},
    "links and attachments": {"text": "<a href='https://prizes.example/claim/now'></a>"},
    "sending software": {"headers": "X-Mailer: Blaster\nX-Priority: 1\n"},
}


def alike(number, *, headers="", text=""):
    headers += "Content-Type: text/html\n"
    return f"{headers}From: a@b.example\nSubject: note\n\nn{number} hello {text}\n".encode()


@pytest.mark.parametrize("group", TELLS)
def test_the_one_difference_between_spam_and_ham_is_named_on_every_screen(fresh, tmp_path, group):
    maildir(tmp_path / "mail", [alike(n) for n in range(20)])
    maildir(tmp_path / "mail/.Junk", [alike(n, **TELLS[group]) for n in range(20, 40)])
    fresh.run("train", tmp_path / "mail")
    fresh.configure("[thresholds]\nspam = 1\n")
    probe = alike(99, **TELLS[group])
    explained = fresh.json("explain", stdin=probe)
    called = group.removesuffix(" and attachments")
    assert explained["summary"] == f"Spam, mainly because of its {called}."
    assert explained["summary"] in " ".join(fresh.text("explain", stdin=probe, env=PLAIN).split())
    bits = {row["name"]: row["bits"] for row in explained["groups"]}[group]
    stamp = fresh.text("classify", stdin=probe)
    assert re.search(rf" {group} \(.*\) {re.escape(f'{bits:+.1f}')}", stamp)


@pytest.mark.parametrize("method", ["weighed", "bernoulli", "multinomial", "logistic", "noisy-or"])
def test_groups_add_up_to_the_score_and_clues_to_their_group(tmp_path, method):
    spamscore.train(ROOT / "corpora/sample", home=tmp_path, method=method)
    for raw in (UNSEEN_SPAM, UNSEEN_HAM):
        tally = spamscore.Classifier(tmp_path).tally(raw)
        groups = groups_of(tally)
        assert sum(group.bits for group in groups) == pytest.approx(tally.bits)
        with_clues = [group for group in groups if group.clues]
        assert {group.name for group in with_clues} <= set(GROUPS)
        words = sum(word.bits for word in tally.words())
        clues = [clue for group in with_clues for clue in group.clues if not clue.is_finding]
        assert sum(clue.bits for clue in clues) == pytest.approx(words)


def test_the_balance_shows_no_raw_word_until_details_are_asked_for(trained):
    text = trained.text("explain", "--rows", "99", stdin=UNSEEN_SPAM, env=PLAIN)
    assert not re.search(r"-shape|\d/(8|16|24)\b|other words|P\(w", text)
    detailed = trained.text("explain", "--details", stdin=UNSEEN_SPAM, env=PLAIN)
    assert re.search(r"word +spam +ham +P\(w\|spam\) +P\(w\|ham\) +ratio +trust", detailed)


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("received:192.0/16", "route (spam networks: 192.0.x.x)"),
        ("received-shape:from_unknown_by_x", "route (a server with no name as in past spam)"),
        ("subject-shape:x_x_x!", "subject (starts like spam: ALL CAPITALS)"),
        ("subject:free+gift", "subject (spam words: free gift)"),
        ("from-shape:xa_<a9@a.a>", "sender (From written like spam's: has digits)"),
        ("from-shape:a@a.a", "sender (From written like spam's: no name)"),
        ("dkim-signature:d=shop.example", "sender (signed like spam: shop.example)"),
        ("url:top", "links and attachments (spam sites: any .top)"),
        ("x-priority:=1", "sending software (spam headers: x-priority)"),
    ],
)
def test_a_word_in_plain_words(word, said):
    assert in_plain_words(word, side="spam") == said


@pytest.mark.parametrize("seed", range(20))
def test_no_word_can_break_a_row_of_the_header(trained, seed):
    chance = random.Random(seed)
    kinds = ["", *(f"{kind}:" for kind in sorted({*OWN_KINDS, *KNOWN_HEADERS, "x,=?ip", "a-seal"}))]
    pieces = [*'.,;=?"@/ \n\x1béx9{}', "{side}", "d=", "-hops", "无"]
    words = {
        chance.choice(kinds) + "".join(chance.choices(pieces, k=chance.choice([0, 1, 2, 5, 90])))
        for _ in range(300)
    }
    rows = {word: (1, 1, chance.uniform(-1, 1), 1.0, chance.randrange(4)) for word in sorted(words)}
    model = Model(spamscore.Classifier(trained.home).model.header, rows)
    tally = spamscore.Tally(model, list(rows))
    stamped = header_rows(tally)
    assert sum(row.bits for row in stamped) == pytest.approx(tally.bits)
    for name, _ in stamped:
        assert re.fullmatch(r"[ -~]{1,140}", name)
        assert not set(name) & set(',;=?"')


def on_a_terminal(command, *arguments, env):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as output:
        subprocess.run(command.argv(*arguments), stdout=output, env=env, check=True)
        return terminal.read(65536).decode()


def test_a_list_fits_a_very_narrow_terminal(trained):
    settings = PLAIN | {"COLUMNS": "40", "NO_COLOR": "1"}
    text = on_a_terminal(trained, "classify", ROOT / "corpora/unseen/spam.eml", env=settings)
    assert max(map(cell_len, text.splitlines())) <= 40


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_a_list_names_sender_and_subject_and_fits_the_terminal(trained, tmp_path, columns):
    subject = "=?utf-8?q?=1B[2J=E6=97=A0=E6=96=99?= offer " + "long " * 40
    raw = f"From: Ada <ada@example.org>\nSubject: {subject}\n\nprize\n".encode()
    (path,) = maildir(tmp_path / ("deep" * 30), [raw])
    settings = PLAIN | {"COLUMNS": str(columns), "NO_COLOR": "1"}
    first, _, where = on_a_terminal(trained, "classify", path, env=settings).splitlines()
    assert re.match(r"\w+ +[+-][\d.]+  ada@example.org +\\x1b\[2J无料", first)
    assert where.endswith(path.name[-40:])
    assert max(map(cell_len, (first, _, where))) <= columns
    (piped,) = trained.text("classify", path, env=settings).splitlines()
    assert "ada@example.org" in piped
    assert piped.split()[-1] == str(path)
