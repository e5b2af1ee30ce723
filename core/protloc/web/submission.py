"""What a visitor sends: sequences and the name of an offered model, never a path or a recipe."""

import asyncio
import io
from collections.abc import Mapping
from typing import Any

import attrs
import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request

from protloc.data.errors import UserError, some, suggest
from protloc.data.organisms import impossible_classes
from protloc.data.proteins import Proteins
from protloc.io.sequences import read_batches
from protloc.io.text import read_chunks
from protloc.model.model import Model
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
    size: int
    """Of its text, unpacked."""


class _Input(io.BytesIO):
    name = "The input"


class Reception:
    """Turns requests into submissions, within the limits."""

    def __init__(self, models: Mapping[str, Model], limits: Limits, lane: Lane) -> None:
        self._models, self._limits, self._lane = models, limits, lane
        self._large = 0

    async def receive(self, request: Request, most: int) -> Submission:
        """The body is a file's bytes or, if so labelled, JSON. It may hold `most` proteins."""
        declared = int(request.headers.get("content-length", -1))
        self._check_size(declared)
        large = not 0 <= declared <= LARGE_BYTES
        if large and self._large >= self._limits.large_uploads:
            raise busy(f"{self._limits.large_uploads} large uploads")
        self._large += large
        try:
            body, options = await self._body(request), dict(request.query_params)
            is_json = request.headers.get("content-type", "").startswith("application/json")
            parsing = self._lane.submit(lambda: self._parse(body, is_json, options, most))
            return await asyncio.wrap_future(parsing)
        finally:
            self._large -= large

    async def _body(self, request: Request) -> bytes:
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

    def _parse(self, body: bytes, is_json: bool, options: dict[str, Any], most: int) -> Submission:
        if is_json:
            options |= _json_fields(body)
            body = options.pop("sequences").encode()
        for key in options.keys() - _OPTIONS:
            raise UserError(f"There is no option '{some([key])}'. {suggest(key, _OPTIONS)}")
        name = options.get("model") or next(iter(self._models))
        if name not in self._models:
            raise UserError(f"No model '{some([name])}' is offered. {suggest(name, self._models)}")
        model, organism = self._models[name], options.get("organism") or None
        if organism:
            impossible_classes(model.classes, organism)
        size = 0
        for chunk in read_chunks(_Input(body)):  # a small archive can unpack to any size
            self._check_size(size := size + len(chunk))
        batches: list[Proteins] = []
        for batch in read_batches(_Input(body)):
            batches.append(batch)
            if sum(map(len, batches)) > most:
                raise _too_large(f"{most:,} proteins")
        return Submission(name, model, organism, Proteins.concatenate(batches), size)


def _json_fields(body: bytes) -> dict[str, Any]:
    try:
        fields = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise UserError(f"The request is not valid JSON: {error}.") from None
    if not (
        isinstance(fields, dict)
        and isinstance(fields.get("sequences"), str)
        and all(isinstance(value, str | None) for value in fields.values())
    ):
        raise UserError('Send an object of strings, such as {"sequences": ">id\\nMKTAY"}.')
    return fields


def _too_large(limit: str) -> HTTPException:
    return HTTPException(
        413, f"The input is past the limit of {limit}. Split it, or use the protloc command."
    )
