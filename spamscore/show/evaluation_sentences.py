"""What an evaluation means, in sentences for the terminal and the page alike."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spamscore.evaluation.advice import SPAM_FOR_ONE_HAM
from spamscore.evaluation.curves import Calibration
from spamscore.evaluation.embedding import SCORE
from spamscore.evaluation.metrics import Errors
from spamscore.evaluation.result import Evaluation, Replay
from spamscore.show.evaluation_tables import estimate_text, interval_text, share_text
from spamscore.show.text import printable

SCORES = (
    "A higher score is more like spam. The less that wanted mail (ham) and spam overlap, the"
    " better. Bars grow as the square root of the count, so that single errors show."
)
METHODS = "Each method was tested on the same mail. In every column, lower is better."
EMBEDDING = (
    "A method embeds naive Bayes if it ranks mail as a plain sum of one fixed term for each word"
    " would. The table gives the most that a word's effect on the score changed with its company."
)


class ThresholdAdvice(NamedTuple):
    text: str
    setting: str = ""  # lines for config.toml


def headline(found: Evaluation) -> str:
    replay = found.replays[0]
    subject = "The filter" if replay.method == found.home_method else f"The method {replay.method}"
    return f"{subject} would have junked {_junked(replay)}."


def _junked(errors: Errors) -> str:
    rates = {"spams": errors.spam_junked, "wanted messages": errors.ham_junked}
    return " and ".join(
        f"{f'{rate.count:,}' if rate.count else 'none'} of {rate.of:,} {name}"
        for name, rate in rates.items()
        if rate.of
    )


def outlook(found: Evaluation) -> str:
    """How far the figures are a guide to new mail."""
    replay, said = found.replays[0], []
    if not found.in_order:
        scarce = (
            f"{found.spam} spams" if found.spam <= found.ham else f"{found.ham} wanted messages"
        )
        said.append(
            f"With only {scarce}, this is a rough guide. The share of spam that is junked could"
            f" be anywhere from {interval_text(replay.spam_junked)}, and a new kind of spam may"
            " fare worse."
        )
    elif len(replay.learning_curve) > 1:
        latest = replay.learning_curve[-1]
        said.append(
            f"The newest mail is the best guide to tomorrow: there it junked {_junked(latest)}."
        )
    if (ham := replay.ham_junked).of and not ham.count and ham.high < 0.5:
        said.append(
            f"On this evidence it may still junk up to 1 wanted message in {int(1 / ham.high):,}."
        )
    if found.doubted:
        said.append(
            f"The filter doubts {found.doubted:,} of the labels, so it may be doing better than"
            " these figures say."
        )
    return " ".join(said)


def procedure(found: Evaluation) -> str:
    mail = f"{found.ham:,} wanted messages and {found.spam:,} spams"
    method = f"by the method {found.replays[0].method}"
    if not found.in_order:
        return (
            f"{mail} are too few to replay in order, so each was scored, {method}, with a model"
            " of the four fifths of the mail that lay elsewhere in time."
        )
    return (
        f"{mail} were replayed in order of arrival, {method}. The first"
        f" {found.ham + found.spam - found.scored:,} were only learned, and each of the rest was"
        " judged by a model of the mail before it."
    )


def misfiled(found: Evaluation) -> str:
    if not found.misfiled:
        return "The filter doubts no label enough to list it."
    start = "" if found.doubted else "These are probably filed rightly, but are worth a look. "
    return (
        f"{start}The doubt is the chance that a message is filed wrongly. If it is, move it and"
        " train again. 'spamscore review' asks you about doubted mail that has been learned."
    )


def threshold_advice(found: Evaluation) -> ThresholdAdvice:
    replay = found.replays[0]
    now = replay.thresholds["spam"]
    start = (
        f"By the end of this test, mail was junked from a score of {now:+.1f} bits, where 0 is an"
        " even chance of spam and each bit doubles the odds."
    )
    if replay.method != found.home_method:
        return ThresholdAdvice(
            f"{start} These scores are no guide to your own threshold, since you use the method"
            f" {found.home_method}."
        )
    if advice := replay.advised_threshold:
        mail = f"{advice.ham:,} of the wanted messages and {advice.spam:,} of the spams"
        change = f"kept {mail} out of Junk" if advice.bits > now else f"also junked {mail}"
        return ThresholdAdvice(
            f"{start} A threshold of {advice.bits:+.1f} would have {change}. That is clearly"
            f" better, if losing one wanted message is as bad as seeing {SPAM_FOR_ONE_HAM} spams.",
            _setting(advice.bits),
        )
    keep = f"{start} Nothing here speaks clearly for another threshold."
    clean = next(cut for cut in replay.other_thresholds if not cut.ham_junked.count)
    is_moot = clean.bits == now or clean.bits < replay.thresholds["ham"]
    has_suspect_ham = any(suspect.label == "ham" for suspect in found.misfiled)
    if is_moot or has_suspect_ham or not found.in_order or not clean.ham_junked.of:
        return ThresholdAdvice(keep)
    return ThresholdAdvice(
        f"{keep} The lowest threshold that junked no wanted mail is {clean.bits:+.1f}, but it is"
        f" no guarantee: about 1 new wanted message in {clean.ham_junked.of + 1:,} would"
        " reach it.",
        _setting(clean.bits),
    )


def about_cuts(replay: Replay) -> str:
    """Nothing, unless the table of thresholds seems to disagree with the totals."""
    used = next(cut for cut in replay.other_thresholds if cut.bits == replay.thresholds["spam"])
    if (used.ham_junked, used.spam_unjunked) == (replay.ham_junked, replay.spam_unjunked):
        return ""
    return "The threshold moved during the test, so the totals at the top differ from this table."


def _setting(bits: float) -> str:
    return f"[thresholds]\nspam = {bits:.1f}"


def where_to_set(config_path: str) -> str:
    return f"If you want it, add these lines to {config_path},\nor change its [thresholds]:"


def ranking(replay: Replay) -> str:
    if not (error := replay.roc_error):
        return ""
    return (
        f"A wanted message outscored a spam in {estimate_text(error)} of all pairs (the ROC error;"
        f" likely {interval_text(error)})."
    )


def honesty(calibration: Calibration) -> str:
    text = (
        "The probabilities were off by"
        f" {share_text(calibration.error)} on average (the calibration error)."
    )
    if (sure := calibration.confident).of:
        text += f" Of {sure.of:,} messages rated 99% spam or more, {sure.count:,} were spam."
    return text


def embedding_notes(found: Evaluation) -> Iterator[str]:
    """Why a method has its answer, where the table does not show it."""
    for replay in found.replays:
        if not (embedding := replay.naive_bayes) or embedding.sum_of == SCORE:
            continue
        if embedding.sum_of:
            yield (
                f"Under {replay.method}, no effect changes once the score is rewritten as"
                f" {embedding.sum_of}, which ranks mail in the same order."
            )
        elif reversal := embedding.reversal:
            yield (
                f"Under {replay.method}, {_quoted(reversal.words)} is worth"
                f" {reversal.ahead:.3g} bits more than {_quoted(reversal.others)} in one message,"
                f" and {reversal.behind:.3g} bits less in another. No sum could do that."
            )
        else:
            yield f"Under {replay.method}, no sum was found, but nothing ruled one out."


def _quoted(words: list[str]) -> str:
    return " with ".join(f'"{printable(word)}"' for word in words) or "nothing"
