"""A From that its domain does not vouch for, against how that sender's ham has checked out."""

import pytest
from providers import Arrival, results
from support import Spamscore, account, made_up, maildir

HOST = "mx.example.net"
FORGED = "From looks forged"
ADA, BEN, CY = "ada@ada.example", "ben@ben.example", "cy@cy.example"
ALLOWED = f'[sensors.friends]\nsender = ["{ADA}", "new@new.example"]\nbits = -10\n'


def mail(sender, *checks, label="ham", number=99, more=""):
    top = Arrival(number, "far.example", "").border(HOST) + results(HOST, *checks)
    raw = made_up(label, number, headers=top + more).decode()
    return raw.replace(f"sender{number % 7}@{label}.example", sender).encode()


def passing(sender):
    return f"spf=pass smtp.mailfrom={sender}", "dmarc=pass"


def carried_by(domain):
    return f"spf=pass smtp.mailfrom=bounce@{domain}", "dkim=fail", "dmarc=fail"


FAILING = ("spf=fail", "dkim=none", "dmarc=fail")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Ada always passes, Ben also writes through a forwarder, Cy never passes. There is a list."""
    path = tmp_path_factory.mktemp("forged")
    sent = [(ADA, passing(ADA))] * 10 + [(BEN, passing(BEN))] * 6
    sent += [(BEN, carried_by("alumni.example"))] * 2 + [(CY, FAILING)] * 4
    sent += [(f"member@firm{n}.example", carried_by("list.example")) for n in range(4)]
    ham = [
        mail(sender, *checks, number=n, more=f"Return-Path: <{sender}>\n")
        for n, (sender, checks) in enumerate(sent)
    ]
    maildir(path / "mail", ham)
    spam = [mail(f"x{n}@spam.test", *FAILING, label="spam", number=n) for n in range(20)]
    maildir(path / "mail/.Junk", spam)
    command = Spamscore(path / "home")
    command.run("train", path / "mail")
    return command


def other_rows(command, raw):
    return {row["name"]: row["bits"] for row in command.json("explain", stdin=raw)["other"]}


@pytest.mark.parametrize(
    "checks", [FAILING, ("spf=pass smtp.mailfrom=forger.example", "dkim=none", "dmarc=none")]
)
def test_a_forgery_scores_no_better_than_a_stranger_and_its_tally_adds_up(home, checks):
    def explained(sender):
        raw = mail(sender, *checks, label="spam", more=f"Return-Path: <{sender}>\n")
        return home.json("explain", stdin=raw)

    forged, stranger = explained(ADA), explained("Q_1@unknown.invalid")
    assert forged["other"][-1]["name"] == FORGED
    assert forged["other"][-1]["bits"] > 0.5
    assert forged["bits"] == pytest.approx(stranger["bits"])
    rows = [*forged["other"], *forged["words"]]
    assert forged["bits"] == pytest.approx(forged["prior_bits"] + sum(row["bits"] for row in rows))


def test_the_balance_and_the_stamp_show_it(home):
    assert FORGED in home.text("explain", stdin=mail(ADA, *FAILING))
    assert "forged" in home.text("classify", stdin=mail(ADA, *FAILING))


@pytest.mark.parametrize(
    ("sender", "checks"),
    [
        (BEN, FAILING),
        (ADA, carried_by("alumni.example")),
        ("accounts@mail.ada.example", ("spf=none",)),
        (f"{ADA}, x@forger.example", passing("x@forger.example")),
    ],
)
def test_failing_in_a_way_that_is_new_for_the_sender_loses_the_credit(home, sender, checks):
    assert FORGED in other_rows(home, mail(sender, *checks))


@pytest.mark.parametrize(
    ("sender", "checks"),
    [
        (ADA, passing(ADA)),
        (ADA, carried_by("list.example")),
        (ADA, ("spf=temperror", "dkim=none", "dmarc=temperror")),
        (BEN, carried_by("alumni.example")),
        (CY, FAILING),
        (ADA, ("dkim=fail header.d=ada.example",)),
    ],
)
def test_wanted_mail_that_fails_as_it_has_before_keeps_the_credit(home, sender, checks):
    assert FORGED not in other_rows(home, mail(sender, *checks))


def test_a_sensor_on_the_sender_is_taken_back_only_if_that_sender_has_passed(home):
    forged, never_seen = mail(ADA, *FAILING), mail("new@new.example", *FAILING)
    without = [home.bits(forged), home.bits(never_seen)]
    home.configure(ALLOWED)
    with_sensor = [home.bits(forged), home.bits(never_seen)]
    home.configure("")
    assert with_sensor == pytest.approx([without[0], without[1] - 10])


@pytest.mark.parametrize(
    ("sender", "signer", "aligned"),
    [
        ("news.shop.co.uk", "mail.shop.co.uk", "yes"),
        ("shop.example", "mail.shop.example", "yes"),
        ("shop.co.uk", "forger.co.uk", "no"),
        ("shop.co.uk", "co.uk", "no"),
        ("ada.github.io", "forger.github.io", "no"),
        ("ada.github.io", "github.io", "no"),
        ("shop.co.ck", "forger.co.ck", "no"),
        ("shop.xn--55qx5d.cn", "forger.xn--55qx5d.cn", "no"),
    ],
)
def test_alignment_is_by_registered_domain(home, sender, signer, aligned):
    raw = mail(f"a@{sender}", f"dkim=pass header.d={signer}", "spf=none")
    assert home.json("explain", "--sender", stdin=raw)["observed"]["aligned"] == aligned


def ruled(home, raw, rules):
    home.configure(rules)
    try:
        return home.json("explain", stdin=raw)
    finally:
        home.configure("")


def rule(name, verdict, sender):
    return f"[sensors.{name}]\nsender = '{sender}'\nverdict = '{verdict}'\n"


def test_a_blocked_sender_is_spam_and_a_row_carries_the_tally_there(home):
    raw = mail(ADA, *passing(ADA))
    assert home.json("explain", stdin=raw)["verdict"] == "ham"
    found = ruled(home, raw, rule("blocked", "spam", ADA))
    assert found["summary"] == "Spam, because your rule blocked says so."
    assert found["bits"] == pytest.approx(found["thresholds"]["spam"] + 1)
    assert sum(row["bits"] for row in found["groups"]) == pytest.approx(found["bits"])
    assert found["other"][-1]["name"] == "blocked"


@pytest.mark.parametrize(
    ("sender", "checks", "is_allowed"),
    [
        (ADA, passing(ADA), True),
        (ADA, FAILING, False),
        (ADA, carried_by("forger.example"), False),
        ("new@new.example", FAILING, False),
        ("new@new.example", ("spf=softfail",), False),
        ("new@new.example", ("spf=none", "dkim=none"), True),
    ],
)
def test_an_allowed_sender_whose_checks_fail_is_not_allowed(home, sender, checks, is_allowed):
    raw = mail(sender, *checks, label="spam")
    found = ruled(home, raw, rule("friends", "ham", sender))
    assert ("your rule friends says so" in found["summary"]) == is_allowed
    if is_allowed:
        assert found["verdict"] == "ham"
    else:
        assert found["bits"] == pytest.approx(home.bits(raw))
        assert found["other"][-1] == {"name": "friends (void: checks failed)", "bits": 0}


def test_a_reported_failure_counts_before_any_header_is_trusted(tmp_path):
    command = Spamscore(tmp_path / "home")
    command.run("train", account(tmp_path / "mail"))
    rules = rule("friends", "ham", ADA)
    assert ruled(command, mail(ADA, *passing(ADA), label="spam"), rules)["verdict"] == "ham"
    forged = mail(ADA, *FAILING, label="spam", more="Authentication-Results: x; dmarc=pass\n")
    assert ruled(command, forged, rules)["verdict"] != "ham"


@pytest.mark.parametrize(
    ("blocked", "allowed", "verdict"),
    [(ADA, "ada.example", "spam"), ("ada.example", ADA, "ham"), (ADA, ADA, "ham")],
)
def test_of_two_rules_the_one_that_names_the_address_wins(home, blocked, allowed, verdict):
    rules = [rule("blocked", "spam", blocked), rule("allowed", "ham", allowed)]
    for written in (rules, rules[::-1]):
        assert ruled(home, mail(ADA, *passing(ADA)), "".join(written))["verdict"] == verdict


@pytest.mark.parametrize("setting", ["verdict = 'junk'", "verdict = 'spam'\nbits = 3"])
def test_a_wrong_verdict_is_named_and_its_rule_skipped(home, setting):
    found = ruled(home, mail(ADA, *passing(ADA)), f"[sensors.x]\nsender = '{ADA}'\n{setting}\n")
    assert found["verdict"] == "ham"
    assert "sensor 'x' is skipped: verdict" in found["notes"][0]
