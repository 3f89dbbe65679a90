"""Which lessons count when they only repeat our own verdicts."""

from spamscore.fit.from_lessons import fit_lessons
from spamscore.lessons.lesson import Basis, Label, Lesson, Step
from spamscore.model.tally import verdict_of
from spamscore.stats.presence import Presence


def mail(count, label, word, *, bits=None, basis=Basis.FILED):
    """Lessons that hold this word, each with its words. With `bits` they were stamped."""
    verdict = "" if bits is None else verdict_of(bits, {"spam": 7, "ham": 0})
    lesson = Lesson(word, steps=(Step(1, label, basis),), verdict=verdict, bits=bits)
    return [(lesson, [label.value, word])] * count


DAY_ONE = mail(20, Label.SPAM, "old-spam") + mail(40, Label.HAM, "old-ham")
CLOSE_CALLS = mail(5, Label.HAM, "close", bits=-1)
EASY_HAM = mail(100, Label.HAM, "easy", bits=-10)


def ham_counts(learned):
    lessons, words = zip(*learned, strict=True)
    model = fit_lessons(lessons, Presence.of(words))
    return [model.words[word][1] if word in model.words else 0 for word in ("close", "easy")]


def test_a_user_who_moves_missed_spam_vouches_for_all_the_ham():
    moved = mail(6, Label.SPAM, "missed", bits=2, basis=Basis.MOVED)
    assert ham_counts(DAY_ONE + CLOSE_CALLS + EASY_HAM + moved) == [5, 100]


def test_unchecked_close_calls_do_not_count_and_easy_ham_grows_only_with_spam():
    assert ham_counts(DAY_ONE + CLOSE_CALLS + EASY_HAM) == [0, 0]
    junked = mail(10, Label.SPAM, "junked", bits=10)
    assert ham_counts(DAY_ONE + CLOSE_CALLS + EASY_HAM + junked) == [0, 40]


def test_a_close_call_that_was_answered_always_counts():
    assert ham_counts(DAY_ONE + mail(5, Label.HAM, "close", bits=-1, basis=Basis.MARKED)) == [5, 0]


def test_a_home_rebuilt_from_stamped_mail_has_ham_to_fit_on():
    spam = mail(20, Label.SPAM, "old-spam")
    assert ham_counts(spam + CLOSE_CALLS + EASY_HAM) == [0, 100]
    assert ham_counts(spam + CLOSE_CALLS * 3) == [15, 0]
