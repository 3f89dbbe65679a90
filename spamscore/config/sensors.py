"""The user's own rules, each a row of the tally. docs/config.md gives their syntax."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import re2

from spamscore.config.mistake import Mistake
from spamscore.mail.addresses import sender_of
from spamscore.mail.decode import decode_text, decode_words
from spamscore.mail.limits import HEADER_VALUE_CHARACTERS
from spamscore.mail.message import Message
from spamscore.model.tally import Evidence

_TARGETS = ("sender", "subject", "body", "header")
_KEYS = ("name", *_TARGETS, "pattern", "bits", "otherwise", "verdict")
_MOST_BITS = 1000  # enough to outweigh any message, and far from overflow
# RE2 never backtracks, so a search costs at most the pattern's size times the text's. Bounding
# that product, and not the time, gives the same score on every machine and in every thread.
_MOST_STEPS = 60_000_000
_LEAST_BYTES = HEADER_VALUE_CHARACTERS  # every sensor can search a whole header
_MOST_LEVELS = 20  # of a sender's domain; the names above a longer one would take quadratic memory
_QUOTED_CHARACTERS = 100  # of RE2's complaint, which may hold the whole pattern
_PLAIN_SENDER = re.compile(r"(?:[\w.+='&#%/!~-]*@|\*@)?(?:[\w-]+\.)+[\w-]+|\*?(?:\.[\w-]+)+")
_NAME_AND_ADDRESS = re.compile(r'(?:"[^"]*"|[^",;<>@])*<([^<>]*)>')


class BadRule(Exception):
    def __init__(self, problem: str, key: str | None = None) -> None:
        super().__init__(problem)
        self.keys = () if key is None else (key,)  # within the rule


class Sensor(NamedTuple):
    name: str
    target: str  # "sender", "body", or a header's name and a colon
    patterns: list[Any]
    senders: frozenset[str]  # plain addresses and domains
    bits: float
    otherwise: float
    verdict: str = ""  # "spam" or "ham" for a rule that decides, which has no bits of its own

    @property
    def reads_from(self) -> bool:
        return self.target in ("sender", "from:")

    @property
    def reach(self) -> int:
        """How many bytes of its text it searches."""
        return _MOST_STEPS // max(1, sum(pattern.programsize for pattern in self.patterns))

    def fires(self, message: Message) -> bool:
        lines = _lines(self.target, message)
        if not lines:
            return False
        if self.senders and not self.senders.isdisjoint(_names_of(lines[0])):
            return True
        text = "\n".join(lines).encode(errors="replace")[: self.reach]
        return any(pattern.search(text) for pattern in self.patterns)

    def evidence(self, message: Message) -> list[Evidence]:
        if self.fires(message):
            return [Evidence(self.name, self.bits)]
        return [Evidence(f"{self.name} (not fired)", self.otherwise)] if self.otherwise else []


def _lines(target: str, message: Message) -> list[str]:
    if target == "sender":
        return [address] if (address := sender_of(message)) else []
    if target == "body":
        lines = [piece for text in message.texts for piece in text.split("\n\n")]
        lines += [link.target for link in message.links]
    else:
        name = target.removesuffix(":")
        lines = [value for found, value in message.headers if found == name]
        lines += [
            decode_text(value.encode("latin-1"), "", set()) if name != "subject" else value
            for found, value in message.bookkeeping
            if found == name
        ]
        lines = [decode_words(line, set()) for line in lines]
    return [" ".join(line.split()) for line in lines]


def _names_of(address: str) -> list[str]:
    """The address, its host after an @, and each domain that it lies in."""
    host = address.rpartition("@")[2]
    levels = host.split(".")[-_MOST_LEVELS:]
    return [address, f"@{host}", *(".".join(levels[start:]) for start in range(len(levels)))]


def read_sensors(written: object) -> tuple[list[Sensor], list[Mistake]]:
    """The sound rules, and what is wrong with each of the others."""
    if not isinstance(written, dict | list):
        return [], [Mistake("write each sensor as a table, [sensors.NAME]", keys=("sensors",))]
    sensors: dict[str, Sensor] = {}
    mistakes: list[Mistake] = []
    for key, rule in written.items() if isinstance(written, dict) else enumerate(written):
        name = key if isinstance(key, str) else ""
        if isinstance(rule, dict):
            name = str(rule.get("name", name))
        try:
            if name in sensors:
                raise BadRule("an earlier sensor has this name", "name")
            sensors[name] = _sensor(name, rule)
        except BadRule as error:
            called = f"sensor {name!r}" if name else "a sensor"
            keys = ("sensors", key, *error.keys)
            mistakes.append(Mistake(f"{called} is skipped: {error}", keys=keys))
    return list(sensors.values()), mistakes


def _sensor(name: str, rule: object) -> Sensor:
    if not isinstance(rule, dict):
        raise BadRule("write it as a table, [sensors.NAME], with a pattern and bits")
    for key in rule:
        if key not in _KEYS:
            raise BadRule(f"unknown key {key!r}; there are {', '.join(_KEYS)}", key)
    if not name.strip():
        raise BadRule('give it a name, as in name = "friends"')
    targets = [key for key in rule if key in _TARGETS]
    if len(targets) != 1:
        raise BadRule(f"give just one of {', '.join(_TARGETS)}", targets[1] if targets else None)
    if "bits" not in rule and "verdict" not in rule:
        raise BadRule('give the bits for when it fires, as in bits = 5, or verdict = "spam"')
    target = key = targets[0]
    if target == "header":
        target, key = _header_target(rule["header"]), "pattern"
    elif "pattern" in rule:
        raise BadRule(f"pattern goes with header; write {target} = 'PATTERN'", "pattern")
    elif target == "subject":
        target = "subject:"
    written = _written_patterns(rule, key)
    plain = {text: _plain_senders(text) for text in written if target == "sender"}
    patterns = [_compiled(text, key) for text in written if not plain.get(text)]
    senders = frozenset(name for names in plain.values() for name in names)
    sensor = Sensor(
        name=name,
        target=target,
        patterns=patterns,
        senders=senders,
        bits=_bits(rule, "bits"),
        otherwise=_bits(rule, "otherwise"),
        verdict=_verdict(rule),
    )
    if sensor.reach < _LEAST_BYTES:
        raise BadRule("it is too large to search quickly; use smaller counts, or split it", key)
    return sensor


def _plain_senders(text: str) -> list[str]:
    """The addresses and domains in it, also as pasted from a header. None if it is a pattern."""
    names = re.findall(r"[^\s,;]+", _NAME_AND_ADDRESS.sub(r" \1 ", text))
    if not all(map(_PLAIN_SENDER.fullmatch, names)):
        return []
    return [name.lower().lstrip("*.") for name in names]


def _header_target(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[!-9;-~]+:?", name):
        raise BadRule("header takes only a name; what to find in it goes in pattern", "header")
    return f"{name.lower().removesuffix(':')}:"


def _written_patterns(rule: Mapping[str, Any], key: str) -> list[str]:
    if key not in rule:
        return ["^"]  # the header need only be there
    value = rule[key]
    texts = value if isinstance(value, list) else [value]
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise BadRule(f"{key} must be a pattern in quotes, or a list of them, none empty", key)
    return texts


def _compiled(text: str, key: str) -> Any:
    options = re2.Options()
    options.log_errors = False  # delivery must write nothing to standard error
    options.case_sensitive = False
    options.never_capture = True
    try:
        re2.compile(text.encode(), options)  # so that an error quotes only what was written
        return re2.compile(b"(?m)" + text.encode(), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")[:_QUOTED_CHARACTERS]
        raise BadRule(f"its pattern is not RE2 syntax ({reason})", key) from None


def _verdict(rule: Mapping[str, Any]) -> str:
    if "verdict" not in rule:
        return ""
    if rule["verdict"] not in ("spam", "ham"):
        raise BadRule(f'verdict must be "spam" or "ham", not {rule["verdict"]!r}', "verdict")
    for key in ("bits", "otherwise"):
        if key in rule:
            raise BadRule(f"verdict takes the place of {key}; remove one of them", key)
    return str(rule["verdict"])


def _bits(rule: Mapping[str, Any], key: str) -> float:
    bits = rule.get(key, 0)
    if type(bits) not in (int, float) or not abs(bits) <= _MOST_BITS:
        raise BadRule(f"{key} must be a number within ±{_MOST_BITS}, not {bits!r}", key)
    return float(bits)
