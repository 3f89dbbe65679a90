import json
import random
import re

import pytest
from support import ROOT, SAMPLE, UNSEEN_HAM, UNSEEN_SPAM

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError

SETTINGS = """mail_servers = ["MX.example.org"]  # ours
[thresholds]
spam = 9
ham = -1.5
[folders]
"Indésirables" = "spam"
Lists.Offers = "Ignore"
"""


@pytest.fixture
def load(tmp_path):
    def load(data):
        path = tmp_path / "config.toml"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return Config(str(path))

    return load


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \t\n"])
@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"# Latin-1 r\xe9glages\n"])
def test_settings_are_the_same_however_the_file_was_saved(load, start, line_end):
    config = load(start + SETTINGS.rstrip().replace("\n", line_end).encode())
    assert config.problems == []
    assert config.thresholds == {"spam": 9, "ham": -1.5}
    assert config.folders == {"Indésirables": "spam", "Lists/Offers": "ignore"}
    assert config.mail_servers == ["mx.example.org"]


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("latin-1", 6)])
def test_another_encoding_is_refused_and_not_misread(load, encoding, line):
    with pytest.raises(SpamscoreError, match=f"line {line}: .*save the file as UTF-8"):
        load(SETTINGS.encode(encoding)).check_for_learning()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "line", "cause", "blocks"),
    [
        ("# spam = 1\n[folders]\nspam = 'ham'\n[thresholds]\n\nspam = '7'", 6, "number", False),
        ("[thresholds]\nham = 0\nspam = true", 3, "number", False),
        (f"[thresholds]\nspam = 1{'0' * 400}", 2, "number", False),
        (f"[thresholds]\nspam = 1{'0' * 5000}\nham = 1", 2, "TOML", True),
        ("[thresholds]\nspam = 1\nham = 2", 3, "above", False),
        ("\nthresholds.junk = 1", 2, "unknown threshold", False),
        ("\nthresholds = 7", 2, "[thresholds]", False),
        ("[folders]\nthreshold = 'ham'\n[threshold]\nspam = 1", 3, "unknown setting", True),
        ("[folders]\nA.Old = 'ham'\nB.Old = 'junk'", 3, "'junk'", True),
        ("[folders]\nspam = ['Junk']", 2, "ROLE", True),
        ("[folders]\nJunk = spam\nOld = 'ham'", 2, "quotes", True),
        ("[folders]\nJunk = 'spam\nOld = 1\n\n", 2, "TOML", True),
        ("[thresholds]\nspam = 7,5", 2, "1.5", True),
        ("[thresholds]\nspam = 7\nspam = 8", 3, "once", True),
        ("[sensors.a]\nbody = 'a'\nbits = 1\n[folders\nJunk = 'spam'", 4, "TOML", True),
        ("\nmail_servers = [\n  'a',\n  1,\n]", 2, "list of names", True),
        ("mail_servers = 'a.example, b.example'", 1, "list of names", True),
        ("\nstore = 'http://:secret@host'", 2, "redis://", True),
        ("[folders]\nA = 'ham'\nstore = 'redis://:secret@host'", 3, "above the first", True),
        ("[[sensors]]\nname = 'a'\nbody = 'a'\nbits = 1\nstore = 'secret'", 5, "above", True),
        ("[[sensors]]\nname='a'\nbody='a'\nbits=1\n[[sensors]]\nbody='b'", 5, "name", False),
        ("[[sensors]]\nname='a'\nbody='a'\nbits=1\n[[sensors]]\nname='a'", 6, "earlier", False),
        ("sensors = [\n{name='a', body='a', bits=1},\n{name='b', bits=1},\n]", 3, "one of", False),
        ("[sensors]\na = {body='a', bits=1}\nb = {body=b}", 3, "TOML", False),
        ("\nsensors = 1", 2, "table", False),
    ],
)
def test_a_mistake_is_named_with_its_line(load, text, line, cause, blocks, line_end):
    config = load(text.replace("\n", line_end))
    (problem,) = config.problems
    assert cause in problem.partition(f"config.toml, line {line}: ")[2]
    assert "secret" not in problem
    if blocks:
        with pytest.raises(SpamscoreError, match=f"line {line}: "):
            config.check_for_learning()
    else:
        config.check_for_learning()


def test_no_mangled_file_raises(load):
    chance = random.Random(0)
    sensors = "[[sensors]]\nname = 'a'\nbody = ['a',\n'b']\nbits = 1\n"
    pieces = re.findall(r"(?s)\w+|.", SETTINGS + sensors)
    for _ in range(500):
        mangled = list(pieces)
        for _ in range(3):
            mangled[chance.randrange(len(pieces))] = chance.choice([*pieces, "{}", "\\", '"""', ""])
        problems = load("".join(mangled)).problems
        assert all(re.search(r", line [1-9]\d*: ", problem) for problem in problems)


def test_thresholds_change_the_verdict_and_one_takes_the_other_along(trained):
    trained.configure("[thresholds]\nspam = 900\nham = -900")
    assert trained.json("explain", stdin=UNSEEN_SPAM)["verdict"] == "unsure"
    trained.configure("[thresholds]\nspam = -900")
    assert trained.json("explain", stdin=UNSEEN_HAM)["verdict"] == "spam"
    assert trained.json("status")["thresholds"] == {"spam": -900, "ham": -900}


def test_a_broken_file_stops_training_but_never_delivery(trained):
    before = trained.run("classify", stdin=UNSEEN_HAM).stdout
    trained.configure("[folders]\nJunk = spam")
    delivered = trained.run("classify", stdin=UNSEEN_HAM)
    assert (delivered.stdout, delivered.stderr) == (before, b"")
    assert b"line 2" in trained.run("train", "--ham", "-", stdin=UNSEEN_HAM, code=1).stderr
    assert "line 2" in trained.text("status")


def test_the_manuals_examples_have_no_problems(load):
    examples = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/config.md").read_text())
    assert examples
    for example in examples:
        assert load(example).problems == []


@pytest.mark.parametrize(
    "written", ["Lists.Offers =", '"Lists.Offers" =', '"Lists/Offers" =', "Lists = { Offers ="]
)
def test_a_folder_that_does_not_exist_is_named_with_its_own_line(fresh, written):
    end = " }" if "{" in written else ""
    fresh.configure(f"[folders]\nJunk = 'spam'\n{written} 'ham'{end}\nTrash = 'ignore'\n\n")
    assert b"config.toml, line 3: " in fresh.run("train", SAMPLE).stderr


@pytest.mark.parametrize(
    "command",
    [
        ("classify", ROOT / "corpora/unseen"),
        ("classify", "--balance"),
        ("classify", "--json"),
        ("classify", "--json", ROOT / "corpora/unseen/ham.eml"),
        ("explain", "--json"),
        ("explain", "--json", "--word", "prize"),
        ("explain", "--json", "--sensors"),
        ("explain", "--top", "3"),
        ("explain", "--sender"),
        ("campaigns", "--json", SAMPLE / ".Junk"),
        ("evaluate", "--json"),
    ],
    ids=lambda command: " ".join(str(word).removeprefix(f"{ROOT}/") for word in command),
)
def test_a_mistake_is_said_once_on_standard_error_beside_verdicts_and_json(trained, command):
    trained.configure("[thresholds]\nspam = 'high'")
    done = trained.run(*command, stdin=UNSEEN_HAM)
    assert done.stderr.count(b"config.toml, line 2: ") == 1
    if "--json" in command:
        assert json.loads(done.stdout)


def test_exit_code_mode_says_nothing_of_a_mistake(trained):
    trained.configure("[thresholds]\nspam = 'high'")
    assert trained.run("classify", "--exit-code", stdin=UNSEEN_HAM, code=1).stderr == b""
