"""`status` on the guide's site, for a user whom the site's model scores."""

import json

import pytest
from support import made_up

from bench.guided_site import KIM, SAM


@pytest.fixture(scope="module")
def site(guided_site):
    yield from guided_site(lambda site: None)


def test_a_users_month_and_the_sites_own_status(site):
    site.send([made_up(label, n) for label in ("spam", "ham") for n in range(100, 110)], [KIM])
    internal = [made_up("ham", number) for number in range(110, 116)]
    site.send([raw.replace(b"@ham.example", b"@example.net") for raw in internal], [KIM], user=SAM)
    lying = {folder: len(mail) for folder, mail in site.mail(KIM).items()}
    site.move(KIM, "INBOX", "Junk", matching="HEADER Message-ID <ham100@example.org>")
    site.move(KIM, "Junk", "INBOX", matching="HEADER Message-ID <spam100@example.org>")
    site.wait_for_learner()
    site.run("spamscore train-site")
    status = site.status(KIM)
    month = status["last_30_days"]
    assert (status["health"], status["problems"]) == ("working", [])
    assert status["uses_site_model"]
    assert (month["junked"], month["unsure"]) == (lying["Junk"], lying.get("Unsure", 0))
    assert (month["kept"], month["unfiltered"]) == (lying["INBOX"] - 6, 6)
    assert (month["spam_moved_from_inbox"], month["rescued_from_junk"]) == (1, 1)
    of_site = json.loads(site.run("spamscore status --json"))
    assert (of_site["users"], of_site["problems"]) == (2, [])
