import pytest
from support import account, made_up, maildir

from spamscore.mailboxes.roles import role_of


def roles(report):
    return {(each["name"], each["role"]): each["messages"] for each in report["folders"]}


def mbox(path, messages):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(b"From x Thu Jan  1 00:00:00 2026\n%s\n" % raw for raw in messages))
    return path


@pytest.mark.parametrize(
    ("role", "names"),
    {
        "spam": "JUNK|Junk E-mail|Bulk Mail|Spamverdacht|Courrier indésirable|Correo no deseado"
        "|Posta indesiderata|Lixo eletrônico|Ongewenste e-mail|Skräppost|Wiadomości-śmieci|СПАМ"
        "|垃圾郵件|迷惑メール|스팸|[Gmail]/Spam|INBOX.Junk|Junk/2025|Inde\u0301sirables",
        "trash": "Deleted Items|Gelöschte Elemente|Lixo|Корзина|ゴミ箱|[Gmail]/Bin|Trash/Junk",
        "sent": "Sent Mail|Envoyés|Wysłane|보낸 편지함|Archive/Sent",
        "drafts": "Drafts|Entwürfe|Kopie robocze|草稿箱",
        "ham": "INBOX|Archive|Junkyard|Spam filters|Lists/spamassassin",
        "ignore": "Archive/Spam|Outbox",
    }.items(),
)
def test_folder_names_are_matched_whole_in_any_case_and_language(role, names):
    assert {name: role_of([name], {}) for name in names.split("|")} == dict.fromkeys(
        names.split("|"), role
    )


def test_only_junk_and_kept_folders_teach(fresh, tmp_path):
    top = account(tmp_path / "Maildir", 10)
    for number, name in enumerate((".Archive", ".Trash", ".Entw&APw-rfe", ".Sent"), 20):
        maildir(top / name, [made_up("ham", number)])
    maildir(top / ".Skr&AOQ-ppost", [made_up("spam", 30)])
    maildir(top, [made_up("spam", 31)], flags="ST")
    report = fresh.json("train", top)
    assert (report["spam"], report["ham"]) == (11, 11)
    assert report["skipped_because"] == {"deleted": 2, "drafts": 1, "sent": 1}
    assert not report["problems"]


def test_a_dry_run_shows_roles_and_counts_and_makes_nothing(fresh, tmp_path):
    for name, count in {"Inbox": 3, "Junk": 2, "Trash": 4}.items():
        mbox(tmp_path / "mail" / name, [made_up("ham", n, text=name) for n in range(count)])
    lines = [row.split() for row in fresh.text("train", tmp_path / "mail", "--dry-run").split("\n")]
    assert sorted(lines[1:4]) == [
        ["ham", "3", "Inbox"],
        ["spam", "2", "Junk"],
        ["trash", "4", "Trash"],
    ]
    assert not fresh.home.exists()


def test_takeout_labels_map_like_folders(fresh, tmp_path):
    labels = ["Inbox,Opened", "Archived", "Spam,Unread", "=?UTF-8?B?0KHQv9Cw0Lw=?=", "Trash,Spam"]
    labels += ["Sent", "Drafts"]
    messages = [made_up("ham", n, headers=f"X-Gmail-Labels: {x}\n") for n, x in enumerate(labels)]
    report = fresh.json("train", mbox(tmp_path / "All mail Including Spam.mbox", messages))
    assert report["learned_as"] == {"spam": 2, "ham": 2}
    assert report["skipped_because"] == {"deleted": 1, "sent": 1, "drafts": 1}


def test_mail_that_thunderbird_has_deleted_teaches_nothing(fresh, tmp_path):
    marks = ("X-Mozilla-Status: 0001\n", "X-Mozilla-Status: 0009\n")
    path = mbox(tmp_path / "Inbox", [made_up("ham", n, headers=x) for n, x in enumerate(marks)])
    assert fresh.json("train", "--ham", path)["skipped_because"] == {"deleted": 1}


def test_settings_override_any_folder(fresh, tmp_path):
    top = account(tmp_path / "Maildir", 2)
    maildir(top / ".Lists.Offers", [made_up("spam", 9)])
    fresh.configure('[folders]\n"Lists/Offers" = "spam"\nJunk = "ham"\nINBOX = "ignore"\n')
    report = fresh.json("train", top)
    assert roles(report) == {
        ("INBOX", "ignore"): 2,
        ("Junk", "ham"): 2,
        ("Lists/Offers", "spam"): 1,
    }
    assert report["learned_as"] == {"spam": 1, "ham": 2}


def test_without_junk_it_says_so_and_lists_the_folders(fresh, tmp_path):
    maildir(tmp_path / "Maildir", [made_up("ham", 0)])
    maildir(tmp_path / "Maildir/.Rubbish", [made_up("spam", 0)])
    (line,) = fresh.run("train", tmp_path / "Maildir", "--quiet").stderr.decode().splitlines()
    assert "no folder is Junk (found: INBOX, Rubbish)" in line


def test_several_accounts_under_one_folder_each_have_their_junk(fresh, tmp_path):
    for number, name in enumerate(("work", "play")):
        maildir(tmp_path / "Mail" / name / "INBOX", [made_up("ham", number)])
        maildir(tmp_path / "Mail" / name / "Junk", [made_up("spam", number)])
    assert fresh.json("train", tmp_path / "Mail")["learned_as"] == {"spam": 2, "ham": 2}


def test_junk_is_not_ham_when_named_alone_or_under_a_ham_path(fresh, tmp_path):
    top = account(tmp_path / "Maildir", 2)
    assert fresh.json("train", "--ham", top)["learned_as"] == {"spam": 0, "ham": 2}
    assert fresh.json("train", top / ".Junk")["learned_as"] == {"spam": 2, "ham": 0}


def test_all_mail_adds_only_archived_mail(mail):
    junk, binned, archived = mail.first(".Junk"), made_up("spam", 50), made_up("ham", 50)
    junked = made_up("spam", 51, headers="X-Spamscore-Verdict: spam; bits=+20.0\n")
    mail.put(".[Gmail].Trash", binned)
    for raw in (junk.read_bytes(), binned, archived, junked):
        mail.put(".[Gmail].All Mail", raw)
    report = mail.scan()
    assert (report["learned"], report["problems"], mail.label(archived)) == (1, [], "ham")
    junk.unlink()
    assert mail.scan()["run"] is None
