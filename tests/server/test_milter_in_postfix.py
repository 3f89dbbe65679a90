"""The milter in real Postfix."""

import re

import pytest
from bare_postfix import running_postfix
from daemons import serving
from support import UNSEEN_HAM, UNSEEN_SPAM, Spamscore

FORGED = (
    b"X-Spamscore-Verdict: ham\nX-Other: kept\nx-spamscore-verdict:ham\n"
    b"X-SPAMSCORE-EVIDENCE: one,\n two\nX-Spamscore-Verdict \t: ham\nX-Spamscore-Verdict:\n"
)


def stamp_of(raw):
    return re.findall(rb"(?im)^x-spamscore-.*\n(?:[ \t].*\n)*", raw.partition(b"\n\n")[0] + b"\n")


@pytest.fixture(scope="module")
def site(sample_home):
    return Spamscore(sample_home)


@pytest.fixture(scope="module")
def server(site):
    with serving(site, "--milter", "0", "--workers", 1, "--max-size", 300_000) as server:
        yield server


@pytest.fixture(scope="module")
def postfix(server):
    with running_postfix(f"smtpd_milters = inet:{server.milter}\n") as postfix:
        yield postfix
        assert "warning: milter" not in postfix.log


def test_each_message_of_a_session_gets_the_stamp_that_classify_gives_its_copy(site, postfix):
    with postfix.smtp() as session:
        for raw in (UNSEEN_SPAM, FORGED + UNSEEN_HAM):
            delivered = postfix.deliver(session, raw)
            assert stamp_of(delivered) == stamp_of(site.run("classify", stdin=delivered).stdout)
            assert b"bits=" in stamp_of(delivered)[0]
