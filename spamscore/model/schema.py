"""The keys of `model.json`, as types. Delivery imports them only for type checking."""

from typing import NotRequired, TypedDict


class Counts(TypedDict):
    spam: int
    ham: int


class Scaling(TypedDict):
    floor: float
    shared: float
    power: float


class Padding(TypedDict):
    """The limit on long innocent text, which sets in over two ranges."""

    header_weight: list[float]
    text_size: list[float]
    text_origins: list[str]  # besides the body; all other words count as headers


class UsualHeader(TypedDict):
    server: str  # the family of its name
    check: str  # the one that it reports alone, or "any"


class Layout(TypedDict):
    """Where one site's servers report their checks."""

    site: str
    servers: list[str]  # the names to believe, whole or as families
    relays: list[str]  # hops inside the site, each with the network that it comes from
    beneath: str | None  # the receiver whose Received line the reports follow, after any relays
    usual: list[UsualHeader]  # those that the servers write for every message


class SenderHistory(TypedDict):
    """How ham has checked out. Each is a list of names between spaces."""

    passing: str  # addresses, and hosts after an @
    failing: str  # the same, each followed by ">" and a domain that did pass, if any
    forwarders: str  # domains that have passed for several others' mail


class SenderNetwork(TypedDict):
    layouts: NotRequired[list[Layout]]  # from format 2
    history: NotRequired[SenderHistory]  # from format 2
    servers: NotRequired[dict[str, int]]  # only in format 1
    correspondents: str  # addresses between spaces, which loads faster than a list
    trust: float
    tables: dict[str, list[object]]
    answers: dict[str, float]  # bits, by `Observed.key`


class UnlabelledNote(TypedDict):
    messages: int
    used: bool
    guesses: Counts
    spam_share: float | None
    summary: str


class Extras(TypedDict, total=False):
    """The keys that only some methods, or only some homes, have."""

    scaling: Scaling
    padding: Padding
    typical_scale: float
    all_absent_bits: float
    doubted: Counts  # lessons whose label is more likely wrong than right
    sender: SenderNetwork
    unlabelled: UnlabelledNote
    revision: str


class Header(Extras):
    """All of `model.json` but its words."""

    format: int
    tokenizer: int
    method: str
    spam: int
    ham: int
    word_count: int
    prior_bits: float
    thresholds: dict[str, float]
    smoothing: dict[str, list[float]]
