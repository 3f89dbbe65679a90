"""What `explain --sensors` prints."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from spamscore.reports.sensors import Measured, SensorFacts, SensorReport
from spamscore.show.amounts import side_of, towards
from spamscore.show.console import NARROW_NAME_WIDTH, STYLES, mail_text, plain_table
from spamscore.show.text import printable

_AMPLE_BYTES = 100_000  # few messages have more text, so a longer reach needs no remark
_FEWEST_MATCHES = 5  # with fewer, one message more or less would change the advice
_TARGETS = {"sender": "sender", "body": "text", "subject": "subject"}


def sensors_view(report: SensorReport, *, details: bool) -> RenderableType:
    problems = [Text(printable(problem)) for problem in report.problems]
    if not report.sensors:
        return Group("No rules are in force. Add them to config.toml as [sensors.NAME].", *problems)
    parts: list[RenderableType] = []
    for sensor in report.sensors:
        parts.append(_effect(sensor))
        parts += [Padding.indent(remark, 2) for remark in _remarks(sensor, report)]
        parts.append("")
    weighted = [sensor for sensor in report.sensors if not sensor.verdict]
    if details and weighted:
        parts += [*_rates(weighted), ""]
    if weighted:
        advice = (
            "Bits are added to the rest of the evidence, which can outweigh them. To settle"
            ' the matter, write verdict = "spam" or verdict = "ham" in place of bits.'
        )
        parts.append(Text(advice, "dim"))
    if not report.spam:
        parts.append(Text("To try these rules on your mail: explain --sensors ~/Maildir", "dim"))
    if weighted and not details:
        parts.append(Text("--details shows the probabilities behind the bits.", "dim"))
    return Group(*parts, *problems)


def _effect(sensor: SensorFacts) -> Text:
    name = (printable(sensor.name), "bold")
    when = f"when its {_TARGETS.get(sensor.target, f'{sensor.target} header')} matches"
    if sensor.verdict:
        unless = ", unless that sender's checks fail" if sensor.needs_checks else ""
        verdict = (sensor.verdict, STYLES[sensor.verdict])
        return Text.assemble(name, " makes a message ", verdict, f" {when}{unless}.")
    effect = Text.assemble(name, " gives a message ", towards(sensor.bits), f" {when}")
    if sensor.otherwise:
        effect += Text.assemble(", and ", towards(sensor.otherwise), " when not")
    return effect + "."


def _remarks(sensor: SensorFacts, report: SensorReport) -> Iterator[Text]:
    if (seen := sensor.measured) and seen.spam + seen.ham:
        yield Text(
            f"It matches {seen.spam:,} of your {report.spam:,} spam"
            f" and {seen.ham:,} of your {report.ham:,} ham."
        )
        yield _judgement_of_verdict(sensor, seen) if sensor.verdict else _judgement(sensor, seen)
    elif seen:
        yield Text("It matches none of this mail. If it should, check how it is written.")
    if sensor.reach < _AMPLE_BYTES:
        yield Text(f"Its pattern is large, so it searches only the first {sensor.reach:,} bytes.")


def _judgement_of_verdict(sensor: SensorFacts, seen: Measured) -> Text:
    if sensor.verdict == "spam" and seen.ham:
        return Text("Check the rule: it would junk mail like that ham.", "bold")
    if sensor.verdict == "ham" and seen.spam:
        if_sound = ", if its checks do not fail" if sensor.needs_checks else ""
        return Text(f"Check the rule: it would let in mail like that spam{if_sound}.", "bold")
    return Text("Nothing in this mail speaks against it.")


def _judgement(sensor: SensorFacts, seen: Measured) -> Text:
    if seen.bits * sensor.bits < 0:
        side = side_of(seen.bits)
        return Text(f"Check the rule: in this mail, a match speaks for {side} instead.", "bold")
    if seen.spam + seen.ham < _FEWEST_MATCHES:
        return Text("That is too few to say what a match is worth.")
    worth = towards(round(seen.bits, 1))
    return Text.assemble("Taken alone, a match in this mail is worth ", worth, ".")


def _rates(sensors: list[SensorFacts]) -> Iterator[RenderableType]:
    figures = ("", "bits", "otherwise", "P(fires|spam)", "P(fires|ham)")
    table = plain_table("sensor", *figures, name_width=NARROW_NAME_WIDTH)
    for sensor in sensors:
        implied = [f"{rate:.4f}" for rate in sensor.implied] if sensor.implied else ["-", "-"]
        written = f"{sensor.bits:+.2f}", f"{sensor.otherwise:+.2f}"
        table.add_row(mail_text(sensor.name, "bold"), "written", *written, *implied)
        if seen := sensor.measured:
            supported = f"{seen.bits:+z.2f}", f"{seen.otherwise:+z.2f}"
            table.add_row("", "measured", *supported, f"{seen.p_spam:.4f}", f"{seen.p_ham:.4f}")
    yield table
    if not all(sensor.implied for sensor in sensors):
        yield ""
        yield Text(
            "Written bits imply a pair of rates only if bits and otherwise have opposite signs."
            " A rule works just as well without them."
        )
