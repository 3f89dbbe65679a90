"""Repeating `train --spam DIR --ham DIR` is as cheap as a rescan of an account, and as right."""

import shutil

import pytest
from support import made_up, maildir

import spamscore


@pytest.fixture
def options(fresh, tmp_path):
    """For two folders that have been learned."""
    for label in ("spam", "ham"):
        maildir(tmp_path / f"mail/{label}", [made_up(label, number) for number in range(15)])
    given = ["--spam", tmp_path / "mail/spam", "--ham", tmp_path / "mail/ham"]
    fresh.run("train", *given)
    return given


@pytest.fixture
def opened_by(fresh, hooked, tmp_path):
    def opened(*arguments):
        (log := tmp_path / "log").unlink(missing_ok=True)
        fresh.run("train", *arguments, env=hooked(LOG_EVENTS=log))
        events = (line.partition(" ") for line in log.read_text().splitlines())
        return {subject for event, _, subject in events if event == "open"}

    return opened


def test_a_repeat_opens_only_what_is_new(options, opened_by, tmp_path):
    assert not [path for path in opened_by(*options) if "/mail/" in path and ":2," in path]
    (new,) = maildir(tmp_path / "mail/ham", [made_up("ham", 50)])
    assert {path for path in opened_by(*options) if ":2," in path} == {str(new)}


def test_a_repeat_notices_a_move_a_forgotten_lesson_and_swapped_options(fresh, options, tmp_path):
    spam, ham = tmp_path / "mail/spam", tmp_path / "mail/ham"
    assert fresh.json("train", *options)["known"] == 30
    shutil.move(min((ham / "cur").iterdir()), spam / "cur")
    assert fresh.json("train", *options)["relabelled"] == 1
    fresh.run("forget", min((ham / "cur").iterdir()))
    assert fresh.json("train", *options)["learned"] == 1
    assert fresh.json("train", "--spam", ham, "--ham", spam)["relabelled"] == 30


def test_a_file_that_is_not_mail_is_named_once_and_always_counted(fresh, options, tmp_path):
    maildir(tmp_path / "mail/ham", [b""])
    first, second = fresh.json("train", *options), fresh.json("train", *options)
    assert (len(first["problems"]), second["problems"]) == (1, [])
    assert first["skipped"] == second["skipped"] == 1


def test_a_label_is_taken_once_the_copy_that_outranked_it_has_gone(fresh, tmp_path):
    maildir(tmp_path / "ham", [made_up("ham", 1)])
    (other,) = maildir(tmp_path / "spam", [made_up("ham", 1)])
    fresh.run("train", "--ham", tmp_path / "ham")
    fresh.run("train", "--spam", tmp_path / "spam")
    assert fresh.json("train", "--ham", tmp_path / "ham")["relabelled"] == 0
    other.unlink()
    assert fresh.json("train", "--ham", tmp_path / "ham")["relabelled"] == 1


def test_an_mbox_is_cached_but_no_pipe_or_single_message(fresh, opened_by, tmp_path):
    mbox = b"".join(b"From a Thu Jan  1 00:00:00 2026\n%s\n" % made_up("spam", n) for n in (1, 2))
    (tmp_path / "one").write_bytes(made_up("spam", 3))
    fresh.run("train", "--spam", "-", stdin=mbox)
    fresh.run("train", "--spam", tmp_path / "one")
    assert not list(fresh.home.glob("cache/labelled*"))
    (tmp_path / "many").write_bytes(mbox)
    assert str(tmp_path / "many") in opened_by("--spam", tmp_path / "many")
    assert str(tmp_path / "many") not in opened_by("--spam", tmp_path / "many")


def test_folders_that_are_named_once_leave_no_heap_of_files(tmp_path):
    for number in range(60):
        maildir(tmp_path / str(number), [made_up("ham", 0)])
        spamscore.train(ham=tmp_path / str(number), home=tmp_path / "home")
    assert 0 < len(list(tmp_path.glob("home/cache/labelled*"))) < 60
