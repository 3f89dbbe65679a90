"""What saves time or memory in a large run must change nothing in its result."""

import shutil
from contextlib import closing

import format1
import pytest
from support import Spamscore, account, made_up

import spamscore
from spamscore.files.spill import Spill
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.sqlite import SqliteStore
from spamscore.lessons.store import Update


def test_words_numbered_while_they_are_stored_give_the_same_model(fresh, tmp_path):
    fresh.run("train", account(tmp_path / "mail", each=550))
    first = (fresh.home / "model.json").read_bytes()
    (fresh.home / "model.json").unlink()
    shutil.rmtree(fresh.home / "cache")
    fresh.run("train")
    assert (fresh.home / "model.json").read_bytes() == first


def test_a_spill_gives_back_what_has_gone_to_disk_and_leaves_no_file(tmp_path):
    values = {"large": bytes(63_999_990), "across": b"a" * 20, "empty": b"", "last": b"z\n"}
    spill = Spill(str(tmp_path))
    for key, value in values.items():
        spill.add(key, value)
        assert spill[key] == value
    assert dict(spill.only(["last", "across"])) == {"last": b"z\n", "across": b"a" * 20}
    assert not list(tmp_path.iterdir())
    spill.clear()


def test_remembered_lessons_follow_every_write_and_no_failed_one(tmp_path):
    def write(store, **update):
        with store.locked():
            store.write(Update(**update))

    path = str(tmp_path / "lessons.db")
    with closing(SqliteStore(path)) as ours, closing(SqliteStore(path)) as other:
        assert not ours.lessons()
        write(ours, lessons=[Lesson("a"), Lesson("b")])
        write(ours, removed=["a"])
        assert list(ours.lessons()) == ["b"]
        write(other, lessons=[Lesson("b", subject="changed")])
        assert ours.lessons()["b"].subject == "changed"
        with pytest.raises(KeyboardInterrupt), ours.locked():
            ours.write(Update([Lesson("c")]))
            raise KeyboardInterrupt
        assert ours.lessons() == other.lessons()


def test_an_mbox_that_has_changed_teaches_the_same_with_its_cache_as_without(fresh, tmp_path):
    def write(name, messages):
        envelope = b"From a Thu Jan  1 00:00:00 2026\n"
        (tmp_path / "mail" / name).write_bytes(b"".join(envelope + raw + b"\n" for raw in messages))

    def read(label, number):
        return made_up(label, number, headers="Status: RO\n")

    (tmp_path / "mail").mkdir()
    ham, spam = ([read(label, number) for number in range(15)] for label in ("ham", "spam"))
    write("INBOX", [*ham, made_up("ham", 20)])
    write("Junk", spam)
    fresh.run("train", tmp_path / "mail")
    write("INBOX", [*ham[1:], read("ham", 20), read("ham", 21)])
    write("Junk", [ham[0], *spam])
    bare = Spamscore(shutil.copytree(fresh.home, tmp_path / "bare"))
    shutil.rmtree(bare.home / "cache")

    def learned(command):
        report = command.json("train", tmp_path / "mail")
        with closing(SqliteStore(str(command.home / "lessons.db"))) as store:
            return report["relabelled"], report["known"], store.lessons()

    assert (with_cache := learned(fresh)) == learned(bare)
    assert with_cache[0] == 1


@pytest.mark.parametrize("version", ["today's", "format 1"])
def test_a_restore_whose_words_wait_on_disk_gives_the_same_model(
    mail, tmp_path, monkeypatch, version
):
    backups = {"today's": tmp_path / "saved", "format 1": format1.FILES / "backup"}
    mail.command.run("backup", tmp_path / "saved")
    homes = [tmp_path / "in memory", tmp_path / "on disk"]
    spamscore.restore(backups[version], home=homes[0])
    monkeypatch.setattr("spamscore.files.spill._BYTES_IN_MEMORY", 5_000)
    spamscore.restore(backups[version], home=homes[1])
    assert (homes[0] / "model.json").read_bytes() == (homes[1] / "model.json").read_bytes()
