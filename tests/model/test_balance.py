import pty
import re
import subprocess

import pytest
from rich.cells import cell_len
from support import UNSEEN_SPAM, Spamscore, made_up, maildir

PLAIN = {"COLUMNS": "80", "LANG": "C.UTF-8"}


def test_the_running_tally_ends_at_the_score(trained):
    text = trained.text("explain", stdin=UNSEEN_SPAM, env=PLAIN)
    rows = re.findall(r"(?m)([+-]\d+\.\d\d) .*│.* ([+-]\d+\.\d\d)$", text)
    score = trained.bits(UNSEEN_SPAM)
    assert float(rows[-1][1]) == pytest.approx(score, abs=0.006)
    assert sum(float(bits) for bits, _ in rows) == pytest.approx(score, abs=0.1)
    assert f"spam from {trained.json('status')['thresholds']['spam']:+.1f}" in text
    assert "\x1b" not in text


def test_wide_words_markup_and_control_characters_stay_text_within_80_columns(tmp_path):
    headers = "Content-Type: text/plain; charset=utf-8\nX-Mailer: [bold]\n"
    headers += f"X-Long-Header-Name: {'y' * 60}\n"
    spam = [made_up("spam", n, headers=headers, text="无料登录 [/]") for n in range(12)]
    maildir(tmp_path / "mail", [made_up("ham", n) for n in range(12)])
    maildir(tmp_path / "mail/.Junk", spam)
    command = Spamscore(tmp_path / "home")
    command.run("train", tmp_path / "mail")
    probe = b"Subject: [red]\x1b[2J =?utf-8?q?=07=E2=80=AE?=\n" + spam[0]
    text = command.text("explain", "--rows", "60", stdin=probe, env=PLAIN)
    for expected in ("x-mailer:=[bold]", "mark:[/]", "无料", r"[red]\x1b[2J \x07\u202e"):
        assert expected in text
    assert max(map(cell_len, text.splitlines())) <= 80
    assert len({cell_len(line.partition("│")[0]) for line in text.splitlines() if "│" in line}) == 1


def test_an_ascii_terminal_gets_ascii_bars(trained):
    text = trained.text("explain", stdin=UNSEEN_SPAM, env={"PYTHONIOENCODING": "ascii"})
    assert "|###" in text


def test_classify_draws_the_balance_on_a_terminal(trained):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as output:
        subprocess.run(trained.argv("classify"), input=UNSEEN_SPAM, stdout=output, check=True)
        shown = terminal.read(65536)
    assert b"prior (head start)" in shown
    assert b"X-Spamscore" not in shown
