import gzip
import subprocess
import tomllib

import pytest
from support import UNSEEN_SPAM, Spamscore, made_up

import spamscore
from spamscore.home import Home
from spamscore.learn.backup import _restore_settings, backup, restore, settings_in


@pytest.fixture
def other(tmp_path):
    return Spamscore(tmp_path / "other")


def contents(home):
    return {file: file.read_bytes() for file in home.glob("*.*")}


def test_a_restored_home_scores_rescans_and_undoes_as_the_first(mail, other, tmp_path):
    mail.command.configure("[thresholds]\nspam = 33\n")
    mail.command.run("forget", mail.first(""))
    mail.move(mail.first(".Junk"), "")
    run = mail.scan()["run"]
    mail.command.run("backup", tmp_path / "saved")
    assert other.json("restore", tmp_path / "saved")["forgotten"] == 1
    assert other.json("explain", stdin=UNSEEN_SPAM) == mail.command.json(
        "explain", stdin=UNSEEN_SPAM
    )
    assert spamscore.status(other.home).thresholds["spam"] == 33
    assert other.json("train", mail.path)["run"] is None
    assert other.json("forget", "--run", run)["spam"] == 15


def test_lessons_are_replaced_only_by_force(mail, other, tmp_path):
    backup(tmp_path / "saved", home=mail.command.home)
    other.configure("[thresholds]\nspam = 33\n")
    other.run("train", "--spam", "-", "--method", "bernoulli", stdin=UNSEEN_SPAM)
    before = contents(other.home)
    assert b"--force" in other.run("restore", tmp_path / "saved", code=1).stderr
    assert contents(other.home) == before
    other.run("restore", "--force", tmp_path / "saved")
    assert (other.home / "model.json").read_bytes() == (
        mail.command.home / "model.json"
    ).read_bytes()
    assert "33" in (other.home / "config-before-restore.toml").read_text()


def test_a_damaged_or_newer_backup_is_refused_with_nothing_changed(mail, tmp_path):
    backup(tmp_path / "saved", home=mail.command.home)
    packed = (tmp_path / "saved").read_bytes()
    text = gzip.decompress(packed)
    before = contents(mail.command.home)
    for said, data in [
        ("damaged", packed[:-3]),
        ("damaged", packed[:900] + bytes([packed[900] ^ 1]) + packed[901:]),
        ("damaged", gzip.compress(b"".join(text.splitlines(True)[:-1]))),
        ("damaged", gzip.compress(text.replace(b'"sender_address": "', b'"origin": 7, "x": "'))),
        ("no backup", UNSEEN_SPAM),
        ("newer", gzip.compress(text.replace(b'backup": 2', b'backup": 99'))),
    ]:
        (tmp_path / "bad").write_bytes(data)
        done = mail.command.run("restore", "--force", tmp_path / "bad", code=1)
        assert said in done.stderr.decode()
        assert contents(mail.command.home) == before


def test_a_backup_replaces_only_an_earlier_backup(mail, tmp_path):
    for _ in range(2):
        assert mail.command.text("backup", "--quiet", tmp_path / "saved") == ""
    before = contents(mail.command.home)
    assert (
        b"left alone" in mail.command.run("backup", Home(mail.command.home).lessons, code=1).stderr
    )
    assert contents(mail.command.home) == before
    assert b"cannot write" in mail.command.run("backup", tmp_path / "no/folder", code=75).stderr


def test_backups_made_while_mail_is_learned_each_hold_whole_runs(mail, tmp_path):
    learners = []
    for number in range(50, 54):
        pair = [(f"--{x}", mail.put(".Trash", made_up(x, number))) for x in ("spam", "ham")]
        learners.append(subprocess.Popen(mail.command.argv("train", "-q", *pair[0], *pair[1])))
    saved, is_over = {}, False
    while not is_over:
        is_over = all(learner.poll() is not None for learner in learners)
        backup(tmp_path / "saved", home=mail.command.home)
        saved[gzip.decompress((tmp_path / "saved").read_bytes())] = None
    for text in saved:
        (tmp_path / "saved").write_bytes(gzip.compress(text))
        restore(tmp_path / "saved", home=tmp_path / "other", force=True)
        found = spamscore.status(tmp_path / "other")
        assert found.spam == found.ham == 14 + len(found.runs)
    assert found.spam == 19


@pytest.mark.parametrize("line", ['store = "%s"', "  'store'='%s' # ours", 'store = """\n%s"""'])
def test_a_stores_address_stays_with_its_home(tmp_path, line):
    homes = {}
    for name, rest in {"from": "[thresholds]\nspam = 9\n", "to": ""}.items():
        homes[name] = Home(tmp_path / name)
        Spamscore(tmp_path / name).configure(line % f"unix://:{name}-secret@/nowhere" + "\n" + rest)
    settings = settings_in(homes["from"]).portable
    assert "secret" not in settings
    _restore_settings(homes["to"], settings)
    assert tomllib.loads((tmp_path / "to/config.toml").read_text()) == {
        "store": "unix://:to-secret@/nowhere",
        "thresholds": {"spam": 9},
    }
