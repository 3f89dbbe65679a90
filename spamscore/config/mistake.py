"""Something wrong in `config.toml`, and where it is."""

from typing import NamedTuple


class Mistake(NamedTuple):
    problem: str
    keys: tuple[str | int, ...] = ()  # its line is sought only when someone asks
    line: int = 0  # given when there are no keys
    blocks_learning: bool = False
