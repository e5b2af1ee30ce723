"""Predictions in the background, kept in memory for a while under a name that none can guess."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from typing import Any

from starlette.exceptions import HTTPException

from protloc.data.errors import UserError
from protloc.data.predictions import Predictions
from protloc.running.context import Progress
from protloc.web.limits import Limits
from protloc.web.submission import Submission
from protloc.web.workers import Lane

FAULT = "protloc failed on this input. The server's log says why."


class Job(Progress):
    """One run of `predict`, which reports its progress here and learns here that it must stop."""

    def __init__(self, submission: Submission, lane: Lane) -> None:
        self.id = secrets.token_urlsafe(16)
        self.submission = submission
        self.ended: float | None = None
        self._done = 0.0
        self._in_task = self._cancelled = False
        self.future: Future[Predictions] = lane.submit(lambda: self._run(lane.running))

    def _run(self, running: dict[str, Any]) -> Predictions:
        asked = self.submission
        try:
            return asked.model.predict(
                asked.proteins, organism=asked.organism, progress=self, **running
            )
        except (UserError, CancelledError):
            raise
        except Exception as error:
            logging.getLogger("protloc").error("A prediction failed: %r", error)
            raise HTTPException(500, FAULT) from error
        finally:
            self.ended = time.monotonic()

    @contextmanager
    def task(self, title: str, total: int | None) -> Iterator[Callable[[int], None]]:
        outermost, self._in_task = not self._in_task, True

        def advance(steps: int) -> None:
            if self._cancelled:
                raise CancelledError
            if outermost and total:
                self._done += steps / total

        yield advance

    def cancel(self) -> None:
        self._cancelled = True
        self.future.cancel()

    @property
    def nbytes(self) -> int:
        proteins, classes = self.submission.proteins, self.submission.model.classes
        return self.submission.size + len(proteins) * (200 + 9 * len(classes))

    def status(self) -> dict[str, Any]:
        about = {"id": self.id, "model": self.submission.name}
        about_input = {**about, "proteins": len(self.submission.proteins)}
        if not self.future.done():
            state = "running" if self.future.running() else "waiting"
            return {**about_input, "state": state, "progress": round(min(self._done, 1), 3)}
        if error := self.future.exception():
            reason = str(error) if isinstance(error, UserError) else FAULT
            return {**about_input, "state": "failed", "error": reason}
        return {**about_input, "state": "done", "progress": 1}

    def predictions(self) -> Predictions:
        if not self.future.done():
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
        self.forget_old()
        if name not in self._jobs:
            raise HTTPException(404, "There is no such job, or it has expired. Predict again.")
        return self._jobs[name]

    def remove(self, name: str) -> None:
        self[name].cancel()
        del self._jobs[name]

    def close(self) -> None:
        for job in self._jobs.values():
            job.cancel()

    def forget_old(self, room: int = 0) -> None:
        """Drop finished jobs, oldest first: the expired, and any that leave no `room` for one."""
        limits, size = self._limits, room + sum(job.nbytes for job in self._jobs.values())
        for job in list(self._jobs.values()):
            full = room and (size > limits.kept_bytes or len(self._jobs) >= limits.kept_jobs)
            if job.ended and (full or time.monotonic() - job.ended > limits.kept_seconds):
                size -= self._jobs.pop(job.id).nbytes
