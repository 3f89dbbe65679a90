"""Root trains a user's home."""

import os
import shutil

import pytest
from support import Spamscore, account, made_up, maildir

USER = 65534
pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can work for another user")


@pytest.fixture
def theirs(tmp_path):
    """The command, with a trained home that root made below a user's folder."""
    (tmp_path / "sam").mkdir()
    os.chown(tmp_path / "sam", USER, USER)
    command = Spamscore(tmp_path / "sam/.local/share/spamscore")
    command.run("train", account(tmp_path / "mail"))
    maildir(tmp_path / "mail", [made_up("ham", 50)])
    return command


def owners(folder):
    return {(path.lstat().st_uid, path.lstat().st_gid) for path in folder.rglob("*")}


def test_all_that_root_writes_is_the_owners_but_for_its_own_backup(theirs, tmp_path):
    theirs.configure("[thresholds]\nspam = 9\n")
    theirs.run("train", tmp_path / "mail")
    theirs.run("backup", tmp_path / "sam/saved")
    assert (tmp_path / "sam/saved").stat().st_uid == 0
    theirs.configure("[thresholds]\nspam = 8\n")
    theirs.run("restore", "--force", tmp_path / "sam/saved")
    theirs.run("forget", "--run", 2)
    assert owners(tmp_path / "sam/.local") == {(USER, USER)}


def test_what_root_left_there_earlier_is_handed_back(theirs):
    for path in theirs.home.rglob("*"):
        os.chown(path, 0, 0)
    theirs.run("train")
    assert owners(theirs.home) == {(USER, USER)}


@pytest.mark.parametrize("kind", ["symbolic", "dangling", "hard"])
@pytest.mark.parametrize(
    "name",
    ["lessons.db", "model.json", "config.toml", "locks/refit", "cache/index.db", "cache", "."],
)
def test_root_follows_no_planted_link(theirs, tmp_path, name, kind):
    planted, secrets = (theirs.home / name).resolve(), tmp_path / "roots"
    secrets.mkdir()
    (secrets / "file").write_bytes(b"")
    target = secrets if planted.is_dir() and kind != "hard" else secrets / "file"
    shutil.rmtree(planted) if planted.is_dir() else planted.unlink(missing_ok=True)
    if kind == "hard":
        planted.hardlink_to(target)
    else:
        planted.symlink_to(secrets / "missing" if kind == "dangling" else target)
    done = theirs.run("train", tmp_path / "mail", code=75)
    assert len(done.stderr.splitlines()) == 1
    theirs.run("status", code=None)
    assert {path.name: path.read_bytes() for path in secrets.iterdir()} == {"file": b""}
    assert owners(secrets) == {(0, 0)} and secrets.stat().st_uid == 0


def test_a_link_to_the_users_own_file_is_followed(theirs, tmp_path):
    settings = tmp_path / "sam/dotfiles.toml"
    settings.write_text("[thresholds]\nspam = 9\n")
    os.chown(settings, USER, USER)
    (theirs.home / "config.toml").symlink_to(settings)
    assert theirs.json("train", tmp_path / "mail")["learned"] == 1
