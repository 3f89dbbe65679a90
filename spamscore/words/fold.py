"""Text beyond ASCII into plain words: one spelling for all that looks the same."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from operator import add

# Each letter of the first string is drawn like the one below it.
_ALIKE = "аеорсухіјѕԁһԛԝӏкмтвнгпьАВЕКМНОРСТУХІЈЅοαειικνρτυχωΑΒΕΖΗΙΚΜΝΟΡΤΥΧօոսհցϲ"
_LATIN = "aeopcyxijsdhqwlkmtbhrnbabekmhopctyxijsoaeiikvptuxwabezhikmnoptyxonuhgc"
_RARER = "ηγүҮԚԜӀԌёїᎪᏴᏟᎠᎬᏀᎻᎫᏦᏞᎷᏢᏚᎢᏙᎳᏃꓮꓐꓚꓓꓰꓝꓖꓧꓲꓙꓗꓡꓟꓠꓳꓑꓣꓢꓔꓴꓦꓪꓫꓬꓜ"
_PLAIN = "nyyyqwigeiabcdeghjklmpstvwzabcdefghijklmnoprstuvwxyz"
_TO_LATIN = str.maketrans(_ALIKE + _RARER, _LATIN + _PLAIN)
_TO_CYRILLIC = str.maketrans("aeopcyxkmtbhurn", "аеорсухкмтвнигп")
_TO_GREEK = str.maketrans("abehikmnoptuvxyz", "αβεηικμνορτυνχυζ")

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
)
_NEVER_FOLDED = "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u4e00-\u9fff"
_STOPS = "、。，．！？：；・…（）「」『』【】“”"
_BLANK_LETTERS = "\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0\u0640"
_NORMALISED_AT_ONCE = 256  # characters; normalising is quadratic in a run of combining marks
# Where scripts begin in Unicode. All before Greek is Latin.
_GREEK, _CYRILLIC, _AFTER_CYRILLIC = "\u0370", "\u0400", "\u0530"
_FIRST_UNSPACED, _CHINESE_AND_JAPANESE = "\u0e00", "\u3000"
_PLAIN_FORMS = {"ɑ": "a", "ɡ": "g", "ᴩ": "p"}
# Fonts lack some small capitals, so generators borrow letters that are real in other words.
_SMALL_CAPITALS = frozenset("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ")
_BORROWED_CAPITALS = str.maketrans("ғҒǫϙԛяи", "ffqqqrn")
_DECORATED = r"(?:NEGATIVE \w+|PARENTHESIZED|LATIN LETTER SMALL CAPITAL)\b.* ?\b([A-Z])"


class _Undecorated(dict[int, str]):
    """For `str.translate`: drops what is invisible, and strips what NFKC leaves decorated."""

    def __missing__(self, code: int) -> str:
        character = plain = chr(code)
        name = unicodedata.name(character, "")
        if (
            unicodedata.category(character) in ("Cf", "Me")
            or character in _BLANK_LETTERS
            or "VARIATION SELECTOR" in name
            or 0x332 <= code <= 0x338  # underlines and strokes
        ):
            plain = ""
        elif "LATIN" in name and (letter := re.fullmatch(_DECORATED, name)):
            plain = letter[1].lower()
        elif character in "™℠ʼ\ufdfa\ufdfb":
            plain = " "  # NFKC would glue "TM" to the word before, or spell out a whole phrase
        else:
            plain = _PLAIN_FORMS.get(character, character)
        self[code] = plain
        return plain


class _Spaced(dict[int, str]):
    """For `str.translate`: punctuation parts words, and a symbol is a word of its own."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category[0] in "LNM" or character == "$":
            spaced = character
        else:
            spaced = f" {character} " if category in ("Sc", "So") and code != 0xFFFD else " "
        self[code] = spaced
        return spaced


_UNDECORATED = _Undecorated()
_SPACED = _Spaced()


def fold(text: str) -> str:
    """NFKC and case-folded, without invisible characters."""
    if text.isascii():
        return text.lower()
    return _nfkc(_nfkc(text.translate(_UNDECORATED)).casefold())


def _nfkc(text: str) -> str:
    if len(text) <= _NORMALISED_AT_ONCE:
        return unicodedata.normalize("NFKC", text)
    starts = range(0, len(text), _NORMALISED_AT_ONCE)
    return "".join([_nfkc(text[start : start + _NORMALISED_AT_ONCE]) for start in starts])


def folded_words(run: str) -> list[str]:
    """The words in a run of text without ASCII spaces or punctuation."""
    words: list[str] = []
    if run[-1] >= _CHINESE_AND_JAPANESE and re.fullmatch(f"[{_NEVER_FOLDED}{_STOPS}]+", run):
        for piece in re.split(f"[{_STOPS}]", run):  # most Chinese and Japanese, and quick
            words += map(add, piece, piece[1:]) if len(piece) > 1 else piece
        return words
    if not _SMALL_CAPITALS.isdisjoint(run):
        run = run.translate(_BORROWED_CAPITALS)
    for word in _nfkc(run.translate(_UNDECORATED)).translate(_SPACED).split():
        if max(word) < _FIRST_UNSPACED:
            words.append(_plain(word))
            continue
        for index, piece in enumerate(re.split(f"([{_UNSPACED}]+)", word)):
            if index % 2 and len(piece) > 1:
                words += map(add, piece, piece[1:])
            elif piece:
                words.append(_plain(piece))
    return words


# The cache holds about a language's everyday words.
short_folded_words = lru_cache(maxsize=50_000)(folded_words)


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    if min(word) <= "z" and max(word) >= _GREEK:
        word = _in_one_script(word)
    return _nfkc(word.casefold())


def _in_one_script(word: str) -> str:
    """A word that mixes Latin with look-alikes, in whichever script can spell all of it."""
    latin = sum(letter.isalpha() and letter < _GREEK for letter in word)
    if not latin:
        return word
    as_latin = word.translate(_TO_LATIN)
    is_greek = any(_GREEK <= letter < _CYRILLIC for letter in word)
    if is_greek and len(word) < 3:
        return word  # a unit such as μm
    as_foreign = word.lower().translate(_TO_GREEK if is_greek else _TO_CYRILLIC)
    can_be_foreign = not any("a" <= letter <= "z" for letter in as_foreign)
    if max(as_latin) < _GREEK and (2 * latin >= len(word) or not can_be_foreign):
        return as_latin
    return as_foreign if can_be_foreign and max(word) < _AFTER_CYRILLIC else word
