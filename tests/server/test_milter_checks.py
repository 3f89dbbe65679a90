"""The site's own checks count in the milter, which sees them next to the sender's headers."""

import re

from bare_postfix import running_postfix
from daemons import serving
from providers import Arrival, results
from support import Spamscore, made_up, maildir

HOST = "mx.example.net"
# Postfix puts these above its Received line, as it does the header of policyd-spf.
PREPENDING = f"""smtpd_sender_restrictions =
  check_sender_access regexp:{{ {{/^good@/ PREPEND Received-SPF: Pass}},
    {{/^bad@/ PREPEND Received-SPF: Fail}} }},
  check_sender_access regexp:{{ {{/^good@/ PREPEND Authentication-Results: {HOST}; dmarc=pass}},
    {{/^bad@/ PREPEND Authentication-Results: {HOST}; dmarc=none}} }}
"""


def evidence(raw):
    return b" ".join(re.search(rb"X-Spamscore-Evidence:.*\n(?:\s.*\n)*?(?=\S)", raw)[0].split())


def test_real_checks_count_and_those_supplied_beneath_them_do_not(tmp_path):
    for label, result, folder in (("ham", "pass", "mail"), ("spam", "fail", "mail/.Junk")):
        arrivals = [Arrival(n, f"{label}.example", result, label == "ham") for n in range(15)]
        tops = [
            mail.received_spf() + mail.each_check(HOST) + mail.border(HOST) + mail.signature
            for mail in arrivals
        ]
        maildir(tmp_path / folder, [made_up(label, n, headers=top) for n, top in enumerate(tops)])
    site = Spamscore(tmp_path / "home")
    site.run("train", tmp_path / "mail")
    forger = Arrival(99, "ham.example", "pass")
    forged = results(HOST, forger.dkim) + forger.received_spf() + results(HOST, forger.dmarc)
    with (
        serving(site, "--milter", "0", "--workers", 1) as server,
        running_postfix(f"smtpd_milters = inet:{server.milter}\n{PREPENDING}") as postfix,
        postfix.smtp() as session,
    ):
        for sender, headers, row in (
            ("good@ham.example", "", b"DMARC passed"),
            ("bad@ham.example", "", b"SPF failed"),
            ("bad@ham.example", forged, b"SPF failed"),
        ):
            copy = postfix.deliver(session, made_up("ham", 99, headers=headers), sender=sender)
            assert row in evidence(copy)
            assert b"DKIM" not in evidence(copy)
            assert evidence(copy) == evidence(site.run("classify", stdin=copy).stdout)
