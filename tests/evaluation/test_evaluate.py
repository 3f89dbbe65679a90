import json
import os
import re
import shutil
import stat
import subprocess

import numpy as np
import pytest
from evaluation.corpus_lists import alternating, index_of
from support import SAMPLE, Spamscore, account, made_up, maildir, program

from spamscore import Classifier, train
from spamscore.config.settings import Config
from spamscore.evaluation.corpus_list import from_corpus_list
from spamscore.evaluation.result import replay_of
from spamscore.evaluation.trials import Outcome, held_out_trials, outcome_of, replay_trials
from spamscore.fit import from_lessons
from spamscore.fit.methods import METHODS
from spamscore.lessons.lesson import Basis, Label, Lesson, Step

HOSTILE = "<script>alert(1)</script><img src=x> \x1b[2J [bold]winner"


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
    config = Config(str(home / "config.toml"))

    assert [len(trial.learned) for trial in trials] == [40, 65, 90]
    for trial in trials:
        outcome = outcome_of(mail, config, method, trial)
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
        maildir(tmp_path / label, [made_up(label, number) for number in range(40)])
    found = fresh.json("evaluate", "--spam", tmp_path / "spam", "--ham", tmp_path / "ham")
    assert (found["scored"], found["ham_junked"]["of"], found["spam_missed"]["of"]) == (40, 20, 20)


def test_an_index_sets_the_order_and_a_class_never_scored_is_said_so(fresh, tmp_path):
    index = index_of(tmp_path, sorted(alternating(40)))
    done = fresh.run("evaluate", index, "--json", "--report", tmp_path / "page.html")
    found = json.loads(done.stdout)
    assert (found["scored"], found["ham_junked"]["of"], found["roc_error"]) == (20, 0, None)
    assert b"all the ham is among the first 60" in done.stderr
    assert "0 of 0" in fresh.text("evaluate", index)


@pytest.mark.parametrize(("count", "in_order"), [(120, True), (70, False)])
def test_no_message_is_scored_by_its_own_lesson(fresh, tmp_path, count, in_order):
    # Only its own number tells a message's label.
    messages = [
        (("ham", "spam")[n % 2], f"Subject: note\n\nword{n}a word{n}b\n".encode())
        for n in range(count)
    ]
    found = fresh.json("evaluate", index_of(tmp_path, messages), "--method", "logistic")
    assert found["in_order"] == in_order
    assert 0.3 < found["roc_error"]["share"] < 0.7


@pytest.mark.parametrize("spams", [10, 15, 39])
def test_a_few_spams_are_all_scored_and_the_answer_is_called_rough(fresh, tmp_path, spams):
    maildir(tmp_path / "mail", [made_up("ham", number) for number in range(60)])
    maildir(tmp_path / "mail/.Junk", [made_up("spam", 60 - number) for number in range(spams)])
    found = fresh.json("evaluate", tmp_path / "mail", "--report", tmp_path / "page.html")
    assert (found["spam_junked"]["of"], found["ham_junked"]["of"]) == (spams, 60)
    assert (found["spam_missed"]["count"], found["learning_curve"]) == (0, [])
    warning = f"With only {spams} spams, this is a rough guide."
    assert warning in fresh.text("evaluate", tmp_path / "mail")
    assert warning in (tmp_path / "page.html").read_text()


def test_a_fold_holds_out_every_copy_of_its_messages(tmp_path):
    messages = alternating(12)
    lessons = from_corpus_list(index_of(tmp_path, messages * 2), None).lessons
    trials = held_out_trials(lessons)
    assert sorted(row for trial in trials for row in trial.scored) == list(range(48))
    for trial in trials:
        assert {row % 24 for row in trial.learned}.isdisjoint(row % 24 for row in trial.scored)


def test_little_mail_from_different_periods_is_said_to_be_so(fresh, tmp_path):
    done = fresh.run("evaluate", index_of(tmp_path, sorted(alternating(15))))
    assert b"all the ham comes first" in done.stderr


def test_too_few_lessons_for_any_verdict_are_refused_with_the_reason(fresh, tmp_path):
    done = fresh.run("evaluate", account(tmp_path / "mail", each=9), code=1)
    assert b"calls all mail unsure until it has 10 of each" in done.stderr


def test_each_step_is_judged_by_its_own_thresholds():
    steps = [
        Outcome(np.array([row, row + 1]), np.array([6.0, -9.0]), {"spam": spam, "ham": 0})
        for row, spam in ((40, 8), (42, 5), (44, 5))
    ]
    is_spam = np.array([True, False] * 23)
    replay = replay_of("weighed", steps, is_spam, in_order=True, doubted=np.zeros(0, int))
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


def test_only_planted_errors_are_listed_though_other_mail_is_hard(fresh, tmp_path):
    hard = [
        (label, f"Subject: note {n}\n\nwinner meeting\n".encode())
        for n, label in enumerate(["ham", "spam"] * 5)
    ]
    messages, planted = alternating(80), [11, 40, 67, 98, 123, 150]
    for row in planted:
        label, raw = messages[row]
        messages[row] = ("ham" if label == "spam" else "spam", raw)
    found = fresh.json("evaluate", index_of(tmp_path, messages + hard))
    suspects = found["misfiled"]
    assert {each["path"] for each in suspects} == {f"{tmp_path}/data/{n}" for n in planted}
    chances = [each["chance_wrong"] for each in suspects]
    assert chances == sorted(chances, reverse=True)
    assert all((each["bits"] > 0) == (each["label"] == "ham") for each in suspects)
    assert len(fresh.json("evaluate", tmp_path / "index", "--misfiled", 2)["misfiled"]) == 2


def test_right_labels_get_no_list_and_none_is_made_unless_asked(fresh, tmp_path):
    index = index_of(tmp_path, alternating(45))
    assert "doubts no label" in fresh.text("evaluate", index)
    assert "doubt" not in fresh.text("evaluate", index, "--misfiled", 0)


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
