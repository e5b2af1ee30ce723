"""The JSON API, which the page also uses. Nothing that computes runs in the event loop."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

import attrs
import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from protloc import __version__
from protloc.data.predictions import Predictions
from protloc.explanation import Explanations, explain
from protloc.io.results import table_text
from protloc.model.model import Model
from protloc.report import report_html
from protloc.report.rendering import render
from protloc.report.views import explanation_view, table_data
from protloc.web.catalogue import describe
from protloc.web.jobs import Job, Jobs
from protloc.web.limits import Limits
from protloc.web.submission import Reception, Submission
from protloc.web.workers import Workers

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
            Route("/api/jobs/{job}/predictions.{form}", self.predictions),
            Route("/api/jobs/{job}/explanations/{row:int}.{form}", self.explanation),
        ]

    async def info(self, request: Request) -> Response:
        models = [describe(name, model) for name, model in self.models.items()]
        limits = attrs.asdict(self.limits)
        return as_json({"version": __version__, "models": models, "limits": limits})

    async def predict(self, request: Request) -> Response:
        job = await self._new_job(request)
        predictions = await asyncio.wrap_future(job.future)
        return await self._quickly(lambda: _predictions_as("json", predictions, job.submission))

    async def explain(self, request: Request) -> Response:
        asked = await self.reception.receive(request, self.limits.explained_proteins)
        return await self._explain(asked, lambda found: as_json([e.as_dict() for e in found]))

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
        job, form = self.jobs[request.path_params["job"]], _form(request)
        predictions = job.predictions()
        return await self._quickly(lambda: _predictions_as(form, predictions, job.submission))

    async def explanation(self, request: Request) -> Response:
        asked, form = self.jobs[request.path_params["job"]].submission, _form(request)
        row = request.path_params["row"]
        if row >= len(asked.proteins):
            raise HTTPException(404, f"This job's rows go from 0 to {len(asked.proteins) - 1}.")
        one = attrs.evolve(asked, proteins=asked.proteins[row])
        return await self._explain(one, lambda found: _explanation_as(form, found))

    async def _new_job(self, request: Request) -> Job:
        asked = await self.reception.receive(request, self.limits.proteins)
        return Job(asked, self.workers.lane_for(asked.model, asked.proteins))

    async def _explain(
        self, asked: Submission, respond: Callable[[Explanations], Response]
    ) -> Response:
        lane = self.workers.lane_for(asked.model, asked.proteins, SCORINGS)

        def work() -> Response:
            options = {"organism": asked.organism, **lane.running}
            return respond(explain(asked.proteins, asked.model, **options))

        return await asyncio.wrap_future(lane.submit(work))

    async def _quickly(self, work: Callable[[], Response]) -> Response:
        return await asyncio.wrap_future(self.workers.quick.submit(work))


def as_json(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    content = orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(content, status, headers, "application/json")


def _form(request: Request) -> str:
    form: str = request.path_params["form"]
    if form not in ("json", "csv", "html"):
        raise HTTPException(404, "The formats are .json, .csv and .html.")
    return form


def _predictions_as(form: str, predictions: Predictions, asked: Submission) -> Response:
    if form == "json":
        return as_json({"model": asked.name, **table_data(predictions)})
    if form == "csv":
        return _download("predictions.csv", table_text(predictions.columns(), "csv"))
    return _download("predictions.html", report_html(predictions, asked.model))


def _explanation_as(form: str, found: Explanations) -> Response:
    if form == "json":
        return as_json(found[0].as_dict())
    if form == "csv":
        return _download("explanation.csv", table_text(found.columns(), "csv"))
    return HTMLResponse(render("explanation.html", item=explanation_view(found[0])))


def _download(name: str, text: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text, 200, headers, f"text/{name.partition('.')[2]}")
