"""What `explain --sensors` prints."""

from __future__ import annotations

from rich.console import Group, RenderableType
from rich.text import Text

from spamscore.reports.sensors import SensorFacts, SensorReport
from spamscore.show.console import NARROW_NAME_WIDTH, mail_text, plain_table
from spamscore.show.text import printable

_AMPLE_BYTES = 100_000  # few messages have more text, so a longer reach needs no remark


def sensors_view(report: SensorReport) -> RenderableType:
    problems = [Text(printable(problem)) for problem in report.problems]
    if not report.sensors:
        return Group("No sensors: add [sensors.NAME] tables to config.toml.", *problems)
    figures = ("", "bits", "otherwise", "P(fires|spam)", "P(fires|ham)")
    table = plain_table("sensor", *figures, name_width=NARROW_NAME_WIDTH)
    for sensor in report.sensors:
        implied = [f"{rate:.4f}" for rate in sensor.implied] if sensor.implied else ["-", "-"]
        written = f"{sensor.bits:+.2f}", f"{sensor.otherwise:+.2f}"
        table.add_row(mail_text(sensor.name, "bold"), "written", *written, *implied)
        if seen := sensor.measured:
            supported = f"{seen.bits:+z.2f}", f"{seen.otherwise:+z.2f}"
            table.add_row("", "measured", *supported, f"{seen.p_spam:.4f}", f"{seen.p_ham:.4f}")
    if report.spam:
        key = f"Measured on {report.spam:,} spam and {report.ham:,} ham."
    else:
        key = "To measure them on your mail: explain --sensors MAILDIR"
    remarks = [
        Text(printable(f"{sensor.name}: {remark}."))
        for sensor in report.sensors
        for remark in _remarks(sensor)
    ]
    return Group(table, "", Text(key, "dim"), *remarks, *problems)


def _remarks(sensor: SensorFacts) -> list[str]:
    remarks = [sensor.note] if sensor.note else []
    if seen := sensor.measured:
        remarks.append(f"fired on {seen.spam:,} spam and {seen.ham:,} ham")
        if seen.spam + seen.ham and seen.bits * sensor.bits < 0:
            remarks[-1] += ", which points the other way"
    if sensor.reach < _AMPLE_BYTES:
        remarks.append(f"its pattern is large, so it searches the first {sensor.reach:,} bytes")
    return remarks
