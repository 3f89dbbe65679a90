"""Sends mail through the site of docs/site.md, and through the same site without our filter.

It counts what is refused, bounced, lost, doubled or changed, and times one large move over IMAP.
"""

import re
import smtplib
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from bench.corpus import Corpus, by_class
from bench.guided_site import BOTH, KIM, SAM, Site, on_the_wire, site_with_users
from bench.runner import parse_options, write_json
from bench.tables import number, print_table

MOVED = 500
_TAUGHT_SHARE = 1 / 3  # enough that mail is filed into every folder
_FIELD = re.compile(rb"[^\n]*\n(?:[ \t][^\n]*\n)*")
_OURS = re.compile(rb"(?i)x-spamscore-(verdict|evidence):")
# The record of this delivery, whose times and queue IDs differ from run to run.
_TRACE = re.compile(
    rb"Return-Path: <m\d+@|Delivered-To: (sam|kim)@example\.net|Received: .*by mx\.example\.net",
    re.DOTALL,
)


@dataclass(frozen=True)
class Copy:
    folder: str
    stamps: int
    rest: bytes  # without the stamp and the trace


@dataclass
class Deliveries:
    refused: int = 0
    bounced: int = 0
    copies: dict[tuple[int, str], list[Copy]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True)
class Move:
    seconds_without: float
    seconds_with: float
    seconds_until_learned: float
    lessons: int


def sent_form(path: Path) -> bytes:
    """Without an mbox's envelope line, which is no part of a message."""
    return on_the_wire(re.sub(rb"\AFrom [^:\n].*\n", b"", path.read_bytes()))


def deliver(site: Site, messages: list[bytes]) -> Deliveries:
    """Each to the alias of both users. Its envelope sender tells it apart."""
    found = Deliveries()
    for position, raw in enumerate(messages):
        with site.smtp() as session:
            try:
                site.offer(session, raw, sender=f"m{position}@example.org", to=[BOTH])
            except smtplib.SMTPException:
                found.refused += 1
    site.wait_for_postfix()
    found.bounced = len(re.findall(r"to=<\w+@example\.net>.* status=bounced", site.machine.log))
    for user in (SAM, KIM):
        maildir = site.machine.path(f"/var/vmail/example.net/{user.partition('@')[0]}/Maildir")
        for file in maildir.glob("**/[nc][eu][wr]/*"):
            raw = file.read_bytes()
            if sender := re.search(rb"(?m)^Return-Path: <m(\d+)@example\.org>", raw):
                found.copies[int(sender[1]), user].append(_copy(raw, file.parent.parent.name))
    return found


def _split(raw: bytes) -> tuple[list[bytes], bytes]:
    head, _, body = raw.partition(b"\n\n")
    return _FIELD.findall(head + b"\n"), body


def _copy(raw: bytes, folder: str) -> Copy:
    fields, body = _split(raw)
    others = [each for each in fields if not _OURS.match(each)]
    rest = b"".join(each for each in others if not _TRACE.match(each))
    return Copy(folder=folder, stamps=(len(fields) - len(others)) // 2, rest=rest + b"\n" + body)


def changes(sent: bytes, delivered: bytes) -> set[str]:
    """Names for all the differences. Line ends are not among them: Dovecot stores LF."""
    (fields, body), (new_fields, new_body) = _split(sent.replace(b"\r\n", b"\n")), _split(delivered)
    found = set()
    if body != new_body:
        is_folded = body.replace(b"\n ", b"") == new_body.replace(b"\n ", b"")
        is_only_cr = re.sub(rb"[\r\n ]", b"", body) == re.sub(rb"[\r\n ]", b"", new_body)
        kind = "long line folded" if is_folded else "bare CR replaced" if is_only_cr else "changed"
        found.add(f"body: {kind}")
    gone = {_name(each) for each in Counter(fields) - Counter(new_fields)}
    new = {_name(each) for each in Counter(new_fields) - Counter(fields)}
    found |= {f"{name} dropped" for name in gone - new}
    found |= {f"{name} added" for name in new - gone}
    found |= {f"{name} rewritten" for name in gone & new}
    return found or ({"headers reordered"} if fields != new_fields else set())


def _name(header: bytes) -> str:
    return ascii(header.partition(b":")[0].decode("latin-1").title()[:40]).strip("'")


def counts(found: Deliveries, bare: Deliveries, messages: int) -> dict[str, int]:
    copies = [each for same in found.copies.values() for each in same]
    differing = [
        key
        for key, same in found.copies.items()
        if [each.rest for each in same] != [each.rest for each in bare.copies.get(key, [])]
    ]
    return {
        "Messages sent to an alias of two users": messages,
        "Refused": found.refused,
        "Bounced": found.bounced,
        "Copies missing": 2 * messages - len(found.copies),
        "Copies doubled": len(copies) - len(found.copies),
        "Copies with one stamp": sum(each.stamps == 1 for each in copies),
        "Copies in Junk": sum(each.folder == ".Junk" for each in copies),
        "Copies in Unsure": sum(each.folder == ".Unsure" for each in copies),
        "Copies that the filter changed otherwise": len(differing),
    }


def time_move(site: Site, messages: list[bytes]) -> float:
    """The seconds that a client waits for one MOVE of them into Junk."""
    site.upload(messages, KIM, "Offers")
    start = time.monotonic()
    site.move(KIM, "Offers", "Junk")
    return time.monotonic() - start


def measure(corpus: Corpus, command: Path) -> dict[str, object]:
    messages = [sent_form(each.path) for each in corpus.messages]
    spam, ham = ([sent_form(each.path) for each in side] for side in by_class(corpus.messages))
    # A header makes each a message of its own, where the corpus has too few.
    to_move = [b"X-Number: %d\r\n%s" % (each, spam[each % len(spam)]) for each in range(MOVED)]

    with site_with_users(command) as site:
        bare = deliver(site, messages)
        seconds_without = time_move(site, to_move)
    with site_with_users(command) as site:
        site.follow("Stamp and file")
        site.upload(spam[: round(len(spam) * _TAUGHT_SHARE)], SAM, "Junk")
        site.upload(ham[: round(len(ham) * _TAUGHT_SHARE)], SAM, "Archive")
        site.follow("Learn")
        site.follow("Check")
        filtered = deliver(site, messages)
        before = site.status(KIM)["spam"] or 0
        seconds_with = time_move(site, to_move)
        start = time.monotonic()
        site.wait_for_learner()
        move = Move(
            seconds_without=seconds_without,
            seconds_with=seconds_with,
            seconds_until_learned=time.monotonic() - start,
            lessons=site.status(KIM)["spam"] - before,
        )

    without, with_ours = (counts(each, bare, len(messages)) for each in (bare, filtered))
    rows = [[name, f"{without[name]:,}", f"{with_ours[name]:,}"] for name in without]
    rows += [
        [f"MOVE of {MOVED} into Junk: seconds", number(seconds_without), number(seconds_with)],
        ["Seconds more until it is learned", "-", number(move.seconds_until_learned)],
        ["Spam lessons from it", "-", str(move.lessons)],
    ]
    print_table(corpus.name, ["", "without the filter", "with it"], rows)
    by_others = Counter(
        change
        for (position, user), same in bare.copies.items()
        if user == SAM
        for change in changes(messages[position], same[0].rest)
    )
    rows = [[name, f"{count:,}"] for name, count in by_others.most_common()]
    print_table("What Postfix and Dovecot change by themselves", ["", "messages"], rows)
    return {"without": without, "with": with_ours, "move": move, "changed_by_others": by_others}


def main() -> None:
    options = parse_options(__doc__)
    command = Path(options.programs[0].command).absolute()
    write_json({each.name: measure(each, command) for each in options.corpora}, options.json)


if __name__ == "__main__":
    main()
