"""Which folder is which, on servers and in each layout of maildirs."""

import re
import subprocess

import pytest
from accounts import Imap, Maildir
from support import made_up, maildir, program

from bench.dovecot import PASSWORD
from spamscore.mailboxes.imap import listing

HAM = [made_up("ham", number) for number in range(15)]
SPAM = [made_up("spam", number) for number in range(15)]


def special(**uses):
    boxes = (f'mailbox "{name}" {{\nspecial_use = \\{use}\n}}\n' for use, name in uses.items())
    return f"namespace {{\ninbox = yes\nseparator = /\n{''.join(boxes)}}}\n"


def roles(user, account):
    folders = user.json("train", account.address, "--dry-run")["folders"]
    return {each["name"]: each["role"] for each in folders}


def test_special_use_comes_before_names_and_the_settings_before_both(imap, user, new):
    account = imap(
        settings=special(Junk="Σκουπίδια", Trash="Kassi", Archive="Bin", Flagged="Stars")
    )
    account.put("INBOX", *HAM, flags="S")
    account.put("Σκουπίδια", *SPAM, flags="S")
    for name in ("Kassi", "Kassi/2026", "Bin", "Stars", "Spam", "Entwürfe", "50% & #1"):
        account.put(name)
    assert roles(user, account) == {
        **{"INBOX": "ham", "Σκουπίδια": "spam", "Spam": "spam", "Kassi": "trash"},
        **{"Kassi/2026": "trash", "Bin": "ham", "Stars": "ignore", "Entwürfe": "drafts"},
        "50% & #1": "ham",
    }
    account.put("INBOX", new.spam)
    user.sweep(account)
    assert account.where(new.spam) == ["Σκουπίδια"]
    account.put("50% & #1", new.ham)
    for typed in ("50% & #1/", "50%25%20%26%20%231"):
        path = user.json("classify", account.folder_address(typed))["path"]
        assert user.json("explain", path)["verdict"] == "ham"
    user.configure('[folders]\n"Σκουπίδια" = "ignore"\n')
    assert roles(user, account)["Σκουπίδια"] == "ignore"


def test_without_special_use_a_name_in_any_language_will_do(imap, user, new):
    account = imap("bare")
    account.put("INBOX", *HAM, flags="S")
    account.put("Courrier indésirable", *SPAM, flags="S")
    account.put("Junk-2019", *(made_up("spam", number) for number in range(20, 50)))
    account.put("INBOX", new.spam, new.unsure)
    user.sweep(account)
    assert account.where(new.spam) == ["Courrier indésirable"]
    with account.client() as client:
        assert [name for *_, name in client.list_sub_folders()] == ["INBOX.Unsure"]
    for typed in ("Unsure", "INBOX.Unsure", "inbox/unsure"):
        assert user.json("classify", account.folder_address(typed))["verdict"] == "unsure"
    asked = b"".join(account.relay.commands)
    assert not re.search(rb"UID MOVE|MODSEQ|ENABLE|IDLE", asked)


def test_without_uidplus_the_original_is_flagged_and_nothing_is_expunged(imap, user, new):
    account = imap(settings="imap_capability = IMAP4rev1\n").fill()
    account.put("INBOX", new.spam)
    user.sweep(account)
    assert user.sweep(account).moved == []
    left = {copy.folder: copy.flags for copy in account.copies() if copy.raw == new.spam}
    assert left == {"INBOX": "T", "Junk": ""}
    assert user.teaches(new.spam) is None


def test_a_renamed_junk_teaches_no_ham(imap, user):
    account = imap().fill()
    user.train(account)
    with account.client() as client:
        client.rename_folder("Junk", "Old stuff")
    assert user.train(account).header["spam"] == 15


def test_other_users_folders_teach_nothing(imap, user):
    shared = (
        "namespace {\ntype = public\nprefix = Public/\nseparator = /\n"
        "location = maildir:~/public\nsubscriptions = no\n}\n"
    )
    account = imap(settings=special() + shared).fill()
    account.put("Public/Reports", made_up("spam", 200), flags="S")
    assert user.train(account).learned == {"spam": 15, "ham": 15}


def test_a_message_that_the_server_shows_in_two_folders_is_fetched_once(imap, user, new):
    """Dovecot's own id for a message stands in for Gmail's."""
    account = imap(settings="imap_capability = +X-GM-EXT-1\n" + special(All="All Mail")).fill()
    account.relay.to_server = lambda line: line.replace(b"X-GM-MSGID", b"X-GUID")
    account.relay.to_client = lambda line: line.replace(b"X-GUID", b"X-GM-MSGID")
    account.put("INBOX", new.spam)
    with account.client() as client:
        client.create_folder("All Mail")
        client.select_folder("INBOX")
        client.copy(client.search(), "All Mail")
    report = user.sweep(account)
    assert (report.learning.header["ham"], len(report.moved)) == (15, 1)
    fetches = [line for line in account.relay.commands if b"BODY.PEEK" in line]
    assert sum(line.split()[3].count(b",") + 1 for line in fetches) == 31


def test_only_the_start_of_large_sent_mail_is_fetched(imap, user):
    account = imap().fill()
    account.put("Sent", made_up("ham", 200, headers="Cc: pat@example.org\n", text="x\n" * 100_000))
    user.train(account)
    assert any(b"BODY.PEEK[]<0." in line for line in account.relay.commands)
    assert b"pat@example.org" in (user.home / "lessons.db").read_bytes()


@pytest.mark.parametrize(
    ("inbox", "junk", "unsure"),
    [
        ("", ".Spam", ".Unsure"),
        ("", "Junk", "Unsure"),
        ("Inbox", "Junk", "Unsure"),
        ("work/INBOX", "work/[Gmail]/Spam", "work/Unsure"),
    ],
)
def test_each_layout_of_maildirs_gets_its_own_kind_of_folder(
    user, tmp_path, new, inbox, junk, unsure
):
    top = tmp_path / "Mail"
    maildir(top / inbox, HAM)
    maildir(top / junk, SPAM)
    (top / inbox / "cur/1.a,U=7,S=9:2,").write_bytes(new.spam)
    (top / inbox / "new/2.b,U=8").write_bytes(new.unsure)
    user.run("sweep", top)
    (moved,) = (top / junk).glob("cur/*,S=9:2,")
    assert moved.read_bytes() == new.spam and "U=" not in moved.name
    assert [file.read_bytes() for file in (top / unsure).glob("new/*")] == [new.unsure]


def test_dovecot_shows_mail_that_was_moved_in_its_maildir_with_the_same_keywords(
    dovecot, user, new
):
    account = Imap(dovecot()).fill()
    account.put("INBOX", new.spam, new.unsure)
    for raw, folder, keywords in [(SPAM[0], "Junk", ["Red"]), (new.spam, "INBOX", ["Blue", "Red"])]:
        with account.at(raw, folder) as (client, uid):
            client.add_flags([uid], keywords)
    before = account.contents()
    user.sweep(Maildir(account.server.mail_of(account.user)))
    assert account.contents() == before
    assert account.where(new.unsure) == ["Unsure"]
    with account.at(new.spam, "Junk") as (client, uid):
        assert set(client.get_flags([uid])[uid]) - {b"\\Recent"} == {b"Blue", b"Red"}
        assert [name for *_, name in client.list_sub_folders()] == ["Unsure"]


def test_mbsync_carries_a_sweep_to_the_server_and_a_rescue_back(dovecot, user, tmp_path, new):
    account = Imap(dovecot()).fill()
    account.put("INBOX", new.spam, new.unsure)
    (tmp_path / "Mail").mkdir()
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    (tmp_path / "mbsyncrc").write_text(
        f"IMAPStore far\nHost 127.0.0.1\nPort {account.server.port}\nUser {account.user}\n"
        f'PassCmd "cat {tmp_path}/password"\nSSLType None\nAuthMechs LOGIN\n\n'
        f"MaildirStore near\nPath {tmp_path}/Mail/\nInbox {tmp_path}/Mail/Inbox\n\n"
        "Channel both\nFar :far:\nNear :near:\nPatterns *\nCreate Both\nExpunge Both\nSyncState *\n"
    )

    def sync_and_sweep():
        for _ in range(2):
            command = [program("mbsync"), "-c", tmp_path / "mbsyncrc", "both"]
            subprocess.run(command, check=True, capture_output=True)
            user.run("sweep", tmp_path / "Mail")
        return {re.sub(rb"X-TUID: .*\n", b"", copy.raw): copy for copy in account.copies()}

    found = sync_and_sweep()
    assert (found[new.spam].folder, found[new.unsure].folder) == ("Junk", "Unsure")
    assert len(account.copies()) == 32
    assert user.teaches(new.spam) is None
    account.move(found[new.spam].raw, "Junk", "INBOX")
    assert sync_and_sweep()[new.spam].folder == "INBOX"
    assert user.teaches(new.spam) == "told ham"


def test_what_is_no_maildir_is_refused(user, tmp_path):
    (tmp_path / "mbox").write_bytes(b"From a@b Sat Jan  2 10:00:00 2027\n" + HAM[0])
    assert b"needs a maildir" in user.run("sweep", tmp_path / "mbox", code=1).stderr


@pytest.mark.parametrize(
    ("said", "instead"),
    [
        (b"R&-D", b"R&D"),
        (b'(("" "."))', b'(("" "." "X-PARAM" ("FLAG")))'),
        (b"OK Enabled", b"NO Enabled"),
        (b"RFC822.SIZE 2", b"RFC822.SIZE NIL X 2"),
    ],
)
def test_a_servers_oddities_stop_nothing(imap, user, new, said, instead):
    account = imap().fill()
    account.put("R&D", made_up("ham", 50), flags="S")
    account.put("INBOX", new.spam)
    changed = []
    account.relay.to_client = lambda line: (
        changed.append(said in line) or line.replace(said, instead)
    )
    account.relay.to_server = lambda line: line.replace(b"R&D", b"R&-D")
    report = user.sweep(account)
    assert any(changed)
    assert (len(report.moved), report.learning.header["ham"]) == (1, 16)


@pytest.mark.parametrize("kind", ["dovecot", "bare"])
def test_a_folder_too_large_for_one_answer_is_listed_in_parts(imap, user, monkeypatch, kind):
    monkeypatch.setattr(listing, "_UIDS_IN_AN_ANSWER", 4)
    account = imap(kind).fill()
    assert user.train(account).learned == {"spam": 15, "ham": 15}
    account.flag(HAM[14], "INBOX", "SF")
    account.move(HAM[5], "INBOX", "Junk")
    user.train(account)
    assert (user.teaches(HAM[14]), user.teaches(HAM[5])) == ("told ham", "told spam")
