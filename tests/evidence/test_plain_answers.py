"""What `explain` says of rules, senders and words to someone who has not asked for the maths."""

import pytest
from support import Spamscore, made_up, maildir

RECEIVED = "Received: from out.far.example (out.far.example [203.0.113.9])\n\tby mx.example.net\n"
MATHS = ("P(", "I(", "entropy", "ratio")


def checked(label, number, result):
    report = (
        f"Authentication-Results: mx.example.net; spf={result} smtp.mailfrom={label}.example;\n"
        f"\tdkim={result} header.d={label}.example; dmarc={result} header.from={label}.example\n"
    )
    text = "castor pollux" if label == "spam" and number < 8 else "comet" * (number == 0)
    return made_up(label, number, headers=report + RECEIVED, text=text)


@pytest.fixture(scope="module")
def mail(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "mail"
    maildir(path, [checked("ham", number, "pass") for number in range(20)])
    spam = [checked("spam", number, "fail" if number % 4 else "pass") for number in range(20)]
    maildir(path / ".Junk", spam)
    return path


@pytest.fixture(scope="module")
def home(mail):
    command = Spamscore(mail.with_name("home"))
    command.run("train", mail)
    return command


def said(command, *arguments, stdin=b""):
    text = command.text("explain", *arguments, stdin=stdin, env={"COLUMNS": "80"})
    assert max(map(len, text.splitlines())) <= 80
    assert [sign for sign in MATHS if sign in text] == []
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("rule", "sentences"),
    [
        (
            "body = 'castor'\nbits = 3",
            "gives a message 3 bits towards spam when its text matches."
            " It matches 8 of your 20 spam and 0 of your 20 ham. Taken alone, a match",
        ),
        ("body = 'castor'\nbits = -1", "in this mail, a match speaks for spam instead."),
        ("body = 'comet'\nbits = -1", "and 1 of your 20 ham. That is too few"),
        (
            "header = 'X-None'\nbits = 1\notherwise = -0.5",
            "1 bit towards spam when its x-none header matches, and 0.5 bits towards ham when not."
            " It matches none of this mail.",
        ),
        (
            "sender = 'spam.example'\nverdict = 'spam'",
            "makes a message spam when its sender matches."
            " It matches 20 of your 20 spam and 0 of your 20 ham. Nothing in this mail speaks",
        ),
        ("body = 'comet'\nverdict = 'spam'", "it would junk mail like that ham."),
        ("sender = '.example'\nverdict = 'ham'", "matches, unless that sender's checks fail."),
        ("body = 'castor'\nverdict = 'ham'", "it would let in mail like that spam."),
    ],
)
def test_a_rule_is_told_by_what_it_does_to_this_mail(fresh, mail, rule, sentences):
    fresh.configure(f"[sensors.mine]\n{rule}\n")
    assert sentences in said(fresh, "--sensors", mail)


def test_the_senders_checks_are_told_with_the_bits_that_the_balance_gives_them(home):
    forged = checked("ham", 1, "fail")
    row = home.json("explain", stdin=forged)["other"][0]
    text = said(home, "--sender", stdin=forged)
    assert text.startswith(
        f"This message: DMARC failed. That adds {round(row['bits'], 2):g} bits towards spam."
    )
    assert "looks forged" in text
    assert "looks forged" not in said(home, "--sender", stdin=checked("ham", 1, "pass"))
    assert "has no checks" in said(home, "--sender", stdin=made_up("ham", 1))
    assert "This message" not in said(home, "--sender")


def test_the_usual_results_are_those_that_such_mail_gets(home):
    typical = home.json("explain", "--sender")["typical"]
    passed = home.json("explain", stdin=checked("ham", 1, "pass"))["other"][0]
    assert passed["bits"] == typical["proven"] < 0 < typical["failed"]


def test_a_word_is_told_by_its_counts_its_bits_and_its_twin(home):
    (word,) = home.json("explain", "--word", "castor")["words"]
    assert said(home, "--word", "castor").startswith(
        "castor is in 8 of your spam and 0 of your ham."
        f" In a typical message it adds {round(word['bits'], 2):g} bits towards spam."
        " It says much the same as "
    )
    assert "P(w|spam)" in home.text("explain", "--word", "castor", "--details")


def test_top_words_are_in_plain_words_unless_details_are_asked_for(home):
    text = said(home, "--top", 60)
    assert "sender (From like spam's: spam.example)" in text
    assert "from:spam.example" not in text
    assert "from:spam.example" in home.text("explain", "--top", 60, "--details")
