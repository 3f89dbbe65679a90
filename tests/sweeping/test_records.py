"""Our moves stay ours, whatever else is done to the home or the account."""

import pytest
from accounts import Imap, Maildir
from daemons import running_redis
from support import made_up

import spamscore


@pytest.fixture
def account(tmp_path):
    return Maildir(tmp_path / "Maildir").fill()


def told(user):
    return spamscore.status(user.home).told


def test_a_synced_copy_of_the_account_does_not_make_our_moves_the_users(dovecot, user, new):
    remote = Imap(dovecot()).fill()
    remote.put("INBOX", new.spam, new.other_spam, new.unsure)
    mirror = Maildir(remote.server.mail_of(remote.user))
    user.train(mirror)
    assert len(user.sweep(remote).moved) == 3
    assert user.train(mirror).problems == []
    assert len(user.sweep(remote, undo=True).moved) == 3
    user.train(mirror)
    assert told(user) == 0
    remote.move(new.spam, "INBOX", "Junk")
    user.train(remote)
    assert user.teaches(new.spam) == "told spam"


def test_of_the_same_bytes_in_two_inboxes_one_copy_moves_and_none_is_ham(
    account, user, tmp_path, new
):
    other = Maildir(tmp_path / "Other")
    for each in (account, other):
        each.put("INBOX", new.spam, days_old=30)
    spamscore.sweep([account.address, other.address], home=user.home)
    assert (account.where(new.spam), user.teaches(new.spam)) == (["Junk"], None)


def test_a_rescue_is_seen_under_another_spelling_of_the_address(imap, user, new):
    account = imap().fill()
    account.put("INBOX", new.spam, new.other_spam)
    user.sweep(account)
    account.move(new.spam, "Junk", "INBOX")
    first, account.address = account.address, account.address.replace("127.0.0.1", "localhost")
    report = user.sweep(account)
    assert (report.moved, report.problems, user.teaches(new.spam)) == ([], [], "told ham")
    assert told(user) == 1
    assert first in user.sweep(account, undo=True).problems[0]


@pytest.mark.parametrize("since", ["sweep", "undo", "rescue"])
def test_a_restore_keeps_the_record_of_later_moves(account, user, tmp_path, new, since):
    account.put("INBOX", new.spam, days_old=30)
    user.sweep(account) if since == "undo" else user.train(account)
    spamscore.backup(tmp_path / "backup", home=user.home)
    user.sweep(account, undo=since == "undo")
    if since == "rescue":
        account.move(new.spam, "Junk", "INBOX")
        user.sweep(account)
    spamscore.restore(tmp_path / "backup", home=user.home, force=True)
    assert user.sweep(account).moved == []
    assert user.teaches(new.spam) is None


def test_a_sweeps_run_is_not_for_forget_but_forgotten_mail_can_be_put_back(account, user, new):
    account.put("INBOX", new.spam, days_old=30)
    user.sweep(account)
    assert b"sweep --undo" in user.run("forget", "--run", 2, code=1).stderr
    user.run("forget", "-", stdin=new.spam)
    user.sweep(account, undo=True)
    assert (account.where(new.spam), user.sweep(account).moved) == (["INBOX"], [])
    assert user.lesson(new.spam).is_forgotten


def test_an_undo_that_takes_lessons_back_is_not_taken_for_a_loss_of_them(account, user, new):
    user.sweep(account)
    account.put("INBOX", new.spam)
    user.sweep(account)
    account.flag(new.spam, "Junk", "S")
    user.sweep(account)
    report = user.sweep(account, undo=True)
    assert (report.problems, report.learning.header["spam"]) == ([], 15)


def test_mail_that_the_user_brings_to_the_inbox_stays_there(account, user):
    kept = made_up("spam", 100)
    account.put("Receipts", kept, flags="S")
    user.sweep(account)
    account.move(kept, "Receipts", "INBOX")
    account.flag(kept, "INBOX", "")
    assert user.sweep(account).moved == []


def test_the_record_may_lie_in_redis(account, user, new):
    with running_redis() as redis:
        user.configure(f'store = "{redis.address}"\n[thresholds]\nspam = 2\n')
        user.train(account)
        account.put("INBOX", new.spam)
        assert len(user.sweep(account, dry_run=True).moved) == 1
        assert user.lesson(new.spam) is None
        assert len(user.sweep(account).moved) == len(user.sweep(account, undo=True).moved) == 1
        assert (user.sweep(account).moved, told(user)) == ([], 0)
