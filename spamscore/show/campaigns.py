"""What `campaigns` prints."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from spamscore.campaigns.find import Campaign, Campaigns, Junk
from spamscore.show.console import STYLES, mail_text
from spamscore.show.text import local_time, printable

_INDENT = " " * 8


def campaigns_view(found: Campaigns, most_outliers: int) -> RenderableType:
    grouped, outliers = sum(len(each.messages) for each in found.campaigns), found.outliers
    headline = (
        f"Messages: {grouped + len(outliers):,}. Campaigns: {len(found.campaigns)}."
        f" Outliers: {len(outliers):,}."
    )
    parts: list[RenderableType] = [Text(headline, "bold")]
    if found.campaigns:
        parts += ["", Text("  size  sample subject; dates, median score; telling words", "dim")]
    parts += [line for campaign in found.campaigns for line in _campaign_lines(campaign)]
    if outliers:
        order = "" if outliers[0].bits is None else ", most like ham first"
        parts += ["", Text(f"In no campaign{order}:", "bold")]
    parts += [line for outlier in outliers[:most_outliers] for line in _outlier_lines(outlier)]
    if len(outliers) > most_outliers:
        parts.append(Text(f"{len(outliers) - most_outliers:,} more; see --outliers N", "dim"))
    return Group(*parts, *(Text(printable(note)) for note in found.notes))


def _day(seconds: float | None) -> str:
    return local_time(seconds).partition(" ")[0] if seconds else "undated"


def _campaign_lines(campaign: Campaign) -> Iterator[Text]:
    yield mail_text(f"{len(campaign.messages):6,}  {campaign.subject or '(no subject)'}", "bold")
    days = " to ".join(dict.fromkeys([_day(campaign.first), _day(campaign.last)]))
    about = Text(_INDENT + days)
    if campaign.verdict:
        advice = ": worth a look" if campaign.verdict == "ham" else ""
        about.append(", ")
        about.append(
            f"{campaign.bits:+.1f} bits, {campaign.verdict}{advice}", STYLES[campaign.verdict]
        )
    yield about
    yield mail_text(_INDENT + " ".join(campaign.words), "dim")


def _outlier_lines(outlier: Junk) -> Iterator[Text]:
    bits = "" if outlier.bits is None else f"{outlier.bits:+.1f}"
    yield mail_text(f"{bits:>6}  {outlier.subject or '(no subject)'}", "bold")
    yield mail_text(f"{_INDENT}{_day(outlier.arrived)}  {outlier.sender}")
    yield Text(_INDENT + printable(outlier.path), "dim", overflow="ignore", no_wrap=True)
