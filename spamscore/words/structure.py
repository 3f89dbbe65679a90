"""Words from how a message is built: its parts, attachments, damage and hiding."""

from __future__ import annotations

from spamscore.mail.message import Message
from spamscore.words.split import plain_name, split_words

_NAME_CHARACTERS = 200  # about the longest that a file system takes
_EXTENSION_CHARACTERS = 12  # a longer ending is only the rest of a name with a dot in it


def structure_words(message: Message) -> list[str]:
    words = [f"mime:{plain_name(part)}" for part in sorted(message.parts) if part[-1] != ";"]
    words += [f"damage:{fault}" for fault in sorted(message.damage)]
    words += [f"hidden:{way}" for way in sorted(message.hidden)]
    for attachment in message.attachments:
        name = attachment.name
        words.append(f"attachment:{plain_name(attachment.content_type)}")
        words += [f"attachment:{word}" for word in split_words(name[:_NAME_CHARACTERS])]
        if "." in name:
            extension = plain_name(name.rpartition(".")[2])
            words.append(f"attachment:.{extension[:_EXTENSION_CHARACTERS]}")
    return words
