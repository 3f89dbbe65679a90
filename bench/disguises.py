"""Real spam dressed up as ham: padded with ham words or text, or sent through a mailing list.

Messages are Latin-1 text here, a character for each byte, so that all else stays as it was.
"""

import base64
import email
import quopri
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from email.message import Message
from random import Random

VOCABULARY = 2000
PADDING_BYTES = 8 * 1024
MIN_POSTS = 10  # Fewer do not make a list that the user reads, nor show its footer.
_FIELD = re.compile(r"^[^ \t\n].*(?:\n[ \t].*)*", re.MULTILINE)
_BOUNDARY = "next-part-of-two"
_CONTENT_FIELD = re.compile(r"content-[\w-]+:", re.IGNORECASE)
_SPAMMERS_FIELD = re.compile(r"(from|subject|mime-version|content-[\w-]+):", re.IGNORECASE)


@dataclass(frozen=True)
class Post:
    """A message from a mailing list, and the footer which that list adds."""

    message: str
    footer: str


def ordinary_words(ham: Iterable[str]) -> list[str]:
    """The body words that are in the most messages."""
    counts: Counter[str] = Counter()
    for message in ham:
        parts = _text_parts(email.message_from_string(message))
        text = " ".join(re.sub(r"<[^<>]*>", " ", _decoded(part)) for part in parts)
        counts.update(sorted(set(re.findall(r"\b[a-z]{3,12}\b", text.lower()))))
    return [word for word, _ in counts.most_common(VOCABULARY)]


def plain_texts(ham: Iterable[str]) -> list[str]:
    """The text of each plain part that has any, without what HTML would take for a tag."""
    parts = (part for message in ham for part in _text_parts(email.message_from_string(message)))
    texts = (_decoded(part) for part in parts if part.get_content_type() == "text/plain")
    return [re.sub(r"[<>]", " ", text) for text in texts if text.strip()]


def padding_from(texts: Sequence[str], random: Random) -> str:
    """Texts drawn at random, one after another, up to `PADDING_BYTES`."""
    padding = ""
    while len(padding) < PADDING_BYTES:
        padding += random.choice(texts) + "\n"
    return padding[:PADDING_BYTES]


def prepend_text(message: str, addition: str) -> str:
    def prepended(text: str) -> str:
        opening = re.search(r"<body[^<>]*>", text, re.IGNORECASE)
        start = opening.end() if opening else 0
        return f"{text[:start]}\n{addition}\n{text[start:]}"

    return _with_texts(message, prepended)


def append_text(message: str, addition: str) -> str:
    def appended(text: str) -> str:
        closing = re.search(r"</body|</html", text, re.IGNORECASE)
        end = closing.start() if closing else len(text)
        return f"{text[:end]}\n{addition}\n{text[end:]}"

    return _with_texts(message, appended)


def attach_text(message: str, addition: str) -> str:
    """The message's content becomes the first of two parts, and a text file the second."""
    head, body = _split(message)
    fields = _FIELD.findall(head)
    lines = [
        *(field for field in fields if not _CONTENT_FIELD.match(field)),
        f'Content-Type: multipart/mixed; boundary="{_BOUNDARY}"',
        "",
        f"--{_BOUNDARY}",
        *filter(_CONTENT_FIELD.match, fields),
        "",
        body,
        f"--{_BOUNDARY}",
        "Content-Type: text/plain",
        'Content-Disposition: attachment; filename="notes.txt"',
        "",
        addition,
        f"--{_BOUNDARY}--\n",
    ]
    return "\n".join(lines)


def _with_texts(message: str, rewritten: Callable[[str], str]) -> str:
    """Rewrite the decoded text of each text part, keeping its transfer encoding."""
    position = len(_split(message)[0])
    for part in _text_parts(email.message_from_string(message)):
        old = str(part.get_payload())
        start = message.find(old, position) if old else len(message)
        new = _encoded(part, rewritten(_decoded(part)))
        message = message[:start] + new + message[start + len(old) :]
        position = start + len(new)
    return message


def list_posts(ham: Iterable[str]) -> list[Post]:
    lists: defaultdict[str, list[tuple[str, Message]]] = defaultdict(list)
    for message in ham:
        parsed = email.message_from_string(message)
        if name := parsed["List-Id"] or parsed["List-Post"] or parsed["Mailing-List"]:
            lists[name].append((message, parsed))
    posts = []
    for found in lists.values():
        if len(found) >= MIN_POSTS:
            footer = _footer([_decoded(parsed) for _, parsed in found if not parsed.is_multipart()])
            posts += [Post(message, footer) for message, _ in found]
    return posts


def through_list(spam: str, post: Post) -> str:
    """The spam's body, From and Subject, between the post's other headers and its footer."""
    spam_head, body = _split(spam)
    fields = [f for f in _FIELD.findall(_split(post.message)[0]) if not _SPAMMERS_FIELD.match(f)]
    fields += [f for f in _FIELD.findall(spam_head) if _SPAMMERS_FIELD.match(f)]
    return append_text("\n".join(fields) + "\n\n" + body, post.footer)


def _footer(bodies: list[str]) -> str:
    """The longest run of last lines that most of the bodies share."""
    rests = [body.rstrip().splitlines() for body in bodies]
    footer: list[str] = []
    while last_lines := Counter(lines[-1] for lines in rests if lines):
        ((line, count),) = last_lines.most_common(1)
        if count < 2 or count <= len(bodies) / 2:
            break
        footer.insert(0, line)
        rests = [lines[:-1] for lines in rests if lines and lines[-1] == line]
    return "\n".join(footer)


def _split(message: str) -> tuple[str, str]:
    head, *body = re.split(r"\r?\n\r?\n", message, maxsplit=1)
    return head, "".join(body)


def _text_parts(message: Message) -> Iterator[Message]:
    for part in message.walk():
        # A multipart whose boundary never appears is shown as text.
        if not part.is_multipart() and part.get_content_maintype() in ("text", "multipart"):
            yield part


def _decoded(part: Message) -> str:
    payload = part.get_payload(decode=True)
    return payload.decode("latin-1") if isinstance(payload, bytes) else ""


def _encoded(part: Message, text: str) -> str:
    match part.get("Content-Transfer-Encoding", "").lower():
        case "base64":
            return base64.encodebytes(text.encode("latin-1")).decode("ascii")
        case "quoted-printable":
            return quopri.encodestring(text.encode("latin-1")).decode("ascii")
        case _:
            return text
