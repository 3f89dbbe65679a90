"""What the user's sensors make of a message: rows with bits, and perhaps the verdict itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from spamscore.config.sensors import Sensor
from spamscore.mail.addresses import sender_of
from spamscore.mail.message import Message
from spamscore.model.tally import Evidence, Ruling
from spamscore.score.sender import fails_its_checks

if TYPE_CHECKING:
    from spamscore.model.schema import SenderNetwork


class Sensed(NamedTuple):
    rows: list[Evidence]
    of_from: list[Evidence]  # those of the rows that a forged From could earn
    ruling: Ruling | None


def sense(sensors: Sequence[Sensor], message: Message, network: "SenderNetwork | None") -> Sensed:
    rows: list[Evidence] = []
    of_from: list[Evidence] = []
    deciding: list[Sensor] = []
    for sensor in sensors:
        if not sensor.verdict:
            own = sensor.evidence(message)
            rows += own
            of_from += own if sensor.reads_from else []
        elif sensor.fires(message):
            if sensor.verdict == "ham" and sensor.reads_from and fails_its_checks(network, message):
                rows.append(Evidence(f"{sensor.name} (void: checks failed)", 0.0))
            else:
                deciding.append(sensor)
    return Sensed(rows=rows, of_from=of_from, ruling=_ruling(deciding, message))


def _ruling(deciding: Sequence[Sensor], message: Message) -> Ruling | None:
    """A rule that names the very address outranks a wider one. Otherwise, mail is kept."""
    if not deciding:
        return None
    address = sender_of(message)
    chosen = max(deciding, key=lambda each: (address in each.senders, each.verdict == "ham"))
    return Ruling(name=chosen.name, verdict=chosen.verdict)
