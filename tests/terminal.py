"""A command at a real pseudo-terminal, as its controlling terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress

_PATIENCE_SECONDS = 120
_STYLE = re.compile(r"\x1b\[[0-9;]*m")


class Terminal:
    def __init__(self, argv, *, columns=80, **settings):
        self._keyboard, screen = pty.openpty()
        termios.tcsetwinsize(screen, (24, columns))
        self.modes_at_start = self.modes()
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "NO_COLOR")}
        self.process = subprocess.Popen(
            argv,
            stdin=screen,
            stdout=screen,
            stderr=screen,
            env=inherited | {"TERM": "xterm", "LC_ALL": "C.UTF-8"} | settings,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, struct.pack("i", 0)),
        )
        os.close(screen)
        self.output = b""
        self._seen = 0

    def modes(self):
        return termios.tcgetattr(self._keyboard)

    def _text(self):
        return _STYLE.sub("", self.output.decode(errors="replace")).replace("\r", "")

    def _read(self, seconds):
        """False once the command has closed the terminal."""
        with suppress(OSError):
            if select.select([self._keyboard], [], [], seconds)[0]:
                more = os.read(self._keyboard, 65536)
                self.output += more
                return bool(more)
            return True
        return False

    def until(self, wanted):
        """What is new on the screen, without colours, up to this text."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (found := self._text().find(wanted, self._seen)) < 0:
            assert self._read(1) and time.monotonic() < deadline, self._text()
        start, self._seen = self._seen, found + len(wanted)
        return self._text()[start : self._seen]

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def close(self):
        os.close(self._keyboard)
        self._keyboard = None

    def exit_code(self):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._keyboard and self._read(1):
            assert time.monotonic() < deadline, self._text()
        assert b"Traceback" not in self.output, self._text()
        return self.process.wait(_PATIENCE_SECONDS)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        if self._keyboard:
            self.close()
