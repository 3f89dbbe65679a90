"""Lessons over the wire, and a home for each user."""

import gzip
from concurrent.futures import ThreadPoolExecutor

from daemons import read_all, request, serving
from support import UNSEEN_SPAM, Spamscore, account, made_up

from spamscore.files.lock import Lock

MESSAGE = made_up("spam", 1)


def tell(message, *headers):
    return request("TELL", message, "Message-class: spam", "Set: local", *headers)


def counts(command):
    status = command.json("status")
    return status["spam"], status["ham"]


def test_tell_is_off_unless_enabled_and_spamc_sees_a_failure(trained):
    before = counts(trained)
    with serving(trained) as server:
        assert server.ask(tell(MESSAGE)).startswith(b"SPAMD/1.1 77 TELL is off")
        server.spamc(MESSAGE, "-L", "spam", code=None)
    assert counts(trained) == before


def test_spamc_learns_relabels_and_forgets(trained):
    spam, ham = counts(trained)
    with serving(trained, "--allow-tell") as server:
        before = server.spamc(MESSAGE)
        assert b"successfully" in server.spamc(MESSAGE, "-L", "spam")
        assert counts(trained) == (spam + 1, ham)
        assert server.spamc(MESSAGE) == trained.run("classify", stdin=MESSAGE).stdout != before
        assert b"already" in server.spamc(MESSAGE, "-L", "spam")
        assert b"successfully" in server.spamc(MESSAGE, "-L", "ham")
        assert counts(trained) == (spam, ham + 1)
        assert b"successfully" in server.spamc(MESSAGE, "-L", "forget")
        assert b"already" in server.spamc(MESSAGE, "-L", "forget")
        assert server.spamc(MESSAGE) == before


def test_a_tell_is_one_message_whatever_it_holds(fresh):
    envelope = b"From sam Thu Jan  1 00:00:00 2026\n"
    mbox = b"\n".join(envelope + made_up("spam", number) for number in range(3))
    with serving(fresh, "--allow-tell") as server:
        assert b"DidSet" in server.ask(tell(mbox))
        for other in (gzip.compress(mbox), b"", b"no mail"):
            assert server.ask(tell(other)).startswith(b"SPAMD/1.1 65 ")
        for headers in (["Set: local"], ["Message-class: spam", "Set: remote"]):
            assert server.ask(request("TELL", MESSAGE, *headers)).startswith(b"SPAMD/1.1 76 ")
    assert counts(fresh) == (1, 0)


def test_lessons_told_at_once_all_reach_the_model(trained):
    spam, ham = counts(trained)
    with serving(trained, "--allow-tell") as server, ThreadPoolExecutor(6) as pool:
        replies = pool.map(server.ask, [tell(made_up("spam", number)) for number in range(6)])
        assert all(b"DidSet: local" in reply for reply in replies)
    assert counts(trained) == (spam + 6, ham)
    assert trained.json("status")["problems"] == []


def test_mail_is_scored_while_a_lesson_waits_for_its_refit(trained):
    with serving(trained, "--allow-tell", "--workers", 1, "--max-connections", 2) as server:
        with Lock(str(trained.home / "refit.lock")):
            waiting = server.connect()
            waiting.sendall(tell(MESSAGE))
            assert server.ask(tell(MESSAGE)).startswith(b"SPAMD/1.1 75 too many lessons")
            server.spamc(UNSEEN_SPAM, "-c", code=1)
        assert b"DidSet" in read_all(waiting)


def test_a_lesson_that_cannot_be_stored_is_a_temporary_failure(fresh):
    fresh.configure("")
    (fresh.home / "lessons.db").mkdir()
    with serving(fresh, "--allow-tell") as server:
        assert server.ask(tell(MESSAGE)).startswith(b"SPAMD/1.1 75 ")


def test_a_user_has_the_site_model_until_their_own_can_judge(trained, tmp_path):
    (tmp_path / "users").mkdir()
    sam, before = Spamscore(tmp_path / "users/sam@example.net"), counts(trained)
    with serving(trained, "--users", tmp_path / "users", "--allow-tell") as server:
        of_site = server.spamc(MESSAGE, "-u", "kim")
        server.spamc(MESSAGE, "-u", "sam@example.net", "-L", "spam")
        assert (counts(sam), counts(trained)) == ((1, 0), before)
        assert server.spamc(MESSAGE, "-u", "sam@example.net") == of_site
        sam.run("train", account(tmp_path / "mail"))
        own = sam.run("classify", stdin=MESSAGE).stdout
        assert server.spamc(MESSAGE, "-u", "sam@example.net") == own != of_site
        assert server.spamc(MESSAGE, "-u", "kim") == of_site


def test_a_user_name_never_reaches_outside_the_folder(fresh, trained, tmp_path):
    users = tmp_path / "users"
    users.mkdir()
    (users / "link").symlink_to(trained.home)
    names = ["../trained", str(trained.home), "..", ".", "~", "a/b", "link", "a\0b", "é" * 200]
    before = counts(trained)
    with serving(fresh, "--users", users, "--allow-tell") as server:
        for name in names:
            reply = server.ask(request("REPORT", UNSEEN_SPAM, f"User: {name}"))
            assert b"no model yet" in reply, name
            assert server.ask(tell(MESSAGE, f"User: {name}")).startswith(b"SPAMD/1.1 67 "), name
    assert [path.name for path in users.iterdir()] == ["link"]
    assert counts(trained) == before
