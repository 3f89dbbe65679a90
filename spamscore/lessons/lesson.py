"""One message as it was learned. Its words are stored apart, under the same identity."""

from __future__ import annotations

from typing import NamedTuple


class Lesson(NamedTuple):
    identity: str
    label: str  # "spam" or "ham"; empty once forgotten, or for unlabelled mail
    history: str  # "RUN:LABEL[:correction] ...", oldest first, so that any run can be undone
    explicit: bool  # the user named the label, which outranks a scan until the message moves
    correction: bool  # it put the filter right, so it never ages out of the fit
    places: str  # "ROLE PATH" lines: the folders in which scans last saw it
    arrived: float
    dated: bool  # `arrived` is from its headers, and so is the same for every copy
    tokenizer: int  # the version that made its words; 0 when it has none
    origin: str
    message_id: str
    sender: str
    subject: str
    stamp: str  # the value of our verdict header at delivery
    sender_facts: str  # JSON: what its headers say of the sender

    @property
    def is_forgotten(self) -> bool:
        return not self.tokenizer

    @property
    def is_told(self) -> bool:
        return self.explicit and self.correction

    @property
    def state(self) -> str:
        return self.label or ("forgotten" if self.is_forgotten else "unlabelled")

    @property
    def runs(self) -> list[int]:
        return [int(step.partition(":")[0]) for step in self.history.split()]

    def taught(self, label: str, run: int, is_correction: bool = False) -> Lesson:
        step = f"{run}:{label}:correction" if is_correction else f"{run}:{label}"
        return self._after([*self.history.split(), step])

    def without_run(self, run: int) -> Lesson:
        """The lesson as if a run had not happened, which restores any label that it replaced."""
        steps = [step for step in self.history.split() if not step.startswith(f"{run}:")]
        return self._after(steps) if steps else self.forgotten()

    def _after(self, steps: list[str]) -> Lesson:
        _, label, *correction = steps[-1].split(":")
        return self._replace(label=label, history=" ".join(steps), correction=bool(correction))

    def forgotten(self) -> Lesson:
        """Only enough to keep a rescan from learning it again."""
        return Lesson(self.identity, "", "", False, False, self.places, 0, False, 0, *[""] * 6)
