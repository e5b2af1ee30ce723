"""Predictions in the background, kept in memory for a while under a name that none can guess."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any

import attrs
from starlette.exceptions import HTTPException

from protloc.data.errors import UserError
from protloc.data.predictions import Predictions
from protloc.data.proteins import Proteins
from protloc.running.context import Progress
from protloc.web.limits import Limits
from protloc.web.submission import Submission
from protloc.web.workers import Lane

FAULT = "protloc failed on this input. The server's log says why."


class Job(Progress):
    """One run of `predict`, which reports its progress here and learns here that it must stop."""

    def __init__(self, submission: Submission, lane: Lane) -> None:
        self.id = secrets.token_urlsafe(16)
        self.submission, self.lane = submission, lane
        self.watched = time.monotonic()
        self.ended: float | None = None
        self._done = 0.0
        self._cancelled = False
        self.queue()

    def queue(self) -> None:
        self.future: Future[Predictions] = self.lane.submit(self._run)

    @property
    def set_aside(self) -> bool:
        """Whether it has given up its place in the queue."""
        return self.future.cancelled()

    def _run(self) -> Predictions:
        asked = self.submission
        try:
            found = asked.model.predict(
                asked.proteins, organism=asked.organism, progress=self, **self.lane.running
            )
            options = {**found.options, "input": asked.files}
            return attrs.evolve(found, options=options)
        except (UserError, CancelledError):
            raise
        except Exception as error:
            logging.getLogger("protloc").error("A prediction failed: %r", error)
            raise HTTPException(500, FAULT) from error
        finally:
            self.ended = time.monotonic()

    @contextmanager
    def task(self, title: str, total: int | None) -> Iterator[Callable[[int], None]]:
        def advance(steps: int) -> None:
            if self._cancelled:
                raise CancelledError
            if title == "Predicting" and total:
                self._done += steps / total

        yield advance

    def cancel(self) -> None:
        self._cancelled = True
        self.future.cancel()

    @property
    def nbytes(self) -> int:
        proteins, classes = self.submission.proteins, self.submission.model.classes
        return self.submission.size + len(proteins) * (1000 + 9 * len(classes))

    def status(self) -> dict[str, Any]:
        asked = self.submission
        about: dict[str, Any] = {"id": self.id, "model": asked.name, "organism": asked.organism}
        about |= {"files": asked.files, "proteins": len(asked.proteins)}
        if self.set_aside or not self.future.done():
            state = "running" if self.future.running() else "waiting"
            return {**about, "state": state, "progress": round(min(self._done, 1), 3)}
        if error := self.future.exception():
            reason = str(error) if isinstance(error, UserError) else FAULT
            return {**about, "state": "failed", "error": reason}
        return {**about, "state": "done", "progress": 1}

    @property
    def proteins(self) -> Proteins:
        """With all that is known of them by now."""
        known = self.predictions().proteins if self.status()["state"] == "done" else None
        return known or self.submission.proteins

    def predictions(self) -> Predictions:
        if self.set_aside or not self.future.done():
            raise HTTPException(409, "This job is not finished. Wait until its state is 'done'.")
        return self.future.result()


class Jobs:
    """The jobs that visitors may ask about. Only the event loop's thread uses this."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._jobs: dict[str, Job] = {}

    def add(self, job: Job) -> None:
        self.forget_old(room=job.nbytes)
        self._jobs[job.id] = job

    def __getitem__(self, name: str) -> Job:
        """Asking about a job keeps its place in the queue, or gets it a new one."""
        self.forget_old()
        if name not in self._jobs:
            raise HTTPException(404, "There is no such job, or it has expired. Predict again.")
        job = self._jobs[name]
        job.watched = time.monotonic()
        if job.set_aside and not self.make_way(job.lane).full:
            job.queue()
        return job

    def make_way(self, lane: Lane) -> Lane:
        """If `lane` is full, set aside its waiting jobs that nobody watches. None is lost."""
        since = time.monotonic() - self._limits.unwatched_seconds
        for job in self._jobs.values() if lane.full else ():
            if job.lane is lane and job.watched < since:
                job.future.cancel()  # does nothing to one that runs or has run
        return lane

    def remove(self, name: str) -> None:
        self[name].cancel()
        del self._jobs[name]

    def close(self) -> None:
        for job in self._jobs.values():
            job.cancel()

    def forget_old(self, room: int = 0) -> None:
        """Drop idle jobs, oldest first: the expired, and any that leave no `room` for one."""
        limits, size = self._limits, room + sum(job.nbytes for job in self._jobs.values())
        for job in list(self._jobs.values()):
            full = room and (size > limits.kept_bytes or len(self._jobs) >= limits.kept_jobs)
            idle = max(job.ended or 0, job.watched) if job.ended or job.set_aside else None
            if idle and (full or time.monotonic() - idle > limits.kept_seconds):
                size -= self._jobs.pop(job.id).nbytes
