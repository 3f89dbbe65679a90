"""What a folder's name, or a mailbox's own marks, say about a message."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence

from spamscore.mail.decode import decode_text, decode_words
from spamscore.mail.message import Message

SPAM, HAM, TRASH, SENT, DRAFTS, IGNORE = "spam", "ham", "trash", "sent", "drafts", "ignore"
ALL_MAIL = "all mail"  # repeats the other folders, so it is ham only where they are silent

_NAMES = {
    SPAM: "junk|spam|junk email|junk e-mail|junk mail|bulk mail|bulk|junk-e-mail|spamverdacht"
    "|courrier indésirable|indésirables|pourriel|correo no deseado|posta indesiderata"
    "|lixo eletrônico|lixo eletrónico|ongewenste e-mail|skräppost|wiadomości-śmieci|спам"
    "|нежелательная почта|垃圾邮件|垃圾郵件|迷惑メール|스팸|스팸함",
    TRASH: "trash|bin|deleted items|deleted messages|deleted|expunged|papierkorb"
    "|gelöschte elemente|corbeille|éléments supprimés|papelera|elementos eliminados|cestino"
    "|lixeira|lixo|prullenbak|papperskorg|papperskorgen|kosz|корзина|удаленные|已删除邮件|垃圾桶"
    "|ゴミ箱|휴지통",
    SENT: "sent|sent items|sent messages|sent mail|sent-mail|gesendet|gesendete elemente|envoyés"
    "|messages envoyés|éléments envoyés|enviados|elementos enviados|posta inviata|enviadas"
    "|verzonden|verzonden berichten|skickat|wysłane|отправленные|已发送|已发邮件|送信済み"
    "|送信済みメール|보낸 편지함|보낸편지함",
    DRAFTS: "drafts|draft|entwürfe|entwurf|brouillons|brouillon|borradores|borrador|bozze"
    "|rascunhos|concepten|utkast|kopie robocze|черновики|草稿箱|草稿|下書き|임시 보관함|임시보관함",
    ALL_MAIL: "all mail|alle nachrichten|tous les messages|todos|tutti i messaggi"
    "|todos os e-mails|alle e-mail|alla mail|wszystkie|вся почта|所有邮件|すべてのメール"
    "|전체보관함",
    IGNORE: "unsure|outbox|unsent messages|templates|chat|chats",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split("|")}
_PREFIXES = ("inbox", "[gmail]", "[google mail]")


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


def _levels(name: Sequence[str]) -> list[str]:
    """Folded names, with flat spellings such as `INBOX.Junk` taken apart."""
    levels = [level for part in name for level in re.split(r"[./]", _key(part)) if level]
    while levels and levels[0] in _PREFIXES:
        del levels[0]
    return levels


def is_inbox(name: Sequence[str]) -> bool:
    return not _levels(name)


def configured_role(name: Sequence[str], overrides: Mapping[str, str]) -> str | None:
    """The role that the user gave this folder, or the nearest one above it."""
    by_levels = {tuple(_levels([folder])): role for folder, role in overrides.items()}
    levels = tuple(_levels(name))
    for depth in range(len(levels), 0, -1) if levels else [0]:
        if levels[:depth] in by_levels:
            return by_levels[levels[:depth]]
    return None


def role_of(name: Sequence[str], overrides: Mapping[str, str]) -> str:
    """The role of a folder, named from the top of its account."""
    if role := configured_role(name, overrides):
        return role
    levels = _levels(name)
    if levels and levels[0] in _ROLES:
        return _ROLES[levels[0]]
    # Archive/Spam may hold old junk or a list about spam. Guessing could teach the wrong label.
    deeper = [_ROLES[level] for level in levels if _ROLES.get(level) in (SPAM, TRASH, SENT, DRAFTS)]
    return HAM if not deeper else IGNORE if deeper[0] == SPAM else deeper[0]


def gmail_labels(message: Message) -> list[str]:
    value = message.header("x-gmail-labels")
    text = decode_words(decode_text(value.encode("latin-1"), "", set()), set())
    return [" ".join(label.split()).strip('"') for label in re.findall(r'\s*"[^"]*"|[^,]+', text)]


def role_of_labels(labels: Sequence[str], overrides: Mapping[str, str]) -> str:
    roles = {role_of([label], overrides) for label in labels}
    return next((role for role in (TRASH, SPAM, DRAFTS, SENT, IGNORE) if role in roles), HAM)


def mbox_flags(message: Message) -> str:
    """An mbox's marks as maildir flags: S for seen, T for deleted, D for a draft."""
    mozilla = re.fullmatch(r"\s*([0-9a-fA-F]{4})\s*", message.header("x-mozilla-status"))
    bits = int(mozilla[1], 16) if mozilla else 0
    marks = message.header("x-status")
    seen = bits & 0x0001 or "R" in message.header("status")
    deleted = bits & 0x0008 or "D" in marks
    return "S" * bool(seen) + "T" * bool(deleted) + "D" * ("T" in marks)
