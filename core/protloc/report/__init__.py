"""Reports: one HTML file that needs nothing else, not even a network."""

import base64
import hashlib
from os import PathLike
from pathlib import Path
from typing import Any

from protloc.data.errors import UserError
from protloc.data.predictions import Predictions
from protloc.explanation import Explanations
from protloc.io.atomic import atomic_write
from protloc.io.overwriting import protect_sequences
from protloc.model.model import Model
from protloc.report import views
from protloc.report.evaluation_views import Measured, measured_view
from protloc.report.rendering import render

STATIC = Path(__file__).parent / "static"
MOST_EXPLANATIONS = 200
_TABLE = (
    "table.css",
    "elements.js",
    "search.js",
    "filters.js",
    "columns.js",
    "protein.js",
    "table.js",
)

Subject = Measured | Predictions | Explanations


def write_report(subject: Subject, path: str | PathLike[str], model: Model | None = None) -> None:
    """Write the report of a result. For predictions, `model` is the one that made them."""
    protect_sequences(Path(path))
    page = report_html(subject, model)
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def report_html(subject: Subject, model: Model | None = None) -> str:
    template, view = _view(subject, model)
    names = ["style.css", "saving.js", *(_TABLE if isinstance(subject, Predictions) else ())]
    style, script = (
        "\n".join((STATIC / n).read_text(encoding="utf-8") for n in names if n.endswith(suffix))
        for suffix in (".css", ".js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render(template, style=style, script=script, script_digest=digest, **view)


def check_explanation_count(count: int) -> None:
    if count > MOST_EXPLANATIONS:
        raise UserError(
            f"A report draws at most {MOST_EXPLANATIONS} explanations, not {count:,}. "
            "Choose proteins with --id, or write only the table."
        )


def _view(subject: Subject, model: Model | None) -> tuple[str, dict[str, Any]]:
    if isinstance(subject, Measured):
        return measured_view(subject)
    match subject:
        case Predictions():
            return "predictions.html", views.predictions_view(subject, model)
        case Explanations():
            check_explanation_count(len(subject))
            items = [views.explanation_view(one) for one in subject]
            return "explanations.html", {"explanations": subject, "items": items}
    raise UserError(
        f"There is no report of a {type(subject).__name__}. Give the result of evaluate, "
        "compare, predict or explain."
    )
