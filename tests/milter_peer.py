"""A mail server's side of the milter protocol, for what real Postfix cannot be made to do."""

import struct

from daemons import connect

from bench.milter_load import OFFER, content, envelope, greeting


class Peer:
    def __init__(self, server, offer=OFFER):
        self.socket = connect(server.milter)
        self._stream = self.socket.makefile("rb")
        self.send(offer)
        self.options = self.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stream.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def read(self):
        """The next packet, less its length. Empty once the milter has hung up."""
        try:
            length = self._stream.read(4)
        except ConnectionResetError:
            return b""
        return self._stream.read(*struct.unpack("!I", length)) if length else b""

    def replies(self):
        """To the end of a message: any edits, then the decision."""
        packets = [self.read()]
        while packets[-1][:1] in (b"i", b"m"):
            packets.append(self.read())
        return packets

    def ask(self, raw, *recipients, helo="out.example.org", **details):
        self.send(greeting(helo) + envelope(*recipients, **details) + content(raw))
        return self.replies()


def verdict_in(replies):
    """The value of the verdict that was added to an accepted message."""
    assert replies[-1] == b"c", replies
    start = b"i\0\0\0\0X-Spamscore-Verdict\0"
    (value,) = [reply.removeprefix(start) for reply in replies if reply.startswith(start)]
    return value.decode().strip(" \0")
