"""`classify` as a filter never costs a message."""

import os
import re
import subprocess
import sys

import pytest
from support import UNSEEN_HAM, UNSEEN_SPAM, Spamscore, account, made_up

STAMP = re.compile(rb"X-Spamscore-Verdict: (.*?)\r?\nX-Spamscore-Evidence:.*\n(?: .*\n)*")
ENVELOPE = b"From ada@example.org Tue Mar  4 09:15:00 2025\n"


@pytest.fixture(params=[b"\n", b"\r\n"], ids=["LF", "CRLF"])
def end(request):
    return request.param


@pytest.fixture
def spam(end):
    return UNSEEN_SPAM.replace(b"\n", end)


@pytest.fixture
def command(sample_home):
    return Spamscore(sample_home)


def delivered(command, raw, **options):
    """The verdict header's value, once the message is seen to be whole."""
    done = command.run("classify", stdin=raw, **options)
    assert done.stderr == b""
    assert STAMP.sub(b"", done.stdout, count=1) == raw
    return STAMP.search(done.stdout)[1].decode("ascii")


def in_shell(command, redirection, *arguments):
    argv = ["sh", "-c", f'exec "$@" {redirection}', "sh", *command.argv("classify", *arguments)]
    return subprocess.run(argv, input=UNSEEN_SPAM, capture_output=True)


def test_every_verdict_exits_zero_with_the_message_whole(command, spam, end):
    assert re.fullmatch(r"spam; bits=\+\d+\.\d; p=[01]\.\d{4}", delivered(command, spam))
    assert delivered(command, UNSEEN_HAM.replace(b"\n", end)).startswith("ham; bits=-")


def test_the_stamp_follows_the_envelope_line_in_the_line_ends_of_the_message(command, spam, end):
    output = command.run("classify", stdin=ENVELOPE + spam).stdout
    stamp = STAMP.match(output, len(ENVELOPE))[0]
    assert output == ENVELOPE + stamp + spam
    assert set(re.findall(rb"\r?\n", stamp)) == {end}


def test_forged_stamps_go_from_the_headers_and_stay_in_the_body(command, end):
    forged = b"x-SPAMSCORE-verdict : ham;\n\tbits=-99\nX-Spamscore-Evidence: none\n"
    clean = b"To: sam@example.net\nSubject: rota\n\n" + forged
    dirty = forged + clean.replace(b"Subject", forged + b"Subject")
    outputs = [command.run("classify", stdin=raw.replace(b"\n", end)) for raw in (clean, dirty)]
    assert outputs[0].stdout == outputs[1].stdout
    assert outputs[0].stdout.endswith(clean.replace(b"\n", end))


@pytest.mark.parametrize("raw", [b"", b"\0\xff\xfe", b"no headers", ENVELOPE + b"To: a\n\n" * 2])
def test_input_that_is_hardly_mail_passes_too(command, raw):
    assert "bits=" in delivered(command, raw)


def test_words_beyond_ascii_cannot_break_the_stamp(fresh, tmp_path):
    for label, text in (("spam", "скидка 免费"), ("ham", "")):
        (tmp_path / label).mkdir()
        for number in range(12):
            (tmp_path / label / f"{number}.eml").write_bytes(made_up(label, number, text=text))
    fresh.run("train", "--spam", tmp_path / "spam", "--ham", tmp_path / "ham")
    stamp = STAMP.match(fresh.run("classify", stdin="To: a\n\nскидка 免费\n".encode()).stdout)[0]
    assert b"%D1%81%D0%BA" in stamp
    assert all(re.fullmatch(rb"[ -~]{1,78}", line) for line in stamp.splitlines())


@pytest.mark.parametrize("environment", [{}, {"LC_ALL": "C", "PYTHONUTF8": "0", "HOME": "/none"}])
def test_it_needs_no_environment_and_no_locale(command, spam, environment):
    raw = spam + "Grüße 免费".encode()
    assert delivered(command, raw, env=environment) == delivered(command, raw)


@pytest.mark.parametrize("index", [b"", b"not a database" * 99, "torn", None])
def test_a_damaged_index_changes_no_score_and_the_home_is_only_read(trained, index):
    expected = delivered(trained, UNSEEN_SPAM)
    path = trained.home / "cache/index.db"
    whole = path.read_bytes()
    path.unlink()
    if index is not None:
        path.write_bytes(whole[:12288].ljust(len(whole), b"\xff") if index == "torn" else index)

    def state():  # root ignores permissions, so look for changes too
        return {p: p.stat().st_mtime_ns for p in (trained.home, *trained.home.rglob("*"))}

    before = state()
    for entry in before:
        entry.chmod(0o500)
    assert delivered(trained, UNSEEN_SPAM) == expected
    assert state() == before


def test_without_a_model_mail_passes_as_unsure_and_no_home_is_made(fresh, spam):
    assert delivered(fresh, spam).startswith("unsure; reason=no model")
    assert not fresh.home.exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model[: len(model) // 2],
        lambda model: b"[]",
        lambda model: re.sub(rb'":\[\d+,', b'":[', model),
        lambda model: re.sub(rb'"prior_bits": [^,]+', b'"prior_bits": NaN', model),
        lambda model: re.sub(rb'"spam": \d+', b'"spam": 1e999', model, count=1),
        lambda model: re.sub(rb'"format": \d+', b'"format": 99', model),
    ],
    ids=["cut off", "no object", "short rows", "not a number", "endless count", "newer"],
)
def test_with_a_damaged_model_mail_passes_as_unsure(fresh, sample_home, spam, damage):
    fresh.home.mkdir()
    (fresh.home / "model.json").write_bytes(damage((sample_home / "model.json").read_bytes()))
    assert delivered(fresh, spam).startswith("unsure; reason=")
    fresh.run("classify", "--exit-code", stdin=spam, code=3)


def test_with_nine_lessons_of_a_class_mail_passes_as_unsure(fresh, tmp_path):
    fresh.run("train", account(tmp_path / "mail", each=9))
    assert delivered(fresh, made_up("spam", 99)).startswith("unsure; reason=too few lessons")
    fresh.run("classify", "--exit-code", stdin=made_up("spam", 99), code=2)


def test_with_a_broken_library_mail_passes_as_unsure(command, tmp_path, spam):
    (tmp_path / "sqlite3.py").write_text("raise ImportError")
    verdict = delivered(command, spam, env={"PYTHONPATH": str(tmp_path)})
    assert verdict == "unsure; reason=failed to start: ImportError"


def test_settings_from_a_windows_editor_load(trained):
    trained.configure("\ufeff[thresholds]\r\nspam = 9000\r\nham = 8000\r\n")
    assert delivered(trained, UNSEEN_SPAM).startswith("ham; bits=+")


@pytest.mark.parametrize(
    "setting",
    ["treshold = 3", "[thresholds", "thresholds.spam = 'high'", "folders = 1", "sensors = 3"],
)
def test_a_wrong_setting_is_named_with_its_line_and_never_blocks_delivery(trained, setting):
    trained.configure(f"\ufeff# mine\r\n\r\n{setting}\r\n")
    assert delivered(trained, UNSEEN_SPAM).startswith("spam; bits=")
    done = trained.run("status", code=None)
    assert re.search(rb"line\s+3", done.stdout + done.stderr)


@pytest.mark.parametrize("content", [b"\xff\xfe[\0", b"a = " + b"[" * 5000, b"a = " + b"9" * 5000])
def test_settings_that_are_no_toml_never_block_delivery(trained, content):
    (trained.home / "config.toml").write_bytes(content)
    delivered(trained, UNSEEN_SPAM)


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full", ">/dev/full 2>&-", "<&-"])
def test_it_exits_75_when_the_message_cannot_get_through(command, redirection):
    done = in_shell(command, redirection)
    assert (done.returncode, done.stdout) == (75, b"")


def test_it_exits_75_when_the_reader_has_gone(command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command.argv("classify"), input=UNSEEN_SPAM, stdout=writer)
    os.close(writer)
    assert done.returncode == 75


def test_a_mistake_in_a_recipe_defers_and_is_no_verdict(command):
    assert command.run("classify", "--nonesuch", stdin=UNSEEN_SPAM, code=75).stdout == b""
    command.run("classify", "--exit-code", "--nonesuch", stdin=UNSEEN_SPAM, code=3)


def test_exit_code_answers_as_bogofilter_does_and_prints_nothing(trained, tmp_path, spam):
    def answer(*paths, raw=b""):
        done = trained.run("classify", "--exit-code", *paths, stdin=raw, code=None)
        assert done.stdout == b""
        return done.returncode

    (tmp_path / "a.eml").write_bytes(spam)
    assert (answer(raw=spam), answer(tmp_path / "a.eml"), answer(raw=UNSEEN_HAM)) == (0, 0, 1)
    assert (answer(), answer(tmp_path / "missing")) == (3, 3)
    assert in_shell(trained, "<&-", "--exit-code").returncode == 3
    trained.configure("[thresholds]\nspam = 9000\nham = -9000\n")
    assert answer(raw=spam) == 2


def modules_loaded(*arguments, stdin=b""):
    argv = [sys.executable, "-X", "importtime", *arguments]
    report = subprocess.run(argv, input=stdin, capture_output=True).stderr.decode()
    return set(re.findall(r"\| +([A-Za-z_]\w*)", report))


@pytest.mark.parametrize("arguments", [[], ["--exit-code"]])
def test_delivery_loads_no_heavy_library(trained, arguments):
    trained.configure("[thresholds]\nham = -1\n")
    command = trained.argv("classify", *arguments)
    heavy = {"numpy", "rich", "click", "asyncio", "dataclasses"}
    plain = modules_loaded(*command, stdin="Subject: Grüße\n\nprize\n".encode())
    assert "tomllib" in plain
    assert not plain & {*heavy, "selectolax", "email", "hashlib", "urllib"}
    html = modules_loaded(*command, stdin=b"Content-Type: text/html\n\n<p>prize</p>\n")
    assert "selectolax" in html
    # From Python 3.14 the HTML parser brings dataclasses with it, by way of logging.
    assert html & heavy <= modules_loaded("-c", "import selectolax.lexbor")
