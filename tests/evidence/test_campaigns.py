import random
from collections import Counter
from itertools import pairwise

import pytest
from support import SAMPLE, UNSEEN_HAM, made_up, maildir

from spamscore.campaigns.mixture import MOST_CAMPAIGNS, fit_mixture
from spamscore.stats.presence import Presence


def family(number, size, chance):
    """Messages of uneven length, in which most words are common to all families."""
    return [
        chance.sample([f"own{number}x{n}" for n in range(30)], chance.randint(12, 24))
        + chance.sample([f"common{n}" for n in range(300)], chance.randint(10, 60))
        for _ in range(size)
    ]


def planted(families, size, seed=0):
    chance = random.Random(seed)
    return [words for number in range(families) for words in family(number, size, chance)]


def as_mail(messages):
    return [
        f"From: a@b.example\nDate: {1 + n % 28} Jan 2025 12:00 +0000\n"
        f"Subject: \x1b[2J[bold]{words[0]}\n\n{' '.join(words)}\n".encode()
        for n, words in enumerate(messages)
    ]


@pytest.mark.parametrize(("families", "size"), [(2, 50), (5, 10), (5, 40), (12, 20), (3, 1800)])
def test_the_mixture_finds_the_number_of_families_itself(families, size):
    campaign = fit_mixture(Presence.of(planted(families, size))).campaign.reshape(families, size)
    numbers = [set(members) - {0} for members in campaign.tolist()]
    assert all(len(each) == 1 for each in numbers)
    assert len(set().union(*numbers)) == families
    assert (campaign == 0).mean() < 0.1


def test_campaigns_are_limited_in_number():
    campaign = fit_mixture(Presence.of(planted(60, 12))).campaign
    assert len(set(campaign.tolist()) - {0}) == MOST_CAMPAIGNS


@pytest.mark.parametrize("seed", range(5))
def test_the_lower_bound_never_falls(seed):
    chance = random.Random(seed)
    messages = [chance.sample(words, 12) for words in planted(6, 80, seed)]  # hard to tell apart
    runs = fit_mixture(Presence.of(messages)).bounds
    assert len(runs[0]) > 2
    for earlier, later in (pair for bounds in runs for pair in pairwise(bounds)):
        assert later >= earlier - 1e-5 * abs(earlier)  # sums are in single precision


def test_each_message_is_listed_once_and_a_stranger_fits_no_campaign(fresh, tmp_path):
    *paths, stranger = maildir(tmp_path / "junk", [*as_mail(planted(3, 30)), UNSEEN_HAM])
    found = fresh.json("campaigns", tmp_path / "junk")
    assert sorted(each["messages"] for each in found["campaigns"]) == [
        list(map(str, paths[start : start + 30])) for start in (0, 30, 60)
    ]
    assert found["outliers"] == [str(stranger)]
    for campaign in found["campaigns"]:
        assert len({word.partition("x")[0] for word in campaign["words"]}) == 1
        assert campaign["last"] - campaign["first"] == 27 * 86400
    assert "no model" in found["notes"][0]
    assert not fresh.home.exists()


def test_a_folder_of_one_campaign_is_one_campaign(fresh, tmp_path):
    copies = [made_up("spam", 1, text=f"ticket{n}") for n in range(30)]
    maildir(tmp_path / "junk", copies)
    found = fresh.json("campaigns", tmp_path / "junk")
    assert [len(each["messages"]) for each in found["campaigns"]] == [30]


def test_a_flood_of_copies_does_not_make_the_rest_one_campaign():
    copies = [[f"copy{n}" for n in range(50)]] * 400
    campaign = fit_mixture(Presence.of(copies + planted(4, 15))).campaign
    sizes = sorted(Counter(campaign[campaign > 0].tolist()).values())
    assert sizes == pytest.approx([15, 15, 15, 15, 400], abs=2)


def test_wanted_mail_in_junk_heads_the_outliers(trained, tmp_path):
    junk = [path.read_bytes() for path in sorted((SAMPLE / ".Junk/cur").iterdir())]
    *_, lost = maildir(tmp_path / "junk", [*junk, UNSEEN_HAM])
    found = trained.json("campaigns", tmp_path / "junk")
    bits = [each["bits"] for each in found["outlier_details"]]
    assert found["outliers"][0] == str(lost)
    assert bits == sorted(bits)


def test_neither_hash_seed_nor_order_nor_store_changes_the_campaigns(fresh, tmp_path):
    chance = random.Random(0)
    mail = as_mail([chance.sample(words, 20) for words in planted(4, 30)])
    maildir(tmp_path / "junk", mail)
    (tmp_path / "mbox").write_bytes(
        b"".join(b"From a@b Thu Jan  1 00:00:00 2025\n%s\n" % raw for raw in reversed(mail))
    )
    first, second = (
        [
            (len(each["messages"]), each["words"], each["subject"])
            for each in fresh.json("campaigns", path, env={"PYTHONHASHSEED": seed})["campaigns"]
        ]
        for path, seed in ((tmp_path / "junk", "1"), (tmp_path / "mbox", "2"))
    )
    assert first
    assert first == second


def test_the_listing_fits_the_terminal_and_keeps_subjects_as_text(fresh, tmp_path):
    maildir(tmp_path / "junk", as_mail(planted(2, 20)))
    text = fresh.text("campaigns", tmp_path / "junk", env={"COLUMNS": "80"})
    assert "\\x1b[2J[bold]own" in text
    assert "2025-01-01 to" in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_tiny_folder_loses_no_message(fresh, tmp_path, count):
    paths = maildir(tmp_path / "junk", [made_up("spam", n) for n in range(count)])
    found = fresh.json("campaigns", tmp_path / "junk")
    listed = found["outliers"] + [path for each in found["campaigns"] for path in each["messages"]]
    assert sorted(listed) == list(map(str, paths))


def test_an_empty_folder_gets_one_line(fresh, tmp_path):
    maildir(tmp_path / "junk")
    assert fresh.run("campaigns", tmp_path / "junk", code=1).stderr.count(b"\n") == 1
