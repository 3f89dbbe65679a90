import pytest
from support import UNSEEN_SPAM, account, made_up, maildir, stamped


def mbox(path, label, numbers):
    envelope = b"From x@example.org Tue Mar  3 09:15:00 2026\n"
    path.write_bytes(b"".join(envelope + made_up(label, number) + b"\n" for number in numbers))
    return path


@pytest.mark.parametrize("option", ["--spam", "--unlabelled"])
def test_a_second_path_after_an_option_is_not_taken_for_an_inbox(fresh, tmp_path, option):
    old, new = (mbox(tmp_path / f"heap-{n}", "spam", [n, n + 1]) for n in (10, 20))
    (elsewhere := tmp_path / "elsewhere").mkdir()
    maildir(elsewhere, [made_up("spam", 30)])
    for arguments in ([option, old, new], [f"{option}={old}", new], [option, old, elsewhere]):
        assert f"repeat {option}" in fresh.run("train", *arguments, code=1).stderr.decode()
    assert fresh.json("status")["ham"] == 0
    assert fresh.json("train", "--spam", old, account(tmp_path / "mail", 5))["learned"] == 12


def test_one_message_of_an_mbox_can_be_named_to_any_command(trained, tmp_path):
    path = mbox(tmp_path / "junk", "spam", range(3))
    assert trained.json("train", "--ham", f"{path}#2", "--spam", f"{path}#3")["learned"] == 2
    learned = [trained.json("explain", f"{path}#{number}")["learned"] for number in (1, 2, 3)]
    assert learned == [None, "ham", "spam"]
    assert trained.json("classify", f"{path}#2")["path"] == f"{path}#2"
    assert b"no such message" in trained.run("explain", f"{path}#4", code=1).stderr


@pytest.mark.parametrize(("verdict", "folder"), [("ham", ".Junk"), ("spam", ""), ("ham", "")])
@pytest.mark.parametrize("label", ["spam", "ham"])
def test_a_piped_label_outlasts_the_first_scan_of_its_message(mail, verdict, folder, label):
    mail.put(folder, raw := stamped(verdict, made_up("ham", 99)))
    mail.command.run("train", f"--{label}", "-", stdin=raw)
    mail.cron()
    assert mail.label(raw) == label


def test_an_empty_teaching_folder_does_not_stop_the_other(mail, tmp_path):
    maildir(tmp_path / "empty")
    maildir(tmp_path / "full", [made_up("spam", 50)])
    options = ["--ham", tmp_path / "empty", "--spam", tmp_path / "full"]
    assert mail.command.json("train", *options)["learned"] == 1


def test_a_folder_setting_that_matches_no_folder_is_named(fresh, tmp_path):
    maildir(account(tmp_path / "mail") / ".Rubbish", [made_up("spam", 99)])
    fresh.configure('[folders]\nJunk = "spam"\nRubish = "spam"\n')
    (problem,) = fresh.json("train", "--dry-run", tmp_path / "mail")["problems"]
    assert "line 3: no folder here is named 'Rubish'" in problem


def test_unlabelled_mail_can_be_given_again_after_its_run_was_forgotten(trained, tmp_path):
    path = mbox(tmp_path / "unsorted", "spam", range(3))
    trained.run("forget", "--run", trained.json("train", "--unlabelled", path)["run"])
    assert trained.json("train", "--unlabelled", path)["unlabelled"] == 3


def test_status_says_when_a_model_has_lost_its_lessons(trained):
    (trained.home / "lessons.db").unlink()
    assert "lessons are not here" in trained.text("status")


@pytest.mark.parametrize("option", ["-h", "--help"])
def test_asking_for_help_makes_no_home(fresh, option):
    fresh.run("train", option)
    assert not fresh.home.exists()


def test_a_lesson_whose_file_is_gone_is_explained_with_its_sender_row(trained, tmp_path):
    path = tmp_path / "gone.eml"
    path.write_bytes(UNSEEN_SPAM)
    trained.run("train", "--spam", path)
    whole = trained.json("explain", path)
    path.unlink()
    found = trained.json("explain", "--message-id", whole["lesson"]["message_id"])
    assert whole["other"]
    assert (found["other"], found["bits"]) == (whole["other"], whole["bits"])
