"""A real `spamscore serve` and a real `redis-server`, for as long as a test needs them."""

import re
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import redis
from support import program

PATIENCE = 60


def eventually(condition):
    """Waits until it gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return found


def request(verb, message=b"", *headers, version="1.5"):
    lines = [f"{verb} SPAMC/{version}", *headers, f"Content-length: {len(message)}", "", ""]
    return "\r\n".join(lines).encode() + message


def read_all(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


def connect(address):
    if address.startswith("/"):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(PATIENCE)
        connection.connect(address)
        return connection
    host, port = address.split(":")
    return socket.create_connection((host, port), PATIENCE)


class Server:
    def __init__(self, process, log):
        self.process, self._log = process, log
        eventually(lambda: "listening on" in self.log or process.poll() is not None)
        assert process.poll() is None, self.log
        places = re.search(
            r"listening on (?:(?!milter )(\S+) )?(?:and )?(?:milter (\S+))?", self.log
        )
        self.address, self.milter = places.groups()

    @property
    def log(self):
        return self._log.read_text()

    def connect(self):
        return connect(self.address)

    def ask(self, data):
        connection = self.connect()
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        return read_all(connection)

    def spamc(self, message, *options, code=0):
        host, _, port = self.address.rpartition(":")
        place = ["-U", self.address] if self.address[0] == "/" else ["-d", host, "-p", port]
        done = subprocess.run(
            [program("spamc"), "-F", "/dev/null", "-x", "-l", *place, *options],
            input=message,
            capture_output=True,
            timeout=PATIENCE,
        )
        assert done.returncode != 0 if code is None else done.returncode == code, done.stderr
        return done.stdout


@contextmanager
def serving(command, *options, with_milter=False):
    """On a socket with a short path, unless the options name another place."""
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        log = Path(scratch, "log")
        if not {"--listen", "--socket", "--milter"} & set(options):
            options += ("--socket", f"{scratch}/socket")
        if with_milter:
            options += ("--milter", f"{scratch}/milter")
        with log.open("ab") as stderr:
            process = subprocess.Popen(command.argv("serve", *options), stderr=stderr)
        try:
            yield Server(process, log)
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()
        assert "Traceback" not in log.read_text(), log.read_text()


class Redis:
    """With the persistence that docs/redis.md asks for."""

    password = "s3cret/word"

    def __init__(self, folder):
        self._folder = folder
        self._socket = f"{folder}/socket"
        self.address = f"unix://:s3cret%2Fword@{self._socket}"
        self.client = redis.Redis.from_url(self.address)
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [
                *(program("redis-server"), "--port", "0", "--unixsocket", self._socket),
                *("--dir", self._folder, "--requirepass", self.password, "--save", ""),
                *("--appendonly", "yes", "--appendfsync", "always"),
            ],
            stdout=subprocess.DEVNULL,
        )
        eventually(self._is_up)

    def _is_up(self):
        with suppress(redis.RedisError):
            return self.client.ping()

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running_redis():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        server = Redis(folder)
        try:
            yield server
        finally:
            server.kill()
