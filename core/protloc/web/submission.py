"""What a visitor sends: sequences and the name of an offered model, never a path or a recipe."""

import asyncio
from collections.abc import Mapping
from typing import Any

import attrs
from starlette.exceptions import HTTPException
from starlette.requests import Request

from protloc.data.errors import UserError, some, suggest
from protloc.data.proteins import Proteins
from protloc.io.containers import unpacked_size
from protloc.io.sequences import read_batches
from protloc.model.model import Model
from protloc.web.bodies import UNNAMED, unwrap
from protloc.web.limits import Limits
from protloc.web.workers import Lane, busy

LARGE_BYTES = 2**20
_OPTIONS = ("model", "organism")


@attrs.frozen(eq=False)
class Submission:
    name: str
    model: Model
    organism: str | None
    proteins: Proteins
    files: list[str]
    size: int
    """Of its text, unpacked."""


class Reception:
    """Turns requests into submissions, within the limits."""

    def __init__(self, models: Mapping[str, Model], limits: Limits, lane: Lane) -> None:
        self._models, self._limits, self._lane = models, limits, lane
        self._large = 0

    async def receive(self, request: Request, most: int) -> Submission:
        """The body is a file's bytes, JSON or a form. It may hold `most` proteins."""
        declared = int(request.headers.get("content-length", -1))
        self._check_size(declared)
        large = not 0 <= declared <= LARGE_BYTES
        if large and self._large >= self._limits.large_uploads:
            raise busy(f"{self._limits.large_uploads} large uploads")
        self._large += large
        try:
            body, options = await self.body(request), dict(request.query_params)
            label = request.headers.get("content-type", "")
            parsing = self._lane.submit(lambda: self._parse(body, label, options, most))
            return await asyncio.wrap_future(parsing)
        finally:
            self._large -= large

    async def body(self, request: Request) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(self._limits.upload_seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))
        except TimeoutError:
            seconds = self._limits.upload_seconds
            raise HTTPException(408, f"The upload took over {seconds} seconds.") from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > self._limits.upload_bytes:
            raise _too_large(f"{self._limits.upload_bytes / 2**20:g} MB")

    def _parse(self, body: bytes, label: str, options: dict[str, Any], most: int) -> Submission:
        uploads, fields = unwrap(body, label)
        options |= fields
        for key in options.keys() - _OPTIONS:
            raise UserError(f"There is no option '{some([key])}'. {suggest(key, _OPTIONS)}")
        name = options.get("model") or next(iter(self._models))
        if name not in self._models:
            raise UserError(f"No model '{some([name])}' is offered. {suggest(name, self._models)}")
        model, organism = self._models[name], options.get("organism") or None
        model.no_predictions(organism)
        size = 0
        for upload in uploads:  # a small archive can unpack to any size
            size += unpacked_size(upload, self._limits.upload_bytes - size)
            self._check_size(size)
            upload.seek(0)
        batches: list[Proteins] = []
        for batch in read_batches(uploads, quiet=True):
            batches.append(batch)
            if sum(map(len, batches)) > most:
                raise _too_large(f"{most:,} proteins")
        files = [upload.name for upload in uploads if upload.name != UNNAMED]
        return Submission(name, model, organism, Proteins.concatenate(batches), files, size)


def _too_large(limit: str) -> HTTPException:
    return HTTPException(
        413, f"The input is past the limit of {limit}. Split it, or use the protloc command."
    )
