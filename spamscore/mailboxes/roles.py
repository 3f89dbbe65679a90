"""What a folder's name says about the mail in it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from enum import StrEnum


class Role(StrEnum):
    SPAM = "spam"
    HAM = "ham"
    UNSURE = "unsure"
    TRASH = "trash"
    SENT = "sent"
    DRAFTS = "drafts"
    IGNORE = "ignore"
    ALL_MAIL = "all mail"  # repeats the other folders, so it is ham only where they are silent
    UNLABELLED = "unlabelled"


_NAMES = {
    Role.SPAM: "junk|spam|junk email|junk e-mail|junk mail|bulk mail|bulk|junk-e-mail|spamverdacht"
    "|courrier indésirable|indésirables|pourriel|pourriels|correo no deseado|correo basura"
    "|posta indesiderata|indesiderata|lixo eletrônico|lixo eletrónico|ongewenste e-mail|ongewenst"
    "|skräppost|wiadomości-śmieci|niechciane|спам|нежелательная почта|垃圾邮件|垃圾郵件"
    "|迷惑メール|스팸|스팸함",
    Role.TRASH: "trash|bin|deleted items|deleted messages|deleted|expunged|papierkorb|gelöscht"
    "|gelöschte elemente|gelöschte objekte|corbeille|éléments supprimés|papelera"
    "|elementos eliminados|cestino|lixeira|lixo|itens excluídos|prullenbak|verwijderde items"
    "|papperskorg|papperskorgen|borttagna objekt|kosz|корзина|удаленные|удалённые|已删除邮件"
    "|垃圾桶|ゴミ箱|削除済みアイテム|휴지통|지운 편지함",
    Role.SENT: "sent|sent items|sent messages|sent mail|sent-mail|gesendet|gesendete elemente"
    "|envoyés|messages envoyés|éléments envoyés|enviados|elementos enviados|posta inviata|enviadas"
    "|verzonden|verzonden berichten|skickat|wysłane|отправленные|已发送|已发送邮件|已发邮件"
    "|送信済み|送信済みメール|送信済みアイテム|보낸 편지함|보낸편지함",
    Role.DRAFTS: "drafts|draft|entwürfe|entwurf|brouillons|brouillon|borradores|borrador|bozze"
    "|rascunhos|concepten|utkast|kopie robocze|черновики|草稿箱|草稿|下書き|임시 보관함|임시보관함",
    Role.ALL_MAIL: "all mail|alle nachrichten|tous les messages|todos|tutti i messaggi"
    "|todos os e-mails|alle e-mail|alla mail|wszystkie|вся почта|所有邮件|すべてのメール"
    "|전체보관함",
    Role.UNSURE: "unsure",
    Role.IGNORE: "outbox|unsent messages|templates|chat|chats",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split("|")}
_PREFIXES = ("inbox", "[gmail]", "[google mail]")
_ARCHIVES = ("archive", "archives", "archiv", "archivo", "archivio", "archief", "arkiv", "архив")
# Folders for wanted bulk mail, which reads like spam beside personal mail.
_WANTED = ("newsletter", "newsletters", "lists", "receipts", "orders", "invoices", "subscriptions")
# What people add when they set a folder aside: Junk-2026, Old Spam, Trash (1).
_AGE = r"(?:\d+|old|bak|backup|copy|archived?)"
_SET_ASIDE = re.compile(rf"(?:{_AGE}[ _-]+)*(.+?)(?:\d+|[ _(-]+{_AGE}\)?)?(?:[ _-]+{_AGE}){{0,3}}")


def _levels(name: Sequence[str]) -> list[str]:
    """Folded names, with flat spellings such as `INBOX.Junk` taken apart."""
    folded = (_folded(part).strip() for part in name)
    levels = [level for part in folded for level in re.split(r"[./]", part) if level]
    while levels and levels[0] in _PREFIXES:
        del levels[0]
    return levels


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def mentions_a_role(text: str) -> bool:
    """A quick test of many names at once. If it fails, none of them has a role by its name."""
    return any(map(_folded(text).__contains__, _ROLES))


def is_inbox(name: Sequence[str]) -> bool:
    return not _levels(name)


def is_archive(name: Sequence[str]) -> bool:
    return any(level in _ARCHIVES for level in _levels(name))


def is_wanted(name: Sequence[str]) -> bool:
    """Whether the name alone shows that the folder is no Junk."""
    return bool(levels := _levels(name)) and levels[0] in (*_ARCHIVES, *_WANTED)


def configured_role(name: Sequence[str], overrides: Mapping[str, str]) -> Role | None:
    """The role that the user gave this folder, or the nearest one above it."""
    by_levels = {tuple(_levels([folder])): role for folder, role in overrides.items()}
    levels = tuple(_levels(name))
    for depth in range(len(levels), 0, -1) if levels else [0]:
        if levels[:depth] in by_levels:
            return Role(by_levels[levels[:depth]])
    return None


def role_of(name: Sequence[str], overrides: Mapping[str, str]) -> Role:
    """The role of a folder, named from the top of its account."""
    if role := configured_role(name, overrides):
        return role
    roles = [_role_of_level(level) for level in _levels(name)]
    if roles and roles[0]:
        return roles[0]
    for role in roles:
        if role in (Role.SPAM, Role.UNSURE):
            # Archive/Spam may hold old junk or a list about spam. A guess could teach wrongly.
            return Role.IGNORE
        if role in (Role.TRASH, Role.SENT, Role.DRAFTS):
            return role
    return Role.HAM


def role_under_option(own: Role, given: Role) -> Role:
    """The role of a folder that lies below one given to --spam, --ham or --unlabelled."""
    return given if given == Role.UNLABELLED or own in (given, Role.HAM) else Role.IGNORE


def is_usual_name(name: Sequence[str]) -> bool:
    """Whether a client would know its role: true of Junk, but not of Junk-2026 or Junk/Old."""
    levels = _levels(name)
    return bool(levels) and levels[-1] in _ROLES


def _role_of_level(level: str) -> Role | None:
    if level in _ROLES:
        return _ROLES[level]
    set_aside = _SET_ASIDE.fullmatch(level)
    role = _ROLES.get(set_aside[1]) if set_aside else None
    return role if role in (Role.SPAM, Role.UNSURE, Role.TRASH, Role.SENT) else None


def role_of_labels(labels: Sequence[str], overrides: Mapping[str, str]) -> Role:
    """The role of a message that Gmail has in all these folders."""
    roles = {role_of([label], overrides) for label in labels}
    strongest_first = (Role.TRASH, Role.SPAM, Role.DRAFTS, Role.SENT, Role.IGNORE, Role.UNSURE)
    return next((role for role in strongest_first if role in roles), Role.HAM)
