"""What every store promises, tried on both."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import account, made_up

from spamscore.config.settings import Config
from spamscore.errors import NewerFormat
from spamscore.home import Home
from spamscore.lessons.lesson import Basis, Label, Lesson, Place, Step
from spamscore.lessons.open_store import open_store
from spamscore.lessons.store import FORMAT, Update
from spamscore.mail.authentication import Report
from spamscore.mail.received import Hop
from spamscore.mail.trace import Trace
from spamscore.mailboxes.roles import Role


@pytest.fixture(params=["sqlite", "redis"])
def command(request, fresh):
    return request.getfixturevalue("host")("home") if request.param == "redis" else fresh


def opened(command):
    home = Home(command.home)
    return open_store(home, Config(home.config), create=True)


def lesson(identity, label=Label.SPAM):
    return Lesson(
        identity,
        steps=(Step(1, None, Basis.UNLABELLED), Step(2, label, Basis.MOVED)),
        places=(Place("/mail/é\n", Role.HAM, is_gone=True), Place("/mail/.Junk", role=None)),
        delivered_to=Role.SPAM,
        tokenizer=1,
        arrived=1e9 + 0.1,
        subject='é\n"垃圾',
        trace=Trace(
            hops=(Hop("example.net", "203.0.113"),),
            reports=(Report("mx", depth=1, results={"spf": "pass"}, passed_for=("a.example",)),),
            is_signed=True,
        ),
    )


def write(command, *contents, **options):
    with opened(command) as store, store.locked():
        store.write(Update(*contents, **options))


def contents(command):
    with opened(command) as store:
        lessons = store.lessons()
        return lessons, dict(store.words(lessons)), store.notes()


def test_what_is_written_is_read_back(command):
    assert contents(command) == ({}, {}, {})
    lessons = {str(number): lesson(str(number)) for number in range(2500)}
    words = {identity: f"é\n{identity}".encode() for identity in lessons} | {"7": b""}
    write(command, lessons.values(), words, {"method": "é"})
    assert contents(command) == (lessons, words, {"method": "é"})
    with opened(command) as store:
        assert store.lessons(["1", "absent"]) == {"1": lessons["1"]}
        assert store.lessons([]) == {}
        assert list(store.words(["absent", "1"])) == [("1", words["1"])]


def test_relabelling_keeps_the_words_and_forgetting_drops_them(command):
    write(command, [lesson("a"), lesson("b")], {"a": b"x", "b": b"y"}, {"one": "1"})
    changed = {"a": lesson("a", Label.HAM), "b": lesson("b").forgotten()}
    write(command, changed.values(), {}, {"two": "2"})
    assert contents(command) == (changed, {"a": b"x"}, {"one": "1", "two": "2"})


def test_nothing_is_left_of_what_is_removed(command):
    write(command, [lesson("a"), lesson("b")], {"a": b"x", "b": b"y"})
    write(command, removed=["a"])
    with opened(command) as store:
        assert (list(store.lessons()), dict(store.words(["a", "b"]))) == (["b"], {"b": b"y"})


def test_replacing_all_leaves_only_what_is_written_with_it(command):
    write(command, [lesson("a")], {"a": b"x"}, {"one": "1"})
    write(command, [lesson("b")], {"b": b"y"}, {}, replaces_all=True)
    assert contents(command) == ({"b": lesson("b")}, {"b": b"y"}, {})
    with opened(command) as store:
        assert list(store.words(["a"])) == []


def test_a_fault_inside_the_lock_writes_nothing(command):
    with opened(command) as store:
        with pytest.raises(KeyError), store.locked():
            store.write(Update([lesson("a")], {"a": b"x"}, {"one": "1"}))
            raise KeyError
        with store.locked():
            store.write(Update(notes={"two": "2"}))
    assert contents(command) == ({}, {}, {"two": "2"})


def test_writers_take_turns(command):
    def count(_):
        with opened(command) as store, store.locked():
            store.write(Update(notes={"count": str(int(store.notes().get("count", 0)) + 1)}))

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(count, range(25)))
    assert contents(command)[2] == {"count": "25"}


def test_a_newer_format_is_left_alone(command, request):
    write(command, [lesson("a")], {}, {})
    if "redis" in request.node.name:
        request.getfixturevalue("redis_server").client.set("spamscore:format", FORMAT + 1)
    else:
        with closing(sqlite3.connect(command.home / "lessons.db")) as database:
            database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(NewerFormat):
        contents(command)


def test_the_commands_learn_and_take_back(command, tmp_path):
    command.run("train", account(tmp_path / "mail"))
    model = (command.home / "model.json").read_bytes()
    run = command.json("train", "--spam", "-", stdin=made_up("ham", 3))["run"]
    status = command.json("status")
    assert (status["spam"], status["ham"], status["problems"]) == (16, 14, [])
    command.run("forget", "--run", run)
    assert (command.home / "model.json").read_bytes() == model
