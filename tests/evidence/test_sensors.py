import math
import random
import sys
from subprocess import run

import pytest
from support import UNSEEN_HAM, account, made_up, maildir

from spamscore.mail.read import read_message
from spamscore.reports.sensors import implied_rates
from spamscore.score.classifier import Classifier

FLAG = "header = 'X-Spam-Flag'\npattern = '^yes'\nbits = 6\notherwise = -1\n"


@pytest.mark.parametrize("heading", ["[sensors.upstream]", "[[sensors]]\nname = 'upstream'"])
def test_a_sensor_is_a_row_of_the_tally_whether_or_not_it_fires(trained, heading):
    plain = trained.bits(UNSEEN_HAM)
    trained.configure(f"{heading}\n{FLAG}")
    flagged = b"X-Spam-Flag: YES\n" + UNSEEN_HAM
    found = trained.json("explain", stdin=flagged)
    assert {"name": "upstream", "bits": 6} in found["other"]
    assert found["bits"] == pytest.approx(plain + 6)
    assert trained.bits(UNSEEN_HAM) == pytest.approx(plain - 1)
    assert b"upstream +6.0" in trained.run("classify", stdin=flagged).stdout


@pytest.mark.parametrize(
    ("rule", "mail", "fires"),
    [
        ("sender = 'Pat+x@example.org'", "From: P <pat+x@EXAMPLE.org>", True),
        ("sender = 'pat@example.org'", 'From: "pat@example.org" <x@evil.example>', False),
        ("sender = 'pat@example.org'", "From: notpat@example.org", False),
        ("sender = 'pat@example.org'", "From: pat@example.org.evil.example", False),
        ("sender = ['a.example', 'example.org']", "From: pat@mail.example.org", True),
        ("sender = 'example.org'", "From: pat@badexample.org", False),
        ("sender = '@example.org'", "From: pat@mail.example.org", False),
        ("sender = '*@example.org'", "From: pat@example.org", True),
        ('sender = "o\'neil@example.org"', "From: o'neil@example.org", True),
        ('sender = "o\'neil@example.org"', "From: o'neil@example.org.evil.example", False),
        ("sender = '^[^ ]{2,4}@example.org'", "From: pat@example.org", True),
        ("sender = 'Pat Lee <pat@example.org>'", "From: pat@example.org", True),
        ("sender = '\"Lee, a.example\" <pat@example.org>'", "From: pat@a.example", False),
        ("sender = 'a@a.example, B <b@b.example>'", "From: a@a.example", True),
        ("sender = 'a.example b.example'", "From: b@b.example", True),
        ("sender = '*.example.org'", "From: pat@mail.example.org", True),
        ("sender = '.test'", "From: pat@example.test", True),
        ("sender = '^no-?reply@'", "From: Shop <noreply@example.org>", True),
        ("sender = 'noreply'", "From: noreply <shop@example.org>", False),
        ("subject = '^größe$'", "Subject: =?utf-8?q?GR=C3=96=C3=9FE?=", True),
        ("subject = '\\*SPAM\\*'", "Subject: ***SPAM*** hello", True),
        ("header = 'X-Spam-Report'\npattern = 'one twö'", "X-Spam-Report: one\n\ttwö", True),
        ("header = 'Received'\npattern = '^b$'", "Received: a\nReceived: b", True),
        ("header = 'List-Id'", "List-Id:", True),
        ("header = 'List-Id'", "Subject: List-Id", False),
        ("body = 'click here'", "Subject: x\n\nplease click\nhere", True),
        ("body = 'click here'", "Subject: click here", False),
        ("body = 'prize'", "Content-Transfer-Encoding: base64\n\ncHJpemU=", True),
        ("body = 'a\\.test'", "Content-Type: text/html\n\n<a href='http://a.test/'>x</a>", True),
    ],
)
def test_a_rule_fires_on_what_it_names(fresh, rule, mail, fires):
    fresh.configure(f"[sensors.rule]\n{rule}\nbits = 1")
    (sensor,) = Classifier(fresh.home).config.sensors
    assert sensor.fires(read_message(f"{mail}\n\n".encode())) is fires


@pytest.mark.parametrize(
    ("rule", "line", "cause"),
    [
        ("body = '(open'\nbits = 1", 2, "missing )"),
        ("body = 'a(?=b)'\nbits = 1", 2, "RE2"),
        ('body = "a\\.b"\nbits = 1', 2, "single quotes"),
        ("body = 'never closed\nbits = 1", 2, "TOML"),
        ("body = 'a'\nbits = 'many'", 3, "number"),
        ("body = 'a'\nbits = nan", 3, "number"),
        ("body = 'a'\nbit = 1", 3, "unknown key"),
        ("body = ''\nbits = 1", 2, "empty"),
        ("body = 'a'", 1, "bits"),
        ("body = 'a'\nsender = 'b'\nbits = 1", 3, "just one"),
        ("header = 'X-Flag: yes'\nbits = 1", 2, "pattern"),
        ("body = '.{999}.{999}.{999}'\nbits = 1", 2, "too large"),
    ],
)
def test_a_bad_rule_is_named_with_its_line_and_costs_only_itself(fresh, rule, line, cause):
    fresh.configure(f"[sensors.bad]\n{rule}\n[sensors.good]\n{FLAG}[thresholds]\nspam = 9")
    config = Classifier(fresh.home).config
    (problem,) = config.problems
    assert f"line {line}: " in problem
    assert "bad" in problem.partition("line")[2]
    assert cause in problem.partition("line")[2]
    assert [sensor.name for sensor in config.sensors] == ["good"]
    assert config.thresholds == {"spam": 9}


def test_a_bad_rule_is_reported_but_stops_neither_delivery_nor_training(trained):
    trained.configure("[sensors.broken]\nbody = '('\nbits = 1\n[sensors.b]\nbody = \"\\.\"")
    delivered = trained.run("classify", stdin=UNSEEN_HAM)
    assert b"bits=" in delivered.stdout
    assert not delivered.stderr
    assert b"'broken'" in trained.run("train", "--ham", "-", stdin=UNSEEN_HAM).stderr
    assert "'broken'" in trained.text("status")
    explained = trained.json("explain", stdin=UNSEEN_HAM)
    assert explained["learned"] == "ham"
    assert len(explained["notes"]) == 2


def test_patterns_that_would_backtrack_for_ever_let_mail_through(trained):
    trained.configure("[sensors.slow]\nbody = ['(a+)+$', 'a[ab]{999}c']\nbits = 1\notherwise = -2")
    text = "a" * 100 + "".join(random.Random(0).choices("ab", k=900_000)) + "!"
    stamped = trained.run("classify", stdin=made_up("ham", 1, text=text)).stdout
    assert b"slow (not fired) -2.0" in stamped


def test_the_pattern_library_is_loaded_only_for_sensors(trained):
    code = (
        "import sys, spamscore; spamscore.Classifier(sys.argv[1]).stamp(b'To: a@b');"
        "print('re2' in sys.modules, 'numpy' in sys.modules)"
    )
    for config, loaded in (("thresholds.spam = 9", "False"), (f"[sensors.a]\n{FLAG}", "True")):
        trained.configure(config)
        done = run([sys.executable, "-c", code, trained.home], capture_output=True, text=True)
        assert done.stdout.split() == [loaded, "False"]


def test_decoding_bits_recovers_the_rates_that_made_them():
    chance = random.Random(0)
    for _ in range(200):
        p, q = chance.random(), chance.random()
        assert implied_rates(math.log2(p / q), math.log2((1 - p) / (1 - q))) == pytest.approx(
            (p, q)
        )


def test_written_bits_are_set_beside_an_accounts_rates(fresh, tmp_path):
    mail = account(tmp_path / "mail", each=10)
    flagged = [made_up("spam", 10 + n, headers="X-Spam-Flag: YES\n") for n in range(12)]
    maildir(mail / ".Junk", flagged[:10])
    maildir(mail / ".Trash", flagged[10:11])
    maildir(mail, flagged[11:], flags="ST")
    fresh.configure(
        f"[sensors.flag]\n{FLAG}[sensors.one-way]\nbody = 'zzz'\nbits = 3\n"
        "[sensors.same-sign]\nbody = 'zzz'\nbits = 3\notherwise = 1"
    )
    found = fresh.json("explain", "--sensors", mail)
    flag, *impossible = found["sensors"]
    assert (found["spam"], found["ham"]) == (20, 10)
    assert flag["implied"] == pytest.approx({"p_spam": 64 / 127, "p_ham": 1 / 127})
    assert (flag["measured"]["p_spam"], flag["measured"]["p_ham"]) == (0.5, 0)
    assert flag["measured"]["bits"] > 0 > flag["measured"]["otherwise"]
    for sensor in impossible:
        assert sensor["implied"] is None
        assert sensor["measured"]["bits"] == pytest.approx(0)
    assert "P(fires" not in fresh.text("explain", "--sensors")
    assert f"{64 / 127:.4f}" in fresh.text("explain", "--sensors", "--details")
    assert b"no ham" in fresh.run("explain", "--sensors", mail / ".Junk", code=1).stderr
