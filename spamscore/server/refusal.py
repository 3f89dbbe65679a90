"""Why a client gets no answer."""

import os


class Refusal(Exception):
    """Its text is logged, so it never quotes the client. Its code is one of sysexits.h."""

    def __init__(self, reason: str, code: int = os.EX_PROTOCOL) -> None:
        super().__init__(reason)
        self.code = code
