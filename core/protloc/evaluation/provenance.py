"""Recording all that shaped an evaluation, so that a report can say it and a reader repeat it."""

import datetime
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from os import PathLike, fspath
from typing import Any

import attrs
import orjson

from protloc import __version__
from protloc.contracts.registry import REGISTRY
from protloc.evaluation.result import Evaluation
from protloc.io.sequences import as_files
from protloc.learning.recipe.document import as_plain_data
from protloc.running.context import Context, log

_WITHOUT_EFFECT = ("jobs", "progress", "scheduler")
_FILES = ("labels", "test", "test_labels")


@attrs.frozen
class Call:
    """A call of `evaluate` or `compare`: its predictors, inputs and options, and what it said."""

    predictors: list[str | None]
    inputs: list[str] | None
    options: dict[str, Any]
    said: list[str] = attrs.field(factory=list)

    def signed(self, evaluation: Evaluation, context: Context) -> Evaluation:
        """The evaluation with this call in its provenance. None stands for a Python object."""
        provenance = {
            **evaluation.provenance,
            **{key: getattr(self, key) for key in ("predictors", "inputs", "options")},
            "protloc": __version__,
            "date": datetime.date.today().isoformat(),
            "warnings": [*dict.fromkeys([*self.said, *context.warnings])],
        }
        outputs = {name: self.signed(one, context) for name, one in evaluation.outputs.items()}
        return attrs.evolve(evaluation, provenance=provenance, outputs=outputs)


@contextmanager
def recording(
    predictors: Sequence[tuple[Any, str]],
    proteins: Any,
    keywords: Mapping[str, Any],
    settings: Mapping[str, Any] | None,
) -> Iterator[Call]:
    """Listen to the warnings of a call on these (predictor, kind) pairs."""
    given = {k: v for k, v in keywords.items() if v is not None and k not in _WITHOUT_EFFECT}
    options = {key: _files(one) if key in _FILES else _plain(one) for key, one in given.items()}
    if isinstance(only := given.get("only"), list | tuple | set):
        options["only"] = ",".join(only)
    if settings:
        options["set"] = [f"{key}={_as_toml(value)}" for key, value in settings.items()]
    call = Call(
        [f"{kind}:{one}" if _is_bare(one) else _plain(one) for one, kind in predictors],
        _files(proteins),
        options,
    )

    def listen(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            call.said.append(record.getMessage())
        return True

    log.addFilter(listen)
    try:
        yield call
    finally:
        log.removeFilter(listen)


def _is_bare(name: Any) -> bool:
    """Whether it is a name of both a model and a recipe."""
    return isinstance(name, str) and all(REGISTRY.find(kind, name) for kind in ("model", "recipe"))


def _plain(value: Any) -> Any:
    """What a command line could have given, or None."""
    if isinstance(value, PathLike):
        return fspath(value)
    return value if isinstance(value, str | Real) else None


def _files(source: Any) -> list[str] | None:
    """The names of the files that were read, or None for data from Python."""
    names = (
        [*map(_plain, as_files(source))]
        if isinstance(source, str | PathLike | list | tuple)
        else []
    )
    return names if names and None not in names else None


def _as_toml(value: Any) -> str:
    plain = as_plain_data(value)
    if isinstance(plain, list):
        return f"[{', '.join(map(_as_toml, plain))}]"
    if isinstance(plain, dict):
        return f"{{{', '.join(f'{_as_toml(k)} = {_as_toml(v)}' for k, v in plain.items())}}}"
    return orjson.dumps(plain).decode()
