"""Several homes on one Redis."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from daemons import PATIENCE, eventually, request, serving
from support import SAMPLE, UNSEEN_SPAM, Spamscore, account, made_up, maildir

from spamscore.errors import NotStored
from spamscore.lessons import redis as redis_store
from spamscore.lessons.redis import RedisStore
from spamscore.lessons.store import Update


def model(command):
    return (command.home / "model.json").read_bytes()


def test_two_homes_score_as_one_that_was_given_all_the_lessons(host, fresh, tmp_path):
    one, other, mail = host("one"), host("other"), account(tmp_path / "mail")
    learners = [
        subprocess.Popen(c.argv("train", "-q", p)) for c, p in ((one, SAMPLE), (other, mail))
    ]
    assert [learner.wait(PATIENCE) for learner in learners] == [0, 0]
    one.run("train")
    other.run("train")
    fresh.run("train", SAMPLE, mail)
    assert model(one) == model(other) == model(fresh)
    assert not (one.home / "lessons.db").exists()


def test_a_published_model_spares_other_hosts_the_fit(host, redis_server):
    one, other = host("one"), host("other")
    one.run("train", SAMPLE)
    redis_server.client.delete("spamscore:words")  # a fit would now come out empty
    other.run("train")
    assert model(other) == model(one)


def test_killing_redis_mid_lesson_loses_nothing_that_was_acknowledged(
    host, redis_server, fresh, tmp_path
):
    one, other = host("one"), host("other")
    one.run("train", SAMPLE)
    batch = tmp_path / "batch"
    maildir(batch, [made_up("spam", number) for number in range(40)])
    spam = one.json("status")["spam"]

    # Writes hang from here on, so the learner is caught at the first of its own.
    redis_server.client.client_pause(1000 * PATIENCE, all=False)
    learner = subprocess.Popen(other.argv("train", "--spam", batch), stderr=subprocess.PIPE)
    eventually(lambda: redis_server.client.info("clients")["blocked_clients"])
    redis_server.kill()
    assert b"cannot store" in learner.communicate(timeout=PATIENCE)[1]
    assert learner.returncode == 75
    redis_server.start()
    assert one.json("status")["spam"] == spam

    # And again, once the lessons are stored and before their model is published.
    redis_server.client.set("spamscore:fitting", "a host that died", px=1000 * PATIENCE)
    learner = subprocess.Popen(other.argv("train", "--spam", batch), stderr=subprocess.PIPE)
    eventually(lambda: one.json("status")["spam"] == spam + 40)
    redis_server.kill()
    learner.communicate(timeout=PATIENCE)
    assert learner.returncode == 75
    redis_server.start()
    redis_server.client.pexpire("spamscore:fitting", 1)

    one.run("train")
    other.run("train")
    fresh.run("train", SAMPLE, "--spam", batch)
    assert model(one) == model(other) == model(fresh)


def test_a_write_that_redis_dies_in_is_whole_or_absent(redis_server):
    words = {str(number): b"x" * 2000 for number in range(20_000)}
    store = RedisStore(redis_server.address)

    def write():
        with store.locked():
            store.write(Update(words=words, notes={"written": "yes"}))

    def is_in_transaction():
        return any(int(client["multi"]) > 100 for client in redis_server.client.client_list())

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        while not (is_in_transaction() or writing.done()):
            pass
        redis_server.kill()
    redis_server.start()
    found = len(list(store.words(words))), store.notes()
    if found != (len(words), {"written": "yes"}):
        assert found == (0, {})
        assert isinstance(writing.exception(), NotStored)


def test_a_stalled_writer_cannot_overwrite_the_one_that_took_its_place(redis_server):
    stalled, rival = RedisStore(redis_server.address), RedisStore(redis_server.address)
    with pytest.raises(NotStored, match="another host wrote"), stalled.locked():
        stalled.write(Update(notes={"by": "stalled"}))
        redis_server.client.delete("spamscore:writing")
        with rival.locked():
            rival.write(Update(notes={"by": "rival"}))
    assert stalled.notes() == {"by": "rival"}


def test_a_lock_outlasts_its_lease_while_its_holder_lives(redis_server, monkeypatch):
    monkeypatch.setattr(redis_store, "_LEASE_SECONDS", 1.5)
    with RedisStore(redis_server.address).fitting():
        time.sleep(2)
        assert 0 < redis_server.client.pttl("spamscore:fitting") <= 1500
    assert not redis_server.client.exists("spamscore:fitting")


def test_a_server_follows_other_hosts_and_delivers_while_redis_is_down(host, redis_server):
    learner, follower = host("learner"), host("follower")

    def is_up_to_date():
        return server.spamc(UNSEEN_SPAM) == learner.run("classify", stdin=UNSEEN_SPAM).stdout

    with serving(follower, "--allow-tell") as server:
        learner.run("train", SAMPLE)
        eventually(is_up_to_date)
        redis_server.kill()
        eventually(lambda: "scoring with the local model" in server.log)
        assert is_up_to_date()
        lesson = request("TELL", UNSEEN_SPAM, "Message-class: ham", "Set: local")
        assert server.ask(lesson).startswith(b"SPAMD/1.1 75 cannot store")
        assert "Redis" in learner.json("status")["problems"][0]
        redis_server.start()
        learner.run("train", "--ham", "-", stdin=UNSEEN_SPAM)
        eventually(is_up_to_date)
        assert "s3cret" not in server.log


def test_backup_and_restore_move_a_home_to_redis_and_back(trained, host, fresh, tmp_path):
    shared = host("shared")
    trained.run("backup", tmp_path / "from-sqlite")
    shared.run("restore", tmp_path / "from-sqlite")
    other = host("other")
    other.run("backup", tmp_path / "from-redis")
    fresh.run("restore", tmp_path / "from-redis")
    other.run("train")
    assert model(trained) == model(shared) == model(other) == model(fresh)
    assert [(c.home / "lessons.db").exists() for c in (shared, fresh)] == [False, True]


@pytest.mark.parametrize(
    ("address", "code"),
    [
        ("unix://:hunter2@{socket}", 75),
        ("unix://{socket}?password=hunter2", 75),
        ("unix://:hunter2@{socket}?colour=red", 1),
        ("redis://:hunter2/x@localhost", 1),
        ("redis://:x#hunter2@localhost", 1),
        ("redis://sam:hunter2", 1),
    ],
)
def test_a_wrong_address_gets_one_line_without_the_password(redis_server, tmp_path, address, code):
    command = Spamscore(tmp_path / "home")
    socket = redis_server.address.partition("@")[2]
    command.configure(f"store = {json.dumps(address.format(socket=socket))}\n")
    done = command.run("train", "--spam", "-", stdin=UNSEEN_SPAM, code=code)
    assert len(done.stderr.splitlines()) == 1
    assert b"hunter2" not in done.stderr + done.stdout + command.run("status", code=None).stdout


def test_a_redis_that_comes_back_empty_leaves_working_models_alone(host, redis_server, tmp_path):
    one, other, new = host("one"), host("other"), host("new")
    one.run("train", SAMPLE)
    other.run("train")
    working = model(one)
    redis_server.client.flushall()

    done = one.run("train", "--spam", "-", stdin=UNSEEN_SPAM)
    assert b"lessons are not here" in done.stderr
    maildir(tmp_path / "ham", [made_up("ham", number) for number in range(200)])
    new.run("train", "--ham", tmp_path / "ham")  # it has no model, and publishes one
    for command in (one, other):
        command.run("train")
        assert model(command) == working
        assert "lessons are not here" in command.text("status")

    one.run("train", SAMPLE)
    other.run("train")
    assert json.loads(model(one))["spam"] == json.loads(model(other))["spam"] == 43
    assert (one.home / "model-before-training.json").read_bytes() == working


def test_other_hosts_follow_the_restoring_of_a_smaller_backup(host, fresh, tmp_path):
    one, other = host("one"), host("other")
    one.run("train", SAMPLE)
    other.run("train")
    fresh.run("train", account(tmp_path / "mail"))
    fresh.run("backup", tmp_path / "saved")
    one.run("restore", "--force", tmp_path / "saved")
    other.run("train")
    assert model(one) == model(other) == model(fresh)


def test_status_advises_no_restore_when_redis_is_merely_down(host, redis_server):
    command = host("one")
    command.run("train", SAMPLE)
    redis_server.kill()
    found = command.json("status")
    assert (found["spam"], len(found["problems"])) == (42, 1)
    assert "restore" not in found["problems"][0]
