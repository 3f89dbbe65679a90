"""The printed wiring, run by the programs that it is for."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from daemons import serving
from support import SAMPLE, UNSEEN_SPAM, Spamscore, program

from spamscore.mail.limits import MESSAGE_BYTES

OVER_SPAMCS_DEFAULT = UNSEEN_SPAM + b"filler\n" * 100_000 + b"\n"


@pytest.fixture(scope="module")
def site():
    """Its home needs quoting, and is short enough to hold a socket."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        command = Spamscore(Path(folder, "sam's 100% home"))
        command.run("train", SAMPLE)
        yield command


def through_procmail(site, message, folder):
    rules = folder / "rules"
    rules.write_text(f"{site.text('recipe', 'spamc')}\n:0r\n| cat >{folder}/delivered\n")
    subprocess.run([program("procmail"), "-m", rules], input=message, check=True, timeout=300)
    return (folder / "delivered").read_bytes()


def test_mail_is_stamped_whatever_its_size_and_with_the_server_down(site, tmp_path):
    program("spamc")
    message = OVER_SPAMCS_DEFAULT
    expected = site.run("classify", stdin=message).stdout
    socket = ("--socket", str(site.home / "spamd.sock"))
    with serving(site, *socket) as server:
        assert through_procmail(site, message, tmp_path) == expected
        assert f"bytes={len(message)}" in server.log
    with serving(site, *socket, "--max-size", 1000) as server:
        assert through_procmail(site, message, tmp_path) == expected
        assert "error 76" in server.log
    assert through_procmail(site, message, tmp_path) == expected


def test_the_spamc_recipe_stamps_mail_too_large_for_any_server(site, tmp_path):
    message = UNSEEN_SPAM + (b"x" * 999 + b"\n") * (2 * MESSAGE_BYTES // 1000) + b"\n"
    delivered = through_procmail(site, message, tmp_path)
    os.unlink(tmp_path / "delivered")
    is_stamped_and_whole = delivered.startswith(b"X-Spamscore-") and delivered.endswith(message)
    assert is_stamped_and_whole


def test_the_default_socket_is_the_one_in_the_recipes(site):
    server = subprocess.Popen(site.argv("serve"), stderr=subprocess.PIPE)
    with server:
        line = server.stderr.readline().decode()
        server.terminate()
    assert f"listening on {site.home}/spamd.sock " in line
