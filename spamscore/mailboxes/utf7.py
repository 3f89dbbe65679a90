"""Folder names as IMAP and its servers' maildirs spell them. A misspelled one stays as it is."""

import re


def from_utf7(name: str) -> str:
    """IMAP's modified UTF-7 (RFC 3501) is UTF-7 with "&" for "+" and "," for "/"."""

    def decoded(run: re.Match[str]) -> str:
        text = f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace")
        return run[0] if "\ufffd" in text else text

    return re.sub(r"&([A-Za-z0-9+,]+)-", decoded, name).replace("&-", "&")
