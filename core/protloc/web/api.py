"""The JSON API, which the page also uses. Nothing that computes runs in the event loop."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

import attrs
import orjson
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from protloc import __version__
from protloc.data.predictions import Predictions
from protloc.explanation import Explanations, explain
from protloc.io.prediction_files import predictions_bytes
from protloc.io.results import table_text
from protloc.model.model import Model
from protloc.report import report_html
from protloc.report.rendering import render
from protloc.report.table_data import table_data
from protloc.report.views import explanation_view
from protloc.web.catalogue import describe
from protloc.web.jobs import Job, Jobs
from protloc.web.limits import Limits
from protloc.web.submission import Reception, Submission
from protloc.web.workers import Lane, Workers

R = TypeVar("R")

SCORINGS = 300
"""About how many variants of a protein its explanation scores."""


class Api:
    def __init__(
        self, models: Mapping[str, Model], limits: Limits, running: dict[str, Any]
    ) -> None:
        self.models, self.limits = models, limits
        self.workers, self.jobs = Workers(limits, running), Jobs(limits)
        self.reception = Reception(models, limits, self.workers.quick)

    def routes(self) -> list[Route]:
        return [
            Route("/api/info", self.info),
            Route("/api/predict", self.predict, methods=["POST"]),
            Route("/api/explain", self.explain, methods=["POST"]),
            Route("/api/jobs", self.start, methods=["POST"]),
            Route("/api/jobs/{job}", self.job, methods=["GET", "DELETE"]),
            Route("/api/jobs/{job}/predictions.{form}", self.predictions, methods=["GET", "POST"]),
            Route("/api/jobs/{job}/explanations/{row:int}.{form}", self.explanation),
        ]

    async def info(self, request: Request) -> Response:
        models = [describe(name, model) for name, model in self.models.items()]
        limits = attrs.asdict(self.limits)
        return as_json({"version": __version__, "models": models, "limits": limits})

    async def predict(self, request: Request) -> Response:
        job = await self._new_job(request)
        predictions = await _while_wanted(request, job.future, job.cancel)
        return await self._quickly(lambda: _predictions_as("json", predictions, job.submission))

    async def explain(self, request: Request) -> Response:
        asked = await self.reception.receive(request, self.limits.explained_proteins)
        return await self._explain(
            request, asked, lambda found: as_json([e.as_dict() for e in found])
        )

    async def start(self, request: Request) -> Response:
        job = await self._new_job(request)
        self.jobs.add(job)
        return as_json(job.status(), 202, {"Location": f"/api/jobs/{job.id}"})

    async def job(self, request: Request) -> Response:
        if request.method == "DELETE":
            self.jobs.remove(request.path_params["job"])
            return Response(status_code=204)
        return as_json(self.jobs[request.path_params["job"]].status())

    async def predictions(self, request: Request) -> Response:
        job, form = self.jobs[request.path_params["job"]], _form(request, "tsv", "fasta", "gff3")
        found, rows = job.predictions(), None
        if request.method == "POST":
            rows = _rows(await self.reception.body(request), len(found))
        return await self._quickly(
            lambda: _predictions_as(form, _selection(found, rows), job.submission)
        )

    async def explanation(self, request: Request) -> Response:
        job, form = self.jobs[request.path_params["job"]], _form(request)
        asked, row = job.submission, request.path_params["row"]
        if row >= len(asked.proteins):
            raise HTTPException(404, f"This job's rows go from 0 to {len(asked.proteins) - 1}.")
        # The organism that the job found for the whole input is a trait of its proteins.
        one = attrs.evolve(asked, proteins=job.proteins[row])
        return await self._explain(request, one, lambda found: _explanation_as(form, found))

    async def _new_job(self, request: Request) -> Job:
        asked = await self.reception.receive(request, self.limits.proteins)
        return Job(asked, self._lane(asked))

    def _lane(self, asked: Submission, times: int = 1) -> Lane:
        return self.jobs.make_way(self.workers.lane_for(asked.model, asked.proteins, times))

    async def _explain(
        self, request: Request, asked: Submission, respond: Callable[[Explanations], Response]
    ) -> Response:
        lane = self._lane(asked, SCORINGS)

        def work() -> Response:
            options = {"organism": asked.organism, **lane.running}
            return respond(explain(asked.proteins, asked.model, **options))

        future = lane.submit(work)
        return await _while_wanted(request, future, future.cancel)

    async def _quickly(self, work: Callable[[], Response]) -> Response:
        return await asyncio.wrap_future(self.workers.quick.submit(work))


def as_json(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    content = orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(content, status, headers, "application/json")


async def _while_wanted(request: Request, work: Future[R], cancel: Callable[[], Any]) -> R:
    """The result of `work`, unless the visitor leaves first: then it holds no place for long."""

    async def departure() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    result = asyncio.wrap_future(work)
    left: asyncio.Future[Any] = asyncio.create_task(departure())
    await asyncio.wait([result, left], return_when=asyncio.FIRST_COMPLETED)
    left.cancel()
    if result.cancel():
        cancel()
        raise ClientDisconnect
    return result.result()


def _form(request: Request, *others: str) -> str:
    form: str = request.path_params["form"]
    if form not in (forms := ("json", "csv", "html", *others)):
        raise HTTPException(404, f"The formats are .{', .'.join(forms)}.")
    return form


def _rows(body: bytes, count: int) -> list[int]:
    try:
        rows = orjson.loads(body)
    except orjson.JSONDecodeError:
        rows = None
    if not (
        isinstance(rows, list)
        and 0 < len(rows) <= count
        and all(type(row) is int and 0 <= row < count for row in rows)
    ):
        raise HTTPException(400, f"Send a JSON list of rows from 0 to {count - 1}, such as [0].")
    return rows


def _selection(found: Predictions, rows: list[int] | None) -> Predictions:
    if rows is None:
        return found
    chosen = f"{len(rows):,} of its {len(found):,} proteins" if len(rows) < len(found) else None
    return attrs.evolve(found[rows], options={**found.options, "selection": chosen})


def _predictions_as(form: str, predictions: Predictions, asked: Submission) -> Response:
    if form == "json":
        return as_json({"model": asked.name, **table_data(predictions)})
    if form == "html":
        return _download("predictions.html", report_html(predictions, asked.model))
    return _download(f"predictions.{form}", predictions_bytes(predictions, form))


def _explanation_as(form: str, found: Explanations) -> Response:
    if form == "json":
        return as_json(found[0].as_dict())
    if form == "csv":
        return _download("explanation.csv", table_text(found.columns(), "csv"))
    return HTMLResponse(render("explanation.html", item=explanation_view(found[0])))


def _download(name: str, content: str | bytes) -> Response:
    form = name.partition(".")[2]
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, 200, headers, f"text/{form if form in ('csv', 'html') else 'plain'}")
