"""What a word's origin, the prefix before its colon, says about it."""

from __future__ import annotations

BODY = ""
HIDDEN = "hidden"  # text that a reader cannot see
# Besides the body, these come with whatever text or file a sender chooses to add.
OF_ADDED_TEXT = (
    *("attachment", "capitals", "damage", "mark", "opening", "path", "subject", "url", "url-shown"),
)

_CONTENT = frozenset(
    {
        *(BODY, "subject", "capitals", "url", "url-shown", "path", "received", "message-id"),
        *("from", "to", "cc", "reply-to", "sender", "return-path"),
        *("mime", "damage", HIDDEN, "attachment", "missing"),
    }
)
# A sender's software and punctuation are harder to vary than its words.
_HABIT_EMPHASIS = 1.4
# Opening words repeat the body, and minor headers repeat one another.
_MINOR_EMPHASIS = 0.7


def origin_of(word: str) -> str:
    origin, colon, _ = word.partition(":")
    return origin if colon else BODY


def emphasis_of(origin: str) -> float:
    """How much the default method starts by counting such a word, against one in the body."""
    if origin == "mark" or origin.endswith("-shape"):
        return _HABIT_EMPHASIS
    return 1.0 if origin in _CONTENT else _MINOR_EMPHASIS
