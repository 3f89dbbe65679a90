import json
import os
import re
import shutil
import stat
import subprocess

import numpy as np
import pytest
from support import SAMPLE, Spamscore, account, made_up, maildir, program

from spamscore import Classifier, train
from spamscore.config.settings import Config
from spamscore.evaluation.corpus_list import from_corpus_list
from spamscore.evaluation.result import replay_of
from spamscore.evaluation.trials import Outcome, replay_trials, run_trials
from spamscore.fit import from_lessons
from spamscore.fit.methods import METHODS
from spamscore.lessons.lesson import Basis, Label, Lesson, Step

HOSTILE = "<script>alert(1)</script><img src=x> \x1b[2J [bold]winner"


def index_of(folder, messages):
    (folder / "data").mkdir(parents=True)
    for number, (_, raw) in enumerate(messages):
        (folder / f"data/{number}").write_bytes(raw)
    lines = [f"{label} data/{number}\n" for number, (label, _) in enumerate(messages)]
    (folder / "index").write_text("".join(lines))
    return folder / "index"


def alternating(each):
    return [(label, made_up(label, n)) for n in range(each) for label in ("ham", "spam")]


def checked(label, number):
    """With a report from the user's own server, so that the sender network has a say."""
    result = "pass" if label == "ham" or number % 4 == 0 else "fail"
    report = f"Authentication-Results: mx.example.net; dmarc={result} header.from={label}.example\n"
    return made_up(label, number, headers=report)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def misfiled(tmp_path):
    """An account whose inbox holds one spam."""
    raw = made_up("spam", 500).replace(b"Subject:", f"Subject: {HOSTILE}".encode())
    (path,) = maildir(account(tmp_path / "mail", each=40), [raw])
    return path


@pytest.mark.parametrize("method", METHODS)
def test_the_replay_scores_exactly_as_training_and_delivery_do(tmp_path, monkeypatch, method):
    monkeypatch.setattr(from_lessons, "NEWEST_OF_A_CLASS", 25)  # so that old lessons age out
    dates = [(7 * number) % 45 for number in range(45)]  # not the order of arrival
    messages = [(label, checked(label, n)) for n in dates for label in ("ham", "spam")]
    messages.insert(50, messages[3])
    mail = from_corpus_list(index_of(tmp_path, messages), None)
    trials, home = replay_trials(mail.lessons), tmp_path / "home"
    found = run_trials(mail, Config(str(home / "config.toml")), [(method, t) for t in trials])

    assert [len(trial.learned) for trial in trials] == [40, 65, 90]
    for trial, outcome in zip(trials, found, strict=True):
        paths = {label: tmp_path / label for label in ("spam", "ham")}
        for row in trial.learned:
            paths[messages[row][0]].mkdir(exist_ok=True)
            shutil.copy2(tmp_path / f"data/{row}", paths[messages[row][0]])
        train(**paths, home=home, method=method)
        delivered = [Classifier(home).tally(messages[row][1]) for row in trial.scored]
        assert outcome.bits.tolist() == [tally.bits for tally in delivered]
        assert outcome.thresholds == delivered[0].thresholds
        assert method != "weighed" or all(tally.other for tally in delivered)


def test_the_work_of_a_replay_grows_no_faster_than_the_mail():
    pair = [Lesson("", steps=(Step(1, label, Basis.FILED),)) for label in Label]
    trials = replay_trials(pair * 100_000)
    assert sum(len(trial.learned) for trial in trials) < 10 * 200_000
    assert [row for trial in trials for row in trial.scored] == list(range(40, 200_000))


def test_lessons_and_their_account_give_the_same_and_nothing_changes(trained, fresh):
    shutil.rmtree(trained.home / "cache")
    before = contents(trained.home)
    from_lessons = trained.json("evaluate")
    assert from_lessons == fresh.json("evaluate", SAMPLE) == trained.json("evaluate", SAMPLE)
    assert from_lessons["roc_error"]["share"] < 0.1
    assert contents(trained.home) == before
    assert not fresh.home.exists()


def test_an_account_that_was_scanned_before_is_read_again(trained):
    assert trained.json("evaluate", SAMPLE) == trained.json("evaluate")


def test_labelled_paths_are_replayed_by_date(fresh, tmp_path):
    for label in ("spam", "ham"):
        maildir(tmp_path / label, [made_up(label, number) for number in range(30)])
    found = fresh.json("evaluate", "--spam", tmp_path / "spam", "--ham", tmp_path / "ham")
    assert (found["scored"], found["ham_junked"]["of"], found["spam_missed"]["of"]) == (20, 10, 10)


def test_an_index_sets_the_order_and_a_class_never_scored_is_said_so(fresh, tmp_path):
    index = index_of(tmp_path, sorted(alternating(30)))
    done = fresh.run("evaluate", index, "--json", "--report", tmp_path / "page.html")
    found = json.loads(done.stdout)
    assert (found["scored"], found["ham_junked"]["of"], found["roc_error"]) == (10, 0, None)
    assert b"all the ham is among the first 50" in done.stderr
    assert "0 of 0" in fresh.text("evaluate", index)


def test_no_message_is_scored_by_its_own_lesson(fresh, tmp_path):
    # Only its own number tells a message's label.
    messages = [
        (("ham", "spam")[n % 2], f"Subject: note\n\nword{n}a word{n}b\n".encode())
        for n in range(120)
    ]
    found = fresh.json("evaluate", index_of(tmp_path, messages), "--method", "logistic")
    assert 0.3 < found["roc_error"]["share"] < 0.7


def test_each_step_is_judged_by_its_own_thresholds():
    steps = [Outcome(np.array([6.0, -9.0]), {"spam": spam, "ham": 0}) for spam in (8, 5, 5)]
    replay = replay_of("weighed", steps, is_spam=np.array([True, False] * 23))
    assert (replay.spam_unsure.count, replay.spam_unsure.of) == (1, 3)
    assert replay.thresholds["spam"] == 5


def test_the_configured_thresholds_decide(trained):
    trained.configure("[thresholds]\nspam = -500\nham = -600\n")
    found = trained.json("evaluate")
    assert found["thresholds"] == {"spam": -500, "ham": -600}
    assert (found["ham_junked"]["share"], found["spam_unjunked"]["count"]) == (1, 0)


def test_all_methods_are_compared_with_the_homes_own_first(trained):
    trained.run("train", "--method", "logistic")
    found = trained.json("evaluate", "--method", "all")
    by_name = {replay["method"]: replay for replay in found["methods"]}
    assert (found["method"], set(by_name)) == ("logistic", set(METHODS))
    alone = trained.json("evaluate", "--method", "noisy-or")
    assert by_name["noisy-or"]["histogram"] == alone["histogram"] != found["histogram"]


@pytest.mark.parametrize("method", ["weighed", "logistic"])
def test_a_wrong_label_heads_the_misfiled(fresh, tmp_path, misfiled, method):
    suspect = fresh.json("evaluate", tmp_path / "mail", "--method", method)["misfiled"][0]
    assert (suspect["path"], suspect["label"]) == (str(misfiled), "ham")


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_the_text_fits_80_columns_and_mail_cannot_steer_it(fresh, tmp_path, misfiled, encoding):
    environment = os.environ | {"COLUMNS": "80", "PYTHONIOENCODING": encoding}
    text = fresh.text("evaluate", tmp_path / "mail", "--method", "all", env=environment)
    lines = text.splitlines()
    assert f"    {misfiled}" in lines
    assert max(len(line) for line in lines if str(tmp_path) not in line) <= 80
    assert re.search(r"spam from \+[\d.]+ bits", text)
    assert "<script>alert(1)" in text
    assert "\x1b" not in text


def test_the_page_is_private_and_a_browser_shows_mail_as_text(fresh, tmp_path, misfiled):
    page = tmp_path / "page.html"
    page.write_text("an older page")
    page.chmod(0o644)
    fresh.run("evaluate", tmp_path / "mail", "--report", page)
    assert stat.S_IMODE(page.stat().st_mode) == 0o600

    quiet = "gpu quic background-networking component-update sync"
    browser = [program("chromium"), "--headless", "--no-first-run", "--dump-dom"]
    browser += [f"--disable-{name}" for name in quiet.split()]
    browser += [f"--user-data-dir={tmp_path / 'browser'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    shown = subprocess.run(
        [*browser, page.as_uri()], capture_output=True, text=True, check=True, timeout=120
    ).stdout
    for plot in ("ROC curve", "Calibration plot", "Learning curve"):
        assert f'aria-label="{plot}"' in shown
    assert "&lt;script&gt;alert(1)&lt;/script&gt;&lt;img src=x&gt;" in shown
    assert not any(mark in shown for mark in ("<script", "<img", "<link", "href=", "url(", "\x1b"))


def test_a_file_that_is_not_mail_is_skipped_by_name(fresh, tmp_path):
    done = fresh.run("evaluate", index_of(tmp_path, [*alternating(25), ("ham", b"")]), "--json")
    assert json.loads(done.stdout)["ham"] == 25
    assert b"data/50: empty" in done.stderr


@pytest.mark.parametrize(
    ("index", "arguments", "complaint"),
    [
        ("", [], "too little mail to evaluate: 0 spam and 0 ham"),
        ("ham inbox\n", ["index"], "0 spam and 1 ham"),
        ("ham inbox\n\njunk inbox\n", ["index"], "index, line 3: write 'ham PATH'"),
        ("ham gone\n", ["index"], "index, line 1: no such file"),
        ("ham inbox\n", ["index", "--spam", "inbox"], "give it alone"),
        ("", ["nowhere"], "no such path"),
        ("", ["--report", "inbox"], "ends in .html"),
        ("", ["--report", "nowhere/page.html"], "cannot write nowhere/page.html"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(tmp_path, index, arguments, complaint):
    (tmp_path / "index").write_text(index)
    (tmp_path / "inbox").write_bytes(made_up("ham", 0))
    before = contents(tmp_path)
    done = Spamscore(tmp_path / "home").run("evaluate", *arguments, code=1, cwd=tmp_path)
    (line,) = done.stderr.decode().splitlines()
    assert complaint in line
    assert contents(tmp_path) == before
