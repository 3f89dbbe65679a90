"""Each provider's checks count, and no copy of them does. One home has an account at each."""

import re

import pytest
from providers import (
    CHECKING,
    FETCHMAIL,
    Arrival,
    gmail,
    microsoft,
    opendmarc_in_sendmail,
    policyd_spf,
    results,
    unchecking,
)
from support import Spamscore, made_up, maildir

import spamscore
from spamscore.mail.received import Hop, hop_of

PASSING = Arrival(201, "ham.example", "pass")
FAILING = Arrival(202, "ham.example", "fail", is_signed=False)
UNCHECKED = {"name": "sender not checked", "bits": 0}
each_provider = pytest.mark.parametrize("provider", CHECKING, ids=lambda each: each.__name__)


def lessons(provider, label, numbers, *, top="", forged=""):
    for number in numbers:
        result = "pass" if label == "ham" or number % 5 == 0 else "fail"
        mail = Arrival(number, f"{label}{number % 4}.example", result, is_signed=result == "pass")
        headers = top + provider(mail) + forged + mail.signature
        raw = made_up(label, number, headers=headers)
        yield raw.replace(f"@{label}.example".encode(), f"@{mail.domain}".encode())


def trained(path, providers, *, top="", forged="", each=12):
    """Every spam carries the `forged` headers."""
    for at, provider in enumerate(providers):
        account, numbers = path / provider.__name__, range(at * each, (at + 1) * each)
        maildir(account, lessons(provider, "ham", numbers, top=top))
        maildir(account / ".Junk", lessons(provider, "spam", numbers, top=top, forged=forged))
    command = Spamscore(path / "home")
    command.run("train", *(path / provider.__name__ for provider in providers))
    return command


@pytest.fixture(scope="module", params=["", FETCHMAIL], ids=["delivered", "fetched"])
def rows(request, tmp_path_factory):
    """Gives the sender's row for each of several blocks of headers."""
    path = tmp_path_factory.mktemp("accounts")
    command = trained(path, [*CHECKING, unchecking], top=request.param, forged=gmail(PASSING))

    def rows(*blocks):
        mail = [made_up("ham", 999, headers=request.param + block) for block in blocks]
        classifier = spamscore.Classifier(command.home)
        return [classifier.tally(raw).of_sender[0]._asdict() for raw in mail]

    return rows


def reports_in(headers):
    return "".join(
        re.findall(r"(?m)^(?:Authentication-Results|Received-SPF):.*\n(?:\s.*\n)*", headers)
    )


@each_provider
def test_a_pass_and_a_failure_count_and_a_forgery_does_not(rows, provider):
    real, copied = provider(FAILING), provider(PASSING)
    forgeries = [reports_in(copied), copied, FETCHMAIL + copied, *(p(PASSING) for p in CHECKING)]
    passed, failed, *forged = rows(
        copied + PASSING.signature, real, *(real + forgery for forgery in forgeries)
    )
    check = "SPF" if provider is policyd_spf else "DMARC"
    assert (passed["name"], failed["name"]) == (f"{check} passed", f"{check} failed")
    assert passed["bits"] < 0 < failed["bits"]
    assert forged == [failed] * len(forgeries)


def test_no_layout_counts_at_a_site_that_writes_none_though_all_its_spam_has_one(rows):
    copies = [provider(PASSING) for provider in CHECKING]
    forgeries = [*copies, *map(reports_in, copies), results("mx.plain.example", PASSING.dmarc)]
    found = rows(*(unchecking(FAILING) + each + PASSING.signature for each in forgeries))
    assert found == [UNCHECKED] * len(forgeries)


@pytest.mark.parametrize(
    "greeting", ["[127.0.0.1]", "by", "id", "[10.202.2.200]", "x by y with LMTP", "x ("]
)
def test_no_greeting_hides_the_border(rows, greeting):
    border = unchecking(FAILING).replace("from out.ham.example", f"from {greeting}")
    found = rows(*(border + provider(PASSING) for provider in CHECKING))
    assert found == [UNCHECKED] * len(CHECKING)


def test_a_check_that_the_server_left_out_cannot_be_supplied_directly_beneath(rows):
    neutral = FAILING._replace(result="none")
    unsigned = opendmarc_in_sendmail(neutral)
    signed = opendmarc_in_sendmail(neutral._replace(is_signed=True))
    without_policy = gmail(neutral).replace(f";\n\t{neutral.dmarc}", "")
    for real, server, rest in (
        (unsigned, "mx.sendmail.example", ""),
        (signed, "mx.sendmail.example", PASSING.signature),
        (without_policy, "mx.google.com", PASSING.signature),
    ):
        supplied = [results(server, check) for check in (PASSING.dkim, PASSING.spf, PASSING.dmarc)]
        plain, *forged = rows(real + rest, *(real + header + rest for header in supplied))
        assert plain["name"] == "sender not authenticated"
        assert forged == [plain] * 3


def through_a_gateway(mail, address="192.0.2.25"):
    return (
        f"Received: from gate.example (gate.example [{address}])\n"
        "\tby mx.inner.example with ESMTP\n"
        + mail.border("gate.example")
        + results("gate.example", mail.spf, mail.dmarc)
    )


def test_a_gateways_checks_count_only_in_mail_that_came_from_the_gateway(tmp_path):
    command = trained(tmp_path, [through_a_gateway])
    real, direct = (
        command.json("explain", stdin=made_up("ham", 99, headers=headers))["other"][0]
        for headers in (through_a_gateway(PASSING), through_a_gateway(PASSING, "203.0.113.9"))
    )
    assert (real["name"], direct) == ("DMARC passed", UNCHECKED)


def test_opendkim_alone_is_believed_only_where_it_must_have_written_a_header(tmp_path):
    """It writes nothing for a message that it cannot parse, which leaves a forged header on top."""

    def opendkim(mail):
        return mail.border("mx.example") + results("mx.example", mail.dkim) * mail.is_signed

    def row(headers):
        return command.json("explain", stdin=made_up("ham", 99, headers=headers))["other"][0]

    command, sound = trained(tmp_path, [opendkim, gmail]), PASSING.signature
    assert row(opendkim(PASSING) + sound)["name"] == "DKIM passed"
    assert row(opendkim(FAILING._replace(is_signed=True)) + sound)["name"] == "DKIM failed"
    unsound = [sound.replace("v=1;", tags) for tags in ("", "v=1; t=-1;", "v=1; x;", "v=1; é=1;")]
    for rest in ("", f"{sound}DKIM-Signature: x\n", f"{sound}Odd;Name: x\n", *unsound):
        assert row(opendkim(PASSING) + rest) == UNCHECKED


def test_one_busy_senders_own_header_is_not_taken_for_the_servers(tmp_path):
    def mostly_one_sender(mail):
        if mail.number % 4 == 1:
            return unchecking(mail)
        return unchecking(PASSING) + results("out.ham.example", mail.spf)

    path = tmp_path / "mail"
    for label, folder in (("ham", path), ("spam", path / ".Junk")):
        tops = [mostly_one_sender(PASSING._replace(number=number)) for number in range(20)]
        maildir(folder, [made_up(label, n, headers=top) for n, top in enumerate(tops)])
    command = Spamscore(tmp_path / "home")
    command.run("train", path)
    assert b"no sender network" in command.run("explain", "--sender", code=None).stderr


def test_explain_sender_says_whom_it_believes_and_where(tmp_path):
    command = trained(tmp_path, [gmail, microsoft])
    text = command.text("explain", "--sender", "--details", env={"COLUMNS": "100"})
    assert [line for line in text.splitlines() if line.startswith("Believes")] == [
        "Believes google.com, Received-SPF at google.com, below the Received line.",
        "Believes an unnamed server, Received-SPF at outlook.com, below its internal hops.",
    ]


@pytest.mark.parametrize(
    ("address", "networks"),
    [
        ("IPv6:::1", None),
        ("IPv6:0:0:0:0:0:0:0:1", None),
        ("::ffff:127.0.0.1", None),
        ("::ffff:192.0.2.7", "192.0.2"),
        ("IPv6:2001:db8:0:1:2:3:4:5", "2001:db8"),
        ("IPv6:64:ff9b::c000:207", "64:ff9b"),
    ],
)
def test_only_a_loopback_client_makes_no_hop_however_addresses_are_spelled(address, networks):
    line = f"from [127.0.0.1] (out [{address}]) by mx1.shop.co.uk with ESMTP id 4C; 13:44:35"
    assert hop_of(line) == (networks and Hop(receiver="shop.co.uk", networks=networks))
