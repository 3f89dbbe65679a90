"""The model is a function of the set of lessons."""

import random
import shutil
from itertools import pairwise

import pytest
from support import SAMPLE, made_up, maildir

import spamscore

FILES = [(file, "spam") for file in sorted(SAMPLE.glob(".Junk/cur/[!.]*"))]
FILES += [(file, "ham") for file in sorted(SAMPLE.glob("cur/[!.]*"))]
seeded = pytest.mark.parametrize("seed", range(3))


def learn(home, lessons):
    paths = {side: [file for file, label in lessons if label == side] for side in ("spam", "ham")}
    return spamscore.train(home=home, **paths)


def model(home):
    return (home / "model.json").read_bytes()


@seeded
def test_order_is_irrelevant_and_learning_twice_is_learning_once(seed, tmp_path):
    chance = random.Random(seed)
    lessons = chance.sample(FILES, 45)
    learn(tmp_path / "once", lessons)
    shuffled = chance.sample(lessons * 2, 90)
    cuts = [0, *sorted(chance.sample(range(1, 90), 5)), 90]
    for start, end in pairwise(cuts):
        learn(tmp_path / "piecemeal", shuffled[start:end])
    assert model(tmp_path / "piecemeal") == model(tmp_path / "once")


@seeded
def test_undoing_any_runs_equals_never_making_them(seed, tmp_path):
    chance = random.Random(seed)
    pool = chance.sample(FILES, 60)
    wrong = [(file, "ham" if label == "spam" else "spam") for file, label in pool[:8]]
    runs = [pool[:30], pool[30:40] + wrong[:4], pool[40:50], pool[50:] + wrong[4:]]
    undone = chance.sample(range(4), 2)
    for number, lessons in enumerate(runs):
        assert learn(tmp_path / "all", lessons).run == number + 1
        if number not in undone:
            learn(tmp_path / "some", lessons)
    for number in undone:
        spamscore.forget(runs=[number + 1], home=tmp_path / "all")
    assert model(tmp_path / "all") == model(tmp_path / "some")


@seeded
def test_after_any_moves_a_label_is_that_of_the_last_teaching_folder_or_none(seed, tmp_path):
    chance = random.Random(seed)
    labels = {"": "ham", ".Archive": "ham", ".Junk": "spam", ".Trash": None}
    top, home = tmp_path / "Maildir", tmp_path / "home"
    for folder in labels:
        maildir(top / folder)
    messages = [made_up(chance.choice(("spam", "ham")), number) for number in range(30)]
    files, folders, expected, moved = {}, {}, {}, set()
    for step in range(6):
        for number in chance.sample(range(30), 12 if step == 0 else 6):
            folders[number] = chance.choice(list(labels))
            file = top / folders[number] / "cur" / f"{number}.{chance.randrange(2)}:2,S"
            if number in files and chance.random() < 0.5:
                files[number] = files[number].rename(file)
                continue
            files.get(number, file).unlink(missing_ok=True)
            file.write_bytes(messages[number].replace(b"\n", chance.choice((b"\n", b"\r\n"))))
            files[number] = file
        if step == 3:
            shutil.rmtree(home / "cache")
        report = spamscore.train([top], home=home).as_json()
        counts = ("learned", "relabelled", "known", "waiting", "skipped")
        assert sum(report[name] for name in counts) == len(files)
        moved |= {n for n in expected if labels[folders[n]] not in (None, expected[n])}
        expected |= {number: labels[at] for number, at in folders.items() if labels[at]}
    for number, raw in enumerate(messages):
        learned = spamscore.explain(raw, home).as_json()["learned"]
        is_certain = number in moved or expected.get(number) == "spam"
        assert learned == expected.get(number) or (learned is None and not is_certain)
    assert moved
