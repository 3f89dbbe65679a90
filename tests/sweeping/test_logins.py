"""Certificates, passwords, and the one line that each fault gets."""

import base64
import gzip
import hmac
import json
import os
import pty
import select
import shlex
import socket
import subprocess
import time
import tomllib

import pytest
from accounts import Imap
from support import Spamscore

from bench.dovecot import ELSEWHERE, PASSWORD, running_dovecot

PRINTS_PASSWORD = f"printf '%s\\r\\nmore' {shlex.quote(PASSWORD)}"


def one_line(done):
    assert done.stdout == b""
    (line,) = done.stderr.decode().splitlines()
    return line


def table(name, **settings):
    lines = [f"{key} = {json.dumps(str(value))}\n" for key, value in settings.items()]
    return f"[accounts.{name}]\n{''.join(lines)}"


@pytest.mark.parametrize("storage", ["maildir", "mdbox"])
@pytest.mark.parametrize("scheme", ["imaps", "imap"])
def test_a_certificate_must_be_trusted(dovecot, user, new, scheme, storage):
    server = dovecot(storage=storage) if storage == "mdbox" else dovecot()
    account = Imap(server).fill()
    account.put("INBOX", new.spam)
    port = server.tls_port if scheme == "imaps" else server.port
    address = f"{scheme}://{account.user}@{ELSEWHERE}:{port}"
    assert "certificate is not trusted" in one_line(user.run("sweep", address, code=1))
    user.configure(
        "[thresholds]\nspam = 2\n" + table("me", address=address, ca_file=server.ca_file)
    )
    user.run("sweep", "me")
    assert account.where(new.spam) == ["Junk"]
    assert (
        "TLS" in (server.folder / "log").read_text().rpartition(f"Login: user=<{account.user}>")[0]
    )


def test_a_certificate_must_be_for_the_host(dovecot, user, monkeypatch):
    server = dovecot()
    monkeypatch.setenv("SSL_CERT_FILE", str(server.ca_file))
    account = Imap(server).fill()
    user.run("train", f"imaps://{account.user}@localhost:{server.tls_port}")
    done = user.run("train", f"imaps://{account.user}@127.0.0.1:{server.tls_port}", code=1)
    assert "mismatch" in one_line(done)


def test_no_password_goes_out_in_the_clear_but_on_loopback(imap, user):
    account = imap(has_tls=False).fill()
    done = user.run("train", account.address.replace("127.0.0.1", ELSEWHERE), code=1)
    assert "no STARTTLS" in one_line(done)
    assert not any(b"LOGIN" in line or b"AUTH" in line for line in account.relay.commands)
    user.run("train", account.address)


def test_each_source_of_a_password_outranks_the_next(imap, user, tmp_path, monkeypatch):
    account = imap().fill()
    netrc = tmp_path / ".netrc"
    netrc.touch(mode=0o600)
    quoted = PASSWORD.replace('"', '\\"')
    netrc.write_text(f'machine 127.0.0.1 login {account.user} password "{quoted}"\n')
    monkeypatch.setenv("SPAMSCORE_PASSWORD", "wrong-secret")
    line = one_line(user.run("sweep", account.address, code=1))
    assert "login refused" in line and "wrong-secret" not in line
    user.configure(table(f'"{account.address}"', password_command=PRINTS_PASSWORD))
    user.run("sweep")
    user.configure("")
    monkeypatch.delenv("SPAMSCORE_PASSWORD")
    user.run("sweep", account.address)
    netrc.write_text("machine 127.0.0.1 login another password theirs\n")
    assert "no password" in one_line(user.run("sweep", account.address, code=1))
    netrc.write_text("machine 127.0.0.1 login a password two words\n")
    assert "words" not in one_line(user.run("sweep", account.address, code=1))


def test_a_terminal_is_asked_once_and_shows_progress(imap, user, monkeypatch):
    account = imap().fill()
    monkeypatch.delenv("SPAMSCORE_PASSWORD")
    folders = ["--spam", account.folder_address("Junk"), "--ham", account.folder_address("INBOX")]
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    settings = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(
        user.argv("train", *folders), **streams, start_new_session=True, env=settings
    )
    shown = b""
    while process.poll() is None or select.select([ours], [], [], 0)[0]:
        if select.select([ours], [], [], 0.1)[0]:
            shown += os.read(ours, 4096)
            if shown.endswith(f"{account.address}: ".encode()):
                os.write(ours, f"{PASSWORD}\n".encode())
    os.close(ours)
    os.close(theirs)
    assert (process.returncode, shown.count(b"Password for")) == (0, 1)
    assert b"Reading" in shown and b"quotes" not in shown


def test_a_token_logs_in_by_oauth(user, tmp_path_factory, tmp_path):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    now = int(time.time())
    claims = {"sub": "sam", "iat": now - 9, "nbf": now - 9, "exp": now + 600}
    signed = b".".join(
        encoded(json.dumps(each).encode()) for each in ({"alg": "HS256", "typ": "JWT"}, claims)
    )
    token = (signed + b"." + encoded(hmac.digest(b"key", signed, "sha256"))).decode()
    with running_dovecot() as keeper:  # whose folder Dovecot's own users can read
        (keeper.folder / "keys/default/HS256").mkdir(parents=True)
        (keeper.folder / "keys/default/HS256/default").write_bytes(base64.b64encode(b"key"))
        (keeper.folder / "oauth").write_text(
            "introspection_mode = local\nusername_attribute = sub\n"
            f"local_validation_key_dict = fs:posix:prefix={keeper.folder}/keys/\n"
        )
        for mechanism in ("xoauth2", "oauthbearer"):
            settings = (
                f"auth_mechanisms = plain {mechanism}\npassdb {{\ndriver = oauth2\n"
                f"mechanisms = {mechanism}\nargs = {keeper.folder}/oauth\n}}\n"
            )
            with running_dovecot(settings=settings) as server:
                account = Imap(server)
                account.user = "sam"
                account.fill()
                address = f"imap://sam@localhost:{server.port}"
                user.configure(table("me", address=address, token_command=f"echo {token}"))
                user.run("sweep", "me")
                user.configure(table("me", address=address, token_command=f"echo {token[:-4]}"))
                assert "login refused" in one_line(user.run("sweep", "me", code=1))


def test_a_password_is_never_taken_from_the_command_line_or_the_settings(user):
    for address in ("imaps://me:hunter2@localhost", "imaps://me:hun/ter2@x", "imaps:/me:hunter2@x"):
        assert "ter2" not in one_line(user.run("sweep", address, code=1))
    user.configure(table("me", address="imaps://me@localhost", password="hunter2"))
    line = one_line(user.run("sweep", "me", code=1))
    assert "password_command" in line and "hunter2" not in line


def test_one_password_does_not_go_to_two_servers(imap, user):
    account = imap()
    other = account.address.replace("127.0.0.1", "localhost")
    assert "more than one server" in one_line(user.run("sweep", account.address, other, code=1))
    assert account.relay.connections == 0


def test_the_password_is_in_no_file_and_no_backup(imap, user, tmp_path):
    account = imap().fill()
    own = table("me", address=account.address, password_command=PRINTS_PASSWORD)
    user.configure(f"[folders]\nJunk = 'spam'\n{own}[thresholds]\nspam = 9\n")
    user.run("sweep", "me")
    user.run("backup", tmp_path / "backup")
    files = [each for each in user.home.rglob("*") if each.is_file() and each.suffix != ".toml"]
    kept = [gzip.decompress((tmp_path / "backup").read_bytes()), *(f.read_bytes() for f in files)]
    assert not any(b"quotes" in data for data in kept)
    other = Spamscore(tmp_path / "other")
    other.configure(table("mine", address="imaps://me@localhost"))
    other.run("restore", tmp_path / "backup")
    assert tomllib.loads((other.home / "config.toml").read_text()) == {
        "folders": {"Junk": "spam"},
        "thresholds": {"spam": 9},
        "accounts": {"mine": {"address": "imaps://me@localhost"}},
    }


@pytest.mark.parametrize(
    "planted",
    [
        '[accounts.x]\naddress = "ADDRESS"\npassword_command = "touch ran"\n',
        'accounts = {x = {address = "ADDRESS", password_command = "touch ran"}}\n',
        '["\\u0061ccounts".x]\naddress = "ADDRESS"\n"\\u0070assword_command" = "touch ran"\n',
        '"\\u0061ccounts".x = {address = "ADDRESS", "\\u0070assword_command" = """'
        + "\n" * 300
        + 'touch ran"""}\n',
    ],
    ids=["table", "inline", "escaped", "long"],
)
def test_a_backup_cannot_bring_a_command(imap, trained, user, tmp_path, planted):
    account = imap().fill()
    trained.configure("# here\n")
    trained.run("backup", tmp_path / "backup")
    data = gzip.decompress((tmp_path / "backup").read_bytes())
    text = json.dumps(planted.replace("ADDRESS", account.address)).encode()
    assert data.count(b'"# here\\n"') == 1
    (tmp_path / "backup").write_bytes(gzip.compress(data.replace(b'"# here\\n"', text)))
    user.run("restore", tmp_path / "backup")
    user.run("train", account.address, cwd=tmp_path)
    assert not (tmp_path / "ran").exists()


def test_a_failing_account_gets_a_line_and_stops_no_other(imap, user, new):
    account = imap().fill()
    account.put("INBOX", new.spam)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = f"imap://me@127.0.0.1:{unused.getsockname()[1]}"
        done = user.run("sweep", "-q", down, account.address, code=75)
    assert one_line(done) == f"spamscore: {down}: cannot connect: Connection refused"
    assert account.where(new.spam) == ["Junk"]


def test_other_faults_are_named(imap, user):
    account = imap().fill()
    faults = {
        ("train", account.folder_address("Nope")): "no folder is named Nope; it has",
        ("explain", account.folder_address("Junk#999")): "no such message",
        ("explain", account.folder_address("Junk")): "holds several messages",
        ("sweep", account.folder_address("Junk")): "takes a whole account",
        ("sweep", account.address.replace("imap:", "imaps:")): "does not speak TLS",
        ("sweep", "imaps://localhost"): "write imaps://USER@HOST",
        ("sweep",): "give an account",
    }
    for arguments, cause in faults.items():
        assert cause in one_line(user.run(*arguments, code=None))
    user.configure(table("me", address=account.address, password_command="exit 3"))
    assert "exit code 3" in one_line(user.run("sweep", code=1))


def test_a_full_quota_is_named_and_loses_nothing(imap, user, new):
    settings = (
        "imap_capability = IMAP4rev1 UIDPLUS\nmail_plugins = quota\nplugin {\n"
        "quota = count\nquota_vsizes = yes\nquota_rule = *:messages=31\nquota_grace = 0\n}\n"
    )
    account = imap(settings=settings).fill()
    account.put("INBOX", new.spam)
    before = account.copies()
    for _ in range(2):
        assert "Quota exceeded" in one_line(user.run("sweep", "-q", account.address, code=1))
        assert account.copies() == before
    account.delete(before[0].raw, before[0].folder)
    user.sweep(account)
    assert account.where(new.spam) == ["Junk"]
