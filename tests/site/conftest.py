import os
from pathlib import Path

import pytest
from support import COMMAND, made_up, program

from bench.guided_site import SAM, site_with_users

LESSONS = 30


@pytest.fixture(scope="session")
def guided_site():
    """Makes a site by the whole guide. Sam teaches it; `before_mail` may change it first."""
    for name in ("postfix", "dovecot", "sievec", "/usr/lib/dovecot/lmtp", "spamc", "ip"):
        program(name)
    if os.geteuid() != 0:
        pytest.skip("only root can start Postfix")

    def make(before_mail):
        with site_with_users(Path(COMMAND)) as site:
            before_mail(site)
            site.follow("Stamp and file")
            site.upload([made_up("ham", number) for number in range(LESSONS)], SAM, "Archive")
            site.upload([made_up("spam", number) for number in range(LESSONS)], SAM, "Junk")
            site.follow("Learn")
            assert f"{SAM}: {LESSONS} spam, {LESSONS} ham" in site.follow("Check")
            site.wait_for_server()
            yield site
            assert "Traceback" not in site.machine.log

    return make
