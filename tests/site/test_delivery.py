"""Mail by SMTP through the guide's site, with real Postfix and Dovecot."""

import itertools
import re
from contextlib import contextmanager

import pytest
from support import made_up

from bench.guided_site import BOTH, HOME, KIM, SAM, on_the_wire

LEE = "lee@example.net"  # to whom everybody else's spam is ham, and the reverse
NUMBERS = itertools.count(1000)
FORGED = (
    "X-Spamscore-Verdict: spam; bits=+9.9; p=1\nx-spamscore-verdict : unsure;\n bits=+9.9\n"
    "X-Spamscore-Evidence: forged +9.9\n"
)
RAW_UTF8 = "Cc: Zoë <zoe@example.org>\nThread-Topic: Grüße aus 東京\n"


@pytest.fixture(scope="module")
def site(guided_site):
    def add_lee(site):
        site.add_user(LEE)
        site.upload([made_up("spam", number) for number in range(30)], LEE, "Archive")
        site.upload([made_up("ham", number) for number in range(30)], LEE, "Junk")

    yield from guided_site(add_lee)


def new(label, **parts):
    return made_up(label, next(NUMBERS), **parts)


def message_id(raw):
    return re.search(rb"Message-ID: (<.*>)", raw)[1]


def copies(site, user, raw):
    """The folder and the bytes of each."""
    found = site.mail(user).items()
    return [(folder, each) for folder, mail in found for each in mail if message_id(raw) in each]


def only_copy(site, user, raw, folder):
    """The headers that were put above the message, which must be whole."""
    ((found_in, delivered),) = copies(site, user, raw)
    assert found_in == folder
    assert delivered.endswith(on_the_wire(raw))
    return delivered.removesuffix(on_the_wire(raw)).decode()


def verdicts(headers):
    return re.findall(r"(?im)^x-spamscore-verdict *: (\w+)", headers)


def models(site):
    homes = {"site": HOME, SAM: f"{HOME}/users/{SAM}", LEE: f"{HOME}/users/{LEE}"}
    return {who: site.machine.path(f"{at}/model.json").read_bytes() for who, at in homes.items()}


@contextmanager
def server_stopped(site):
    site.run("systemctl stop spamscore")
    yield
    site.run("systemctl start spamscore")
    site.wait_for_server()


@pytest.mark.parametrize("to", [[SAM, KIM], [BOTH]], ids=["two users", "an alias"])
def test_each_user_gets_one_copy_in_the_right_folder(site, to):
    spam, ham = new("spam", headers=RAW_UTF8), new("ham", headers=RAW_UTF8)
    site.send([spam, ham], to)
    for user in (SAM, KIM):  # Kim has no lessons, so the site's model stands in
        assert verdicts(only_copy(site, user, spam, "Junk")) == ["spam"]
        assert verdicts(only_copy(site, user, ham, "INBOX")) == ["ham"]
    assert "status=bounced" not in site.machine.log


def test_each_copy_is_scored_by_its_own_users_model(site):
    raw = new("spam")
    site.send([raw], [LEE, BOTH])
    assert verdicts(only_copy(site, LEE, raw, "INBOX")) == ["ham"]
    for user in (SAM, KIM):
        assert verdicts(only_copy(site, user, raw, "Junk")) == ["spam"]
    ((_, delivered),) = copies(site, LEE, raw)
    again = site.run(f"spamscore classify --home {HOME}/users/{LEE}", stdin=delivered)
    assert again.encode() == delivered


def test_unsure_mail_has_a_folder_and_clients_are_shown_both(site):
    settings = site.machine.path(f"{HOME}/users/{LEE}/config.toml")
    settings.write_text("[thresholds]\nspam = 99\nham = -99\n")
    site.send([raw := new("ham")], [LEE])
    site.run("spamscore recipe dovecot --no-unsure | sh")
    site.send([unfiled := new("ham")], [LEE])
    site.run("spamscore recipe dovecot | sh")
    settings.unlink()
    assert verdicts(only_copy(site, LEE, unfiled, "INBOX")) == ["unsure"]
    assert verdicts(only_copy(site, LEE, raw, "Unsure")) == ["unsure"]
    with site.imap(KIM) as session:
        subscribed = b"\n".join(session.lsub()[1])
    assert re.search(rb"\\Junk.* Junk", subscribed)
    assert b" Unsure" in subscribed


def test_a_users_own_rules_see_their_own_stamp(site):
    rules = b'require ["fileinto", "copy"]; if header :contains "X-Spamscore-Verdict" "ham;" '
    path = "/var/vmail/example.net/lee/.dovecot.sieve"
    site.run(f"cat >{path}", stdin=rules + b'{ fileinto "Unsure"; }')
    site.send([raw := new("spam")], [LEE, SAM])
    site.run(f"rm {path}")
    assert verdicts(only_copy(site, LEE, raw, "Unsure")) == ["ham"]


def test_mail_from_our_own_users_is_not_scored(site):
    submitted, local = new("spam", headers=RAW_UTF8), new("spam", headers=RAW_UTF8)
    site.run(f"sendmail -f {KIM} {SAM}", stdin=FORGED.encode() + local)
    site.send([FORGED.encode() + submitted], [SAM], user=KIM)
    for raw in (submitted, local):
        assert verdicts(only_copy(site, SAM, raw, "INBOX")) == []


def assert_only_lees_model_learns_a_move(site, raw, source):
    before = models(site)
    site.move(LEE, source, "Junk", matching=f'HEADER Message-ID "{message_id(raw).decode()}"')
    site.wait_for_learner()
    assert [who for who, model in models(site).items() if model != before[who]] == [LEE]


def test_a_move_changes_that_users_model_and_no_other(site):
    site.send([raw := new("spam")], [LEE, SAM])
    assert_only_lees_model_learns_a_move(site, raw, "INBOX")


def test_with_the_server_stopped_mail_arrives_once_and_moves_are_learned(site):
    raw = new("spam", headers=RAW_UTF8)
    with server_stopped(site):
        site.send([FORGED.encode() + raw], [LEE, BOTH])
        for user in (SAM, KIM, LEE):
            assert "spamscore" not in only_copy(site, user, raw, "INBOX").lower()
        assert_only_lees_model_learns_a_move(site, raw, "INBOX")


def test_with_the_server_hanging_mail_arrives_once(site):
    site.run("kill -STOP -- -$(cat /run/spamscore.pid)")
    site.send([FORGED.encode() + (raw := new("spam"))], [SAM])
    site.run("kill -CONT -- -$(cat /run/spamscore.pid)")
    assert verdicts(only_copy(site, SAM, raw, "INBOX")) == []


def test_a_forged_stamp_goes_but_an_attached_message_keeps_its_own(site):
    head = new("ham", headers="MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n")
    attached = FORGED.replace(" :", ":").encode() + new("ham")
    part = b"--b\nX-Spamscore-Verdict: spam\nContent-Type: message/rfc822\n\n%s\n--b--\n" % attached
    site.send([FORGED.encode() + head + part], [SAM])
    assert verdicts(only_copy(site, SAM, head + part, "INBOX")) == ["ham"]


def test_the_recipes_can_be_run_again(site):
    settings = "postconf -n; postconf -M; doveconf -n"
    site.run("postconf -P submission/inet/syslog_name=ours")
    site.run("echo 'mail_max_userip_connections = 20' >>/etc/dovecot/conf.d/95-vmail.conf")
    before = site.run(settings)
    site.run("for each in vmail postfix dovecot imapsieve; do spamscore recipe $each | sh; done")
    site.wait_for_server()
    assert site.run(settings) == before
    site.send([raw := new("spam")], [SAM])
    assert verdicts(only_copy(site, SAM, raw, "Junk")) == ["spam"]


UNIT = "/etc/systemd/system/spamscore.service"
VMAIL = "/etc/dovecot/conf.d/95-vmail.conf"
EXTRA = "/etc/dovecot/conf.d/50-extra.conf"
OBSTACLES = {
    "home": ("spamscore recipe postfix --home /run/not-made | sh", "vmail cannot write in"),
    "no home": ("SPAMSCORE_HOME= spamscore recipe dovecot | sh", "vmail cannot write in"),
    "no home to train": ("SPAMSCORE_HOME= spamscore train-site", "give --home the site's home"),
    "version": (
        "for each in 2.3 2.4; do dovecot --version | grep -q ^$each ||"
        " spamscore recipe dovecot --dovecot $each | sh; done",
        "give --dovecot the version",
    ),
    "virtual users": (
        f"mv {VMAIL} /run/kept; trap 'mv /run/kept {VMAIL}' EXIT; spamscore recipe vmail | sh",
        "Postfix has these settings already",
    ),
    "unit": (
        f"mv {UNIT} /run/kept; trap 'mv /run/kept {UNIT}' EXIT; spamscore recipe systemd >{UNIT};"
        " spamscore recipe postfix | sh",
        f"would replace {UNIT}",
    ),
    "content filter": (
        "trap 'postconf -PX smtp/inet/content_filter; postconf -MX old/unix' EXIT;"
        " postconf -M 'old/unix = old unix - n n - 10 pipe user=vmail argv=/usr/bin/false';"
        " postconf -P smtp/inet/content_filter=old:; spamscore recipe postfix | sh",
        "content_filter old",
    ),
    "prefix": (
        rf"trap 'rm {EXTRA}' EXIT; printf 'namespace inbox {{\nprefix = INBOX.\n}}\n' >{EXTRA};"
        " spamscore recipe dovecot | sh",
        "without a prefix",
    ),
    "sweep": (f"spamscore sweep dovecot://{SAM}", "sweep needs a login"),
    "recipe sweep": (f"spamscore recipe sweep --account dovecot://{SAM}", "sweep needs a login"),
}


@pytest.mark.parametrize(("script", "cause"), OBSTACLES.values(), ids=OBSTACLES)
def test_a_command_that_cannot_work_stops_with_one_line(site, script, cause):
    done = site.machine.attempt(f"export SPAMSCORE_HOME={HOME}; {script}")
    (line,) = done.stderr.decode().splitlines()
    assert (done.returncode, cause in line) == (1, True)
