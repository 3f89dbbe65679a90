"""The story behind the files in stores/format1, which version 0.1.0 wrote.

    python tests/format1.py PATH-OF-THAT-VERSIONS-COMMAND

It needs redis-server, and the right to make MAIL.
"""

import gzip
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from daemons import running_redis
from support import ROOT, UNSEEN_SPAM, account, made_up, maildir, stamped

FILES = ROOT / "tests/stores/format1"
MAIL = Path("/srv/sam/Maildir")

CHECKED = "Authentication-Results: mx.example.net; dmarc=pass\n"
MISSED = [stamped("unsure", made_up("spam", number)) for number in range(100, 106)]
FLIPPED = [made_up("spam", number) for number in range(200, 212)]
NAMED = made_up("spam", 300, headers=CHECKED)
UNLABELLED = made_up("ham", 301)
JUNKED, RESCUED, FORGOTTEN = made_up("ham", 40), made_up("spam", 40), made_up("ham", 41)


def live(top, run):
    """Makes the account, and calls `run` with the arguments of each command on the way."""
    account(top, 40)
    junked, forgotten = maildir(top, [JUNKED, FORGOTTEN])
    rescued, *flipped = maildir(top / ".Junk", [RESCUED, *FLIPPED])
    maildir(top / ".Sent", [made_up("ham", 500)])
    run("train", top)
    junked.rename(top / ".Junk/cur/junked:2,S")
    rescued.rename(top / "cur/rescued:2,S")
    run("train", top)
    maildir(top, MISSED)  # which that version learned as corrections to ham
    run("train", top)
    maildir(top / ".Junk-2026")
    for file in flipped:  # and these as ham too
        shutil.move(file, top / ".Junk-2026/cur")
    run("train", top)
    run("train", "--spam", "-", stdin=NAMED)
    run("train", "--unlabelled", "-", stdin=UNLABELLED)
    run("forget", forgotten)


def write_home(command, home):
    def run(*arguments, stdin=b""):
        argv = [command, *arguments, "--home", home]
        return subprocess.run(argv, input=stdin, check=True, capture_output=True).stdout

    MAIL.parent.mkdir()
    try:
        live(MAIL, run)
    finally:
        shutil.rmtree(MAIL.parent)
    return run


def main(command):
    def keep(name, data):
        (FILES / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))

    with tempfile.TemporaryDirectory() as scratch, running_redis() as server:
        home = Path(scratch, "sqlite")
        run = write_home(command, home)
        run("backup", FILES / "backup")
        keep("stamped.eml", run("classify", stdin=UNSEEN_SPAM))
        for name in ("lessons.db", "model.json"):
            keep(name, (home / name).read_bytes())

        (home := Path(scratch, "redis")).mkdir()
        (home / "config.toml").write_text(f'store = "{server.address}"\n')
        write_home(command, home)
        for key in server.client.scan_iter():
            keep(f"redis-{key.decode().partition(':')[2]}", server.client.dump(key))


if __name__ == "__main__":
    main(sys.argv[1])
