"""Homes, Redis stores and backups that version 0.1.0 wrote. tests/format1.py has their story."""

import gzip
import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing
from itertools import count

import format1
import pytest
from providers import Arrival, results
from support import ROOT, UNSEEN_SPAM, Spamscore, made_up

import spamscore
from spamscore.files.spill import Spill
from spamscore.fit.sender_cases import sender_network
from spamscore.lessons.migration import Format1, migrated
from spamscore.mail.read import read_message
from spamscore.score.sender import checks_of_message, sender_row

WHOLE = {"spam": 42, "ham": 59, "unlabelled": 1, "forgotten": 1}


def written(name):
    return gzip.decompress((format1.FILES / f"{name}.gz").read_bytes())


def old_sqlite_home(command, mail):
    command.home.mkdir(mode=0o700)
    for name in ("lessons.db", "model.json"):
        (command.home / name).write_bytes(written(name))
    with closing(sqlite3.connect(command.home / "lessons.db")) as database, database:
        moved = "places = replace(places, ?1, ?2), origin = replace(origin, ?1, ?2)"
        database.execute(f"UPDATE lessons SET {moved}", [str(format1.MAIL), str(mail)])
    return command


@pytest.fixture
def mail(tmp_path):
    format1.live(tmp_path / "Maildir", lambda *arguments, **options: None)
    return tmp_path / "Maildir"


@pytest.fixture(params=["sqlite", "redis", "backup"])
def old(request, fresh, mail, tmp_path):
    """The command, with such a home. Only the account's path in it is changed, to the test's."""

    def moved(data):
        return data.replace(bytes(format1.MAIL), bytes(mail))

    if request.param == "sqlite":
        return old_sqlite_home(fresh, mail)
    if request.param == "backup":
        text = gzip.decompress((format1.FILES / "backup").read_bytes())
        (tmp_path / "backup").write_bytes(gzip.compress(moved(text)))
        fresh.run("restore", tmp_path / "backup")
        return fresh
    command = request.getfixturevalue("host")("home")
    client = request.getfixturevalue("redis_server").client
    for file in format1.FILES.glob("redis-*"):
        client.restore(file.stem.replace("redis-", "spamscore:"), 0, written(file.stem))
    for identity, row in client.hgetall("spamscore:lessons").items():
        client.hset("spamscore:lessons", identity, moved(row))
    (command.home / "model.json").write_bytes(written("model.json"))
    return command


def counts(command):
    found = command.json("status")
    return {name: found[name] for name in WHOLE}


def lesson(command, raw):
    return spamscore.explain(raw, command.home).lesson


def test_all_is_there_before_and_after_the_first_run(old):
    for _ in range(2):
        assert counts(old) == WHOLE
        assert [run["id"] for run in old.json("status")["runs"]] == list(range(1, 8))
        assert lesson(old, format1.JUNKED).runs == [1, 2]
        assert lesson(old, format1.NAMED).trace.reports[0].results == {"dmarc": "pass"}
        assert old.json("explain", "--message-id", "spam300@example.org")["learned"] == "spam"
        old.run("train")


def test_only_what_a_person_must_have_done_counts_as_told(old):
    old.run("train")
    told = [format1.JUNKED, format1.RESCUED, format1.NAMED]
    assert [lesson(old, raw).is_told for raw in told] == [True] * 3
    assert old.json("status")["told"] == 3


def test_a_rescan_knows_every_message_and_heals_a_renamed_junk(old, mail):
    report = old.json("train", mail)
    assert (report["learned"], report["problems"]) == (0, [])
    assert report["relabelled_as"] == {"spam": len(format1.FLIPPED), "ham": 0}
    assert report["skipped_because"] == {"forgotten earlier": 1, "sent": 1}
    assert lesson(old, format1.FORGOTTEN).is_forgotten
    status = old.json("status")
    assert (status["forgotten"], status["problems"]) == (1, [])


def test_an_old_run_can_still_be_undone(old):
    old.run("forget", "--run", 2)
    assert [lesson(old, raw).label for raw in (format1.JUNKED, format1.RESCUED)] == ["ham", "spam"]


def test_questions_change_nothing_and_delivery_is_as_it_was(fresh, mail, tmp_path):
    old = old_sqlite_home(fresh, mail)
    before = (old.home / "lessons.db").read_bytes()
    verdict, _, rest = old.run("classify", stdin=UNSEEN_SPAM).stdout.partition(b"\n")
    assert written("stamped.eml").startswith(verdict + b"\n")
    assert rest.endswith(UNSEEN_SPAM)
    for question in (["status"], ["train", "--dry-run", mail], ["backup", tmp_path / "saved"]):
        old.run(*question)
    assert (old.home / "lessons.db").read_bytes() == before
    Spamscore(tmp_path / "other").run("restore", tmp_path / "saved")
    assert counts(Spamscore(tmp_path / "other")) == WHOLE


def test_after_a_kill_at_any_step_mail_is_scored_and_the_lessons_are_whole(mail, tmp_path):
    formats = set()
    for step in count(1):
        old = old_sqlite_home(Spamscore(tmp_path / f"home{step}"), mail)
        hook = {"PYTHONPATH": str(ROOT / "tests/learning/hooks"), "KILL_AT_STEP": str(step)}
        code = old.run("train", env=os.environ | hook, code=None).returncode
        assert not spamscore.Classifier(old.home).tally(UNSEEN_SPAM).reason
        found = spamscore.status(old.home)._asdict()
        assert {name: found[name] for name in WHOLE} == WHOLE
        with closing(sqlite3.connect(old.home / "lessons.db")) as database:
            formats.update(database.execute("PRAGMA user_version").fetchone())
        if code != -signal.SIGKILL:
            break
    assert (code, formats) == (0, {1, 2})


def test_learners_that_start_together_migrate_once(old):
    learners = [subprocess.Popen(old.argv("train", "-q")) for _ in range(4)]
    assert [learner.wait(120) for learner in learners] == [0] * 4
    assert counts(old) == WHOLE
    assert json.loads((old.home / "model.json").read_bytes())["ham"] == WHOLE["ham"]


def test_the_checks_in_old_lessons_and_in_an_old_model_still_count():
    def row(number):
        label, result = ("spam", "fail") if number % 2 else ("ham", "pass")
        facts = [f"a@{label}.example", [["mx.example.net", 1, True, {"dmarc": result}]]]
        blank = Format1._make([""] * len(Format1._fields))
        return blank._replace(
            identity=f"{number:032x}",
            history=f"1:{label}",
            arrived=0,
            tokenizer=1,
            sender_facts=json.dumps(facts),
        )

    lessons = migrated(map(row, range(20)), Spill())
    refitted = sender_network(lessons, {}, [])
    as_released = {key: refitted[key] for key in ("correspondents", "trust", "tables", "answers")}
    as_released["servers"] = {"mx.example.net": 1}
    border = Arrival(1, "ham.example", "fail").border("mx.example.net")
    real, forged = (results("mx.example.net", f"dmarc={each}") for each in ("fail", "pass"))
    message = read_message(made_up("ham", 1, headers=border + real + forged))
    for network in (refitted, as_released):
        found = sender_row(network, checks_of_message(network, message))
        assert found.name == "DMARC failed"
        assert found.bits > 0
