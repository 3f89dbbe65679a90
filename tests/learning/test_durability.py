import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from itertools import count

import pytest
from support import SAMPLE, UNSEEN_SPAM, Spamscore, made_up, maildir

import spamscore
from spamscore.files.lock import Lock
from spamscore.home import Home
from spamscore.lessons.sqlite import SqliteStore


def model(home):
    return (home / "model.json").read_bytes()


def sql(home, statement):
    with closing(sqlite3.connect(home / "lessons.db")) as lessons, lessons:
        return lessons.execute(statement).fetchall()


def file_limit(size):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return limit


@pytest.fixture
def interrupted(mail, tmp_path):
    """Runs a scan with work to do on a copy of the home, and checks what that leaves."""
    mail.move(mail.first(""), ".Junk")
    for number in range(50, 56):
        mail.put("", made_up("ham", number, text=" ".join(f"w{n}x" for n in range(1500))))
    clean = shutil.copytree(mail.command.home, tmp_path / "clean")
    spamscore.train([mail.path], home=clean)
    copies = count()

    def attempt(**options):
        home = shutil.copytree(mail.command.home, tmp_path / f"copy{next(copies)}")
        done = Spamscore(home).run("train", mail.path, code=None, **options)
        left = [model(mail.command.home), model(clean)].index(model(home))
        assert not spamscore.Classifier(home).tally(UNSEEN_SPAM).reason
        found = spamscore.status(home)
        stored = [(15, 15), (16, 20)].index((found.spam, found.ham))
        assert stored >= left
        assert stored or not done.stdout
        spamscore.train([mail.path], home=home)
        assert model(home) == model(clean)
        assert not spamscore.status(home).problems
        assert not list(home.rglob("*.draft"))
        return done, (stored, left)

    return attempt


def test_after_kill_9_at_any_step_the_next_run_ends_as_a_clean_one(interrupted, hooked):
    states = set()
    for step in count(1):
        done, state = interrupted(env=hooked(KILL_AT_STEP=step))
        if done.returncode != -signal.SIGKILL:
            break
        states.add(state)
    assert done.returncode == 0
    assert states == {(0, 0), (1, 0), (1, 1)}


@pytest.mark.parametrize("dies", [False, True])
def test_a_full_disk_or_death_in_mid_write_loses_nothing(interrupted, hooked, dies):
    for size in (0, 20_000, 110_000, 140_000):
        environment = hooked(DIE_AT_FILE_LIMIT="yes" * dies, PYTHONDONTWRITEBYTECODE=1)
        done, _ = interrupted(preexec_fn=file_limit(size), env=environment)
        assert done.returncode == (-signal.SIGXFSZ if dies else 75)
        assert len(done.stderr.splitlines()) == (0 if dies else 1)


def test_a_disk_too_full_for_the_model_keeps_the_old_one(mail):
    old = model(mail.command.home)
    (mail.command.home / "cache/index.db").unlink()
    done = mail.command.run("train", preexec_fn=file_limit(1000), code=75)
    assert b"the lessons are stored, but model.json is not" in done.stderr
    assert model(mail.command.home) == old
    assert not list(mail.command.home.rglob("*.draft"))


def test_delivery_does_not_wait_for_training(mail):
    home = Home(mail.command.home)
    with closing(sqlite3.connect(home.lessons)) as lessons, Lock(home.lock("refit")):
        lessons.execute("BEGIN EXCLUSIVE")
        assert "; bits=" in mail.command.text("classify", stdin=UNSEEN_SPAM)


def test_a_crowd_of_learners_all_land_and_share_a_few_refits(mail, hooked, tmp_path):
    files = maildir(tmp_path / "dragged", [made_up("spam", number) for number in range(100, 130)])
    environment = hooked(LOG_EVENTS=tmp_path / "log")
    learners = []
    with Lock(Home(mail.command.home).lock("head-of-queue")):  # so that they start as one
        for file in [*files, os.devnull]:
            with open(file) as message:
                argv = mail.command.argv("train", "--quiet", "--spam", "-")
                learners.append(subprocess.Popen(argv, stdin=message, env=environment))
    assert [learner.wait(300) for learner in learners] == [0] * 30 + [1]
    assert json.loads(model(mail.command.home))["spam"] == 45
    events = (tmp_path / "log").read_text().splitlines()
    assert 1 <= events.count("os.rename model.json") <= 3
    assert events.count("import numpy") <= 3


def test_a_rescan_fits_the_lesson_of_a_learner_that_left_the_refit_to_another(mail):
    with Lock(Home(mail.command.home).lock("next-refit")):
        report = mail.command.json("train", "--spam", "-", stdin=made_up("spam", 50))
    assert (report["learned"], report["spam"]) == (1, None)
    assert mail.scan()["spam"] == 16


@pytest.mark.parametrize("damaged", ["model.json", "cache/*"])
def test_a_damaged_model_or_cache_is_rebuilt_from_the_lessons(mail, damaged):
    home = mail.command.home
    good = model(home)
    for file in home.glob(damaged):
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert mail.command.json("status")["problems"]
    assert mail.scan()["known"] == 30
    assert (model(home), spamscore.status(home).problems) == (good, [])


@pytest.mark.parametrize("fault", ["newer lessons", "newer model", "damaged lessons"])
def test_a_newer_format_or_damaged_lessons_are_refused_untouched(mail, fault):
    home = mail.command.home
    if fault == "newer lessons":
        sql(home, "PRAGMA user_version = 99")
    elif fault == "newer model":
        (home / "model.json").write_text(json.dumps(json.loads(model(home)) | {"format": 99}))
    else:
        (home / "lessons.db").write_bytes(b"not a database" * 99)
    before = model(home), (home / "lessons.db").read_bytes()
    file = mail.put("", made_up("ham", 50))
    for arguments in (("train", mail.path), ("forget", file)):
        assert fault.split()[0] in mail.command.run(*arguments, code=1).stderr.decode()
    assert (model(home), (home / "lessons.db").read_bytes()) == before


def test_another_tokenizers_lessons_are_reread_if_their_mail_exists_and_else_kept(mail):
    home = mail.command.home
    mail.command.run("train", "--spam", mail.first(""))
    sql(home, "UPDATE lessons SET tokenizer = 999")
    sql(home, "UPDATE words SET words = CAST('olden' AS BLOB)")
    assert "30 lessons have another version's words" in mail.command.text("status")
    mail.first(".Junk").unlink()
    report = mail.scan()
    assert (report["run"], report["spam"], report["ham"]) == (None, 16, 14)
    with closing(SqliteStore(str(home / "lessons.db"))) as store:
        assert [words for _, words in store.words(store.lessons())].count(b"olden") == 1


def test_a_model_without_lessons_is_set_aside_by_a_training_that_can_replace_it(mail, tmp_path):
    home = tmp_path / "copied"
    home.mkdir()
    shutil.copy(mail.command.home / "model.json", home)
    done = Spamscore(home).run("train", SAMPLE)
    assert b"model-before-training.json" in done.stderr
    assert (home / "model-before-training.json").read_bytes() == model(mail.command.home)
    assert json.loads(model(home))["spam"] == 42


def test_all_files_are_private_whatever_the_umask(mail, tmp_path):
    command = Spamscore(tmp_path / "private")
    command.run("train", mail.path, umask=0)
    command.run("backup", command.home / "saved", umask=0)
    assert not [p for p in (command.home, *command.home.rglob("*")) if p.stat().st_mode & 0o077]
