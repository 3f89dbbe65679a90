"""`config.toml`. Loading never raises: a wrong setting is noted with its line and left out."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from spamscore.config.mistake import Mistake
from spamscore.errors import SpamscoreError

if TYPE_CHECKING:
    from spamscore.config.sensors import Sensor
    from spamscore.mailboxes.imap.login import Login

FOLDER_ROLES = ("spam", "ham", "unsure", "ignore", "sent")
_STORE_SCHEMES = ("redis://", "rediss://", "unix://")
_TOP_SETTINGS = ("store", "mail_servers", "teachers")
_SENSOR_HEADING = r"\s*\[\[?\s*sensors\b"
_MOST_THRESHOLD = 1e100  # only keeps out infinity, and whole numbers too large for a float
_QUOTED_CHARACTERS = 80  # of the parser's complaint, which may hold a long key


class Config:
    def __init__(self, path: str) -> None:
        self.path = path
        self.thresholds: dict[str, float] = {}
        self.folders: dict[str, str] = {}
        self._folder_keys: dict[str, tuple[str, ...]] = {}  # as they are written in the file
        self.teachers: list[str] = []
        self.store = ""
        self.mail_servers: list[str] = []
        self._written_sensors: object = None
        self._written_accounts: object = None
        self._mistakes: list[Mistake] = []
        self._lines: list[str] = []
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                self._lines = file.read().split("\n")
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            self._block(f"cannot be read: {error.strerror}")
            return
        self._read(self._parse())

    @property
    def sensors(self) -> list[Sensor]:
        """Those without a mistake."""
        sensors, _ = self._checked_sensors
        return sensors

    @property
    def accounts(self) -> dict[str, Login]:
        """Those without a mistake, by name."""
        accounts, _ = self._checked_accounts
        return accounts

    @property
    def problems(self) -> list[str]:
        _, in_sensors = self._checked_sensors
        _, in_accounts = self._checked_accounts
        return [self._describe(mistake) for mistake in self._mistakes + in_sensors + in_accounts]

    def check_for_learning(self) -> None:
        """Raise if a wrong setting might change what is learned or where it is kept."""
        _, in_accounts = self._checked_accounts
        for mistake in self._mistakes + in_accounts:
            if mistake.blocks_learning:
                raise SpamscoreError(self._describe(mistake))

    def thresholds_over(self, defaults: dict[str, float]) -> dict[str, float]:
        both = defaults | self.thresholds
        if both["ham"] > both["spam"]:  # one was set past the other's default, and takes it along
            return dict.fromkeys(both, *self.thresholds.values())
        return both

    @cached_property
    def _checked_sensors(self) -> tuple[list[Sensor], list[Mistake]]:
        if self._written_sensors is None:
            return [], []
        from spamscore.config.sensors import read_sensors

        return read_sensors(self._written_sensors)

    @cached_property
    def _checked_accounts(self) -> tuple[dict[str, Login], list[Mistake]]:
        if self._written_accounts is None:
            return {}, []
        from spamscore.config.accounts import read_accounts

        return read_accounts(self._written_accounts)

    def about_folder(self, name: str, problem: str) -> str:
        """`problem` under the line of this key of [folders]."""
        return self._describe(Mistake(problem, keys=("folders", *self._folder_keys[name])))

    def _describe(self, mistake: Mistake) -> str:
        from spamscore.config.toml_lines import line_of

        line = line_of(self._lines, mistake.keys) if mistake.keys else mistake.line
        return f"{self.path}{f', line {line}' if line else ''}: {mistake.problem}"

    def _note(self, problem: str, *keys: str | int) -> None:
        self._mistakes.append(Mistake(problem, keys=keys))

    def _block(self, problem: str, *keys: str | int, line: int = 0) -> None:
        self._mistakes.append(Mistake(problem, keys=keys, line=line, blocks_learning=True))

    def _parse(self) -> dict[str, Any]:
        """The settings. A sensor whose syntax is wrong is blanked, so that it costs only itself."""
        import tomllib

        from spamscore.config.toml_lines import TOML_ERRORS, broken_line, table_around

        lines = self._lines
        for number, text in enumerate(lines, 1):
            if "\ufffd" in text and not text.lstrip().startswith("#"):
                self._block("this is not UTF-8 text; save the file as UTF-8", line=number)
                return {}
        while True:
            try:
                return tomllib.loads("\n".join(lines) + "\n")
            except TOML_ERRORS as error:
                line = broken_line(lines, error)
                problem = _syntax_problem(error, lines[line - 1])
            table = table_around(lines, line)
            heading = lines[table.start].strip()
            if not re.match(_SENSOR_HEADING, heading):
                self._block(f"{problem}; until then no setting is used", line=line)
                return {}
            if heading.startswith("[sensors]") and lines[line - 1].strip():
                table = range(line - 1, line)  # a sensor on each line
            self._mistakes.append(
                Mistake(f"a sensor in {heading} is skipped: {problem}", line=line)
            )
            for index in table:
                if (key := lines[index].partition("=")[0].strip()) in _TOP_SETTINGS:
                    self._block(_misplaced(key), line=index + 1)
                lines[index] = ""

    def _read(self, settings: dict[str, Any]) -> None:
        readers: dict[str, Callable[[Any], None]] = {
            "thresholds": self._read_thresholds,
            "folders": self._read_folders,
            "teachers": self._read_teachers,
            "store": self._read_store,
            "mail_servers": self._read_mail_servers,
            "sensors": self._read_sensors,
            "accounts": self._read_accounts,
        }
        for key, value in settings.items():
            self._take_out_misplaced(value, key)
            if key in readers:
                readers[key](value)
            elif key == "sensor":
                self._note("write sensors, not sensor; these rules are skipped", key)
            else:
                self._block(f"unknown setting {key!r}; there are {', '.join(readers)}", key)

    def _take_out_misplaced(self, table: object, *keys: str | int) -> None:
        """A setting added at the end of the file lands in whichever table comes last."""
        if isinstance(table, list) and len(keys) == 1:
            for index, inner in enumerate(table):
                self._take_out_misplaced(inner, *keys, index)
        elif isinstance(table, dict) and len(keys) <= 2:
            for key, value in list(table.items()):
                if key in _TOP_SETTINGS and not (isinstance(value, dict) or value in FOLDER_ROLES):
                    self._block(_misplaced(key), *keys, key)
                    del table[key]
                else:
                    self._take_out_misplaced(value, *keys, key)

    def _read_thresholds(self, table: object) -> None:
        if not isinstance(table, dict):
            self._note("write [thresholds], then spam = 7", "thresholds")
            return
        for key, bits in table.items():
            if key not in ("spam", "ham"):
                problem = f"unknown threshold {key!r}; there are spam and ham"
            elif type(bits) not in (int, float) or not abs(bits) < _MOST_THRESHOLD:
                problem = f"threshold {key} must be a number of bits, not {bits!r}"
            else:
                self.thresholds[key] = float(bits)
                continue
            self._note(problem, "thresholds", key)
        if self.thresholds.get("ham", -math.inf) > self.thresholds.get("spam", math.inf):
            self.thresholds.clear()
            problem = "the ham threshold must not be above the spam threshold"
            self._note(problem, "thresholds", "ham")

    def _read_folders(self, table: object, *parents: str) -> None:
        if not isinstance(table, dict):
            self._block('write [folders], then Name = "spam"', "folders")
            return
        for name, role in table.items():
            if isinstance(role, dict):  # an unquoted Lists.Offers
                self._read_folders(role, *parents, name)
            elif isinstance(role, str) and role.lower() in FOLDER_ROLES:
                path = "/".join([*parents, name])
                self.folders[path] = role.lower()
                self._folder_keys[path] = (*parents, name)
            else:
                roles = ", ".join(FOLDER_ROLES)
                problem = f'folder {name!r} has the role {role!r}; write Name = "ROLE" with {roles}'
                self._block(problem, "folders", *parents, name)

    def _read_teachers(self, users: object) -> None:
        if isinstance(users, list) and all(isinstance(user, str) for user in users):
            self.teachers = users
        else:
            self._block('teachers must be a list of users, as in ["sam@example.net"]', "teachers")

    def _read_store(self, address: object) -> None:
        if isinstance(address, str) and address.startswith(_STORE_SCHEMES):
            self.store = address
        else:  # the value is not shown, since it may hold a password
            self._block(f"store must start {' or '.join(_STORE_SCHEMES)}", "store")

    def _read_mail_servers(self, names: object) -> None:
        names = [names] if isinstance(names, str) else names
        if isinstance(names, list) and all(
            isinstance(name, str) and re.fullmatch(r"[^\s,;]*", name.strip()) for name in names
        ):
            self.mail_servers = [name.strip().lower() for name in names]
        else:
            problem = 'mail_servers must be a list of names, as in ["mx1.example.org", "mx2"]'
            self._block(problem, "mail_servers")

    def _read_sensors(self, rules: object) -> None:
        self._written_sensors = rules

    def _read_accounts(self, tables: object) -> None:
        self._written_accounts = tables


def _misplaced(setting: str) -> str:
    return f"{setting} is inside a table; move it above the first [heading]"


def _syntax_problem(error: Exception, statement: str) -> str:
    reason = str(error).partition(" (at ")[0][:_QUOTED_CHARACTERS]
    if "\\" in statement and '"' in statement:
        return f"not valid TOML ({reason}); put text with backslashes in 'single quotes'"
    if reason.startswith("Cannot"):
        return f"not valid TOML ({reason}); give each name only once"
    return f'not valid TOML ({reason}); write name = "text" or name = 1.5, with straight quotes'
