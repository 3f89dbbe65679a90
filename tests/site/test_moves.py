"""Moves over IMAP on the guide's site, here with mail in mdbox, which only Dovecot can read."""

import json
import re

import pytest
from support import made_up

from bench.guided_site import HOME, KIM, SAM, on_the_wire

MDBOX = r"""
sed -i 's,maildir:~/Maildir,mdbox:~/mdbox,; s/driver = maildir/driver = mdbox/; s,~/Maildir,~/mdbox,
    s/^mail_inbox_path.*/mail_inbox_path =/' /etc/dovecot/conf.d/95-vmail.conf
systemctl reload dovecot
"""
KIMS = f"{HOME}/users/{KIM}"


@pytest.fixture(scope="module")
def site(guided_site):
    def prepare(site):
        site.run(MDBOX)
        site.upload([made_up("ham", number) for number in range(30, 60)], KIM, "Archive")
        site.upload([made_up("spam", number) for number in range(30, 60)], KIM, "Junk")

    for site in guided_site(prepare):
        assert site.machine.path("/var/vmail/example.net/kim/mdbox/storage/m.1").exists()
        yield site


def only(raw):
    return f"HEADER Message-ID {re.search(rb'Message-ID: (<.*>)', raw)[1].decode()}"


def delivered(site, raw):
    found = (each for mail in site.mail(KIM).values() for each in mail)
    return next(each for each in found if each.endswith(on_the_wire(raw)))


def lesson(site, raw, home=KIMS):
    return json.loads(site.run(f"spamscore explain --json --home {home}", stdin=raw))["learned"]


def delete(site, folder, raw):
    with site.imap(KIM) as session:
        session.select(folder)
        session.store(session.search(None, only(raw))[1][0], "+FLAGS", r"\Deleted")
        session.expunge()


def test_each_kind_of_move_teaches_by_the_rules_though_no_scan_has_seen_the_mail(site):
    # What it reads like, the folders that it goes through, and what it must teach.
    ways = [
        ("ham", ["INBOX", "Junk"], "spam"),
        ("ham", ["INBOX", "Junk", "Trash"], "spam"),
        ("ham", ["INBOX", "Junk", "deleted"], "spam"),
        ("ham", ["INBOX", "Junk", "INBOX"], None),
        ("ham", ["INBOX", "Trash", "Junk"], "spam"),
        ("ham", ["INBOX", "Unsure"], None),
        ("ham", ["INBOX", "uploaded to Junk"], "spam"),
        ("spam", ["Junk", "INBOX"], "ham"),
        ("spam", ["Junk", "Büro.Alt"], "ham"),
        ("spam", ["Junk", "Trash"], None),
        ("spam", ["Junk", "Deleted Items"], None),
        ("spam", ["Junk", "Trash", "INBOX"], "ham"),
        ("spam", ["Junk", "uploaded to INBOX"], "ham"),
        ("spam", ["Junk", "copied to INBOX"], "ham"),
    ]
    sent = [made_up(label, 100 + number) for number, (label, _, _) in enumerate(ways)]
    site.run("systemctl stop spamscore-learn")
    site.send(sent, [KIM])
    stored = [delivered(site, raw) for raw in sent]
    for raw, (_, (folder, *steps), _) in zip(stored, ways, strict=True):
        for step in steps:
            how, _, destination = step.replace("ü", "&APw-").rpartition(" to ")
            if how == "uploaded":
                with site.imap(KIM) as session:
                    session.append(destination, "", "", raw)
                delete(site, folder, raw)
            elif how == "copied":
                with site.imap(KIM) as session:
                    session.select(folder)
                    session.copy(session.search(None, only(raw))[1][0], destination)
            elif step == "deleted":
                delete(site, folder, raw)
            else:
                site.move(KIM, folder, f'"{destination}"', matching=only(raw))
            folder = destination
    site.run("systemctl start spamscore-learn")
    site.wait_for_learner()
    taught = [lesson(site, raw) for raw in stored]
    labels = [each if each in ("spam", "ham") else None for each in taught]
    assert [(way[1], label) for way, label in zip(ways, labels, strict=True)] == [
        way[1:] for way in ways
    ]
    assert f"{KIM}: 35 spam, 35 ham; nothing new" in site.run("spamscore train-site")


def test_a_move_of_500_messages_loses_no_lesson(site):
    before = site.status(KIM)["spam"]
    site.upload([made_up("spam", number) for number in range(1000, 1500)], KIM, "Offers")
    site.move(KIM, "Offers", "Junk")
    site.wait_for_learner()
    assert site.status(KIM)["spam"] == before + 500


def test_a_slip_is_held_back_until_the_command_in_the_log_confirms_it(site):
    site.upload([made_up("ham", number) for number in range(2000, 2060)], KIM, "Choir")
    before = site.status(KIM)["spam"]
    site.move(KIM, "Choir", "Junk")
    site.wait_for_learner()
    site.run("spamscore train-site")
    assert site.status(KIM)["spam"] == before
    (command,) = re.findall(rf"{KIM}: 60 messages turned up .* run: (.*)", site.machine.log)
    site.run(f"{command} --home {KIMS}")
    assert site.status(KIM)["spam"] == before + 60


def test_a_teachers_move_reaches_the_sites_model_and_nobody_elses_mail_does(site):
    site.send([raw := made_up("spam", 3000)], [SAM])
    site.move(SAM, "Junk", "INBOX", matching=only(raw))
    site.wait_for_learner()
    status = json.loads(site.run("spamscore status --json"))
    assert (status["spam"], status["ham"]) == (30, 31)


def test_a_move_that_a_round_has_seen_can_be_undone_before_the_spool_is_read(site):
    site.run("systemctl stop spamscore-learn")
    site.upload([raw := made_up("ham", 200)], KIM, "INBOX")
    site.run(f"spamscore train-site {KIM}")
    site.move(KIM, "INBOX", "Junk", matching=only(raw))
    # As if the move had come just after this round looked into the spool.
    site.run(f"mkdir /run/late; mv {HOME}/moves/* /run/late; spamscore train-site {KIM}")
    assert lesson(site, raw) == "spam"
    site.run(f"mv /run/late/* {HOME}/moves")
    site.move(KIM, "Junk", "INBOX", matching=only(raw))
    site.run("systemctl start spamscore-learn")
    site.wait_for_learner()
    assert lesson(site, raw) == "ham"


def test_a_broken_account_or_a_strange_name_stops_no_other(site):
    names = ["../../outside", "-x", "$(touch /run/ran)", "a*"]
    users = site.machine.path("/etc/dovecot/users")
    usual = users.read_text()
    broken = "broken@example.net:x::::/nowhere::\n"
    users.write_text(broken + "".join(f"{name}:x::::::\n" for name in names) + usual)
    site.run("systemctl reload dovecot")
    done = site.machine.attempt(f"spamscore train-site --json --home {HOME}")
    users.write_text(usual)
    outcomes = {each["user"]: each["failed"] for each in map(json.loads, done.stdout.splitlines())}
    assert outcomes == dict.fromkeys([*names, "broken@example.net"], True) | {
        SAM: False,
        KIM: False,
    }
    assert (done.returncode, len(done.stderr.splitlines())) == (75, 5)
    typo = site.machine.attempt(f"spamscore train-site --home {HOME} kin@example.net")
    assert (typo.returncode, b"no user kin@example.net" in typo.stderr) == (1, True)
    homes = {each.name for each in site.machine.path(f"{HOME}/users").iterdir()}
    assert homes <= {SAM, KIM, "broken@example.net"}
    assert not site.machine.path("/var/lib/outside").exists()
