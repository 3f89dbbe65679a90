"""An evaluation's fits, gathered first so that they can share the cores."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from spamscore.parallel import ordered_map
from spamscore.scan.scan import Progress

Result = TypeVar("Result")

_WEIGHT_OF_A_LESSON = 1_000


class Job(Generic[Result]):
    result: Result  # once the jobs have run

    def __init__(self, work: Callable[[], Result], lessons: int) -> None:
        self.work = work
        self.lessons = lessons


class Jobs:
    def __init__(self) -> None:
        self._jobs: list[Job[Any]] = []

    def add(self, work: Callable[[], Result], *, lessons: int) -> Job[Result]:
        """`lessons` is how many it fits on, which stands for its cost."""
        self._jobs.append(Job(work, lessons))
        return self._jobs[-1]

    def run(self, progress: Progress) -> None:
        """The largest go first, so that no core is left working alone at the end."""
        jobs = sorted(self._jobs, key=lambda job: -job.lessons)
        # Workers inherit the jobs, so only their numbers need be sent.
        results = ordered_map(
            lambda at: jobs[at].work(),
            range(len(jobs)),
            lambda at: _WEIGHT_OF_A_LESSON * jobs[at].lessons,
        )
        done, total = 0, sum(job.lessons for job in jobs)
        for job, result in zip(jobs, results, strict=True):
            job.result = result
            done += job.lessons
            progress(done, total)
