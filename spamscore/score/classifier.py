"""Scoring and stamping. This is the whole of delivery: no numpy, no rich, no locks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import IO, NamedTuple

from spamscore.balance.brief import header_rows
from spamscore.config.settings import Config
from spamscore.errors import NoModel, SpamscoreError
from spamscore.home import Home, HomeLike
from spamscore.mail.limits import MESSAGE_BYTES
from spamscore.mail.message import Message
from spamscore.mail.read import read_message
from spamscore.mail.stamp import scored_stamp, stamped, unscored_stamp
from spamscore.model.format import Model, empty_model, load_model
from spamscore.model.index import open_index
from spamscore.model.tally import Tally
from spamscore.words import words_of


class Judgement(NamedTuple):
    tally: Tally | None  # None if the message could not be scored
    stamp: list[str]  # the lines of our headers


def judgement_of(tally: Tally) -> Judgement:
    if tally.reason:
        return Judgement(tally=tally, stamp=unscored_stamp(tally.reason))
    stamp = scored_stamp(
        tally.verdict,
        bits=tally.bits,
        probability=tally.probability,
        rows=header_rows(tally),
        is_overruled=tally.is_overruled,
    )
    return Judgement(tally=tally, stamp=stamp)


class Classifier:
    """A home's model and settings as they were when it was made."""

    def __init__(self, home: HomeLike = None, *, many: bool = False) -> None:
        """With `many`, the whole model is read into memory, which pays from some 300 messages."""
        self.home = Home(home)
        self.config = Config(self.home.config)
        self._model: Model | NoModel
        try:
            indexed = None if many else open_index(self.home.model, self.home.index)
            self._model = indexed or load_model(self.home.model)
        except NoModel as error:
            self._model = error

    def with_model(self, model: Model) -> "Classifier":
        """The same settings, with a model that is not the home's."""
        from copy import copy

        other = copy(self)
        other._model = model
        return other

    @property
    def model(self) -> Model:
        """Raises NoModel, with the reason, if there is none."""
        if isinstance(self._model, NoModel):
            raise type(self._model)(*self._model.args)
        return self._model

    @property
    def thresholds(self) -> dict[str, float]:
        return self.config.thresholds_over(self.model.thresholds)

    def tally(self, message: bytes | Message, words: Sequence[str] | None = None) -> Tally:
        """A caller that has the message's `words` already may pass them, to save time."""
        if isinstance(message, bytes):
            message = read_message(message)
        model = self._model_for(message)
        words = words_of(message) if words is None else words
        network = model.header.get("sender")
        sensed = None
        if self.config.sensors:
            from spamscore.score.sensing import sense

            sensed = sense(self.config.sensors, message, network)
        of_sender, unearned = [], None
        if network:
            from spamscore.score.sender import checks_of_message, sender_row, unearned_credit

            checks = checks_of_message(network, message)
            of_sender = [sender_row(network, checks)]
            of_from = sensed.of_from if sensed else []
            unearned = unearned_credit(network, checks, words, sensed=of_from)
        return Tally(
            model,
            words,
            thresholds=self.config.thresholds_over(model.thresholds),
            of_sender=of_sender,
            unearned=unearned,
            of_sensors=sensed.rows if sensed else [],
            ruling=sensed.ruling if sensed else None,
        )

    def _model_for(self, message: Message) -> Model:
        """A rule that gives the verdict needs no model."""
        if isinstance(self._model, NoModel) and self.config.sensors:
            from spamscore.score.sensing import sense

            if sense(self.config.sensors, message, network=None).ruling:
                return empty_model()
        return self.model

    def judge(self, raw: bytes) -> Judgement:
        """The tally, if one can be had, and the lines of the stamp. Never raises."""
        try:
            return judgement_of(self.tally(raw))
        except SpamscoreError as error:
            reason = str(error)
        except Exception as error:  # whatever went wrong, the message must get through
            reason = f"failed while scoring: {type(error).__name__}"
        return Judgement(tally=None, stamp=unscored_stamp(reason))

    def stamp(self, raw: bytes) -> bytes:
        """The message with our two headers, and without any earlier copies of them."""
        return b"".join(self._stamped(raw, ()))

    def filter(self, source: IO[bytes], destination: IO[bytes]) -> None:
        """`stamp` for streams, in bounded memory."""
        rest = iter(partial(source.read, MESSAGE_BYTES), b"")
        destination.writelines(self._stamped(source.read(MESSAGE_BYTES + 1), rest))
        destination.flush()

    def _stamped(self, start: bytes, rest: Iterable[bytes]) -> Iterator[bytes]:
        return stamped(start, rest, self.judge(start).stamp)
