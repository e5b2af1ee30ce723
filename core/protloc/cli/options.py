"""Arguments and options that several commands take, so that each has one spelling."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import protloc
from protloc.data.errors import UserError

Keywords = dict[str, Any]
"""A command's parameter `running` or `protocol`: the app fills it with the API's keywords."""

DEFAULT_MODEL = "auto"
"""That of the API, which `--help` must not wait for."""

Inputs = Annotated[
    list[str],
    Argument(
        metavar="INPUT",
        help="FASTA, tables, GenBank, EMBL or UniProt files, or a folder or zip of them; "
        "- is standard input.",
    ),
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write here, in the format its suffix names."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Set a variable, or a path such as classifier.C."),
]
ModelName = Annotated[
    str, Option("--model", "-m", metavar="NAME_OR_FILE", help="See: protloc models")
]
LabelTable = Annotated[
    Path | None, Option("--labels", metavar="TABLE", help="A table with ids and labels, or GFF3.")
]
LabelField = Annotated[
    str | None,
    Option(
        metavar="NAME", help="The label's column, or its KEY= or field number in FASTA headers."
    ),
]
LabelMap = Annotated[
    str | None,
    Option(
        metavar="TABLE",
        help="A table with the columns label and class; or: locations, for the usual synonyms.",
    ),
]
Only = Annotated[str | None, Option(metavar="CLASS,CLASS", help="Keep only these classes.")]
_IDENTITY = "Proteins this alike share a fold; 1.0 groups only identical ones."
Identity = Annotated[float, Option(metavar="F", help=_IDENTITY)]
Folds = Annotated[
    str | None, Option(metavar="N", help="The number of folds, or loo.  [default: 5]")
]
RandomFolds = Annotated[
    bool, Option("--random-folds", help="Ignore similarity, which gives optimistic figures.")
]
Split = Annotated[
    str | None, Option(metavar="COLUMN", help="Hold out the rows marked test in this column.")
]
FoldColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="Take the folds from this column.")
]
Test = Annotated[list[str] | None, Option(metavar="INPUT", help="Test on an independent set.")]
TestLabels = Annotated[Path | None, Option(metavar="TABLE", help="The labels of --test.")]
Threshold = Annotated[
    float | None,
    Option(metavar="F", help="Call the positive class (or any of several labels) from this score."),
]
Positive = Annotated[
    str | None,
    Option(metavar="CLASS", help="The positive one of two classes. Default: the later, A to Z."),
]
Organism = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="auto (the default: judged from the proteins), eukaryote, animal, fungi, plant, "
        "prokaryote, gram-negative, gram-positive or archaea.",
    ),
]
MaxIdentity = Annotated[
    float | None,
    Option(metavar="F", help="Ignore annotated relatives more alike than this; 0 searches none."),
]
ModelSettings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Point the model at other files: database=PATH."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report.")]
Resume = Annotated[bool, Option("--resume", help="Carry on from where a killed run stopped.")]


def running_options(
    jobs: Annotated[
        int | None, Option(metavar="N", help="Cores to use. Default: all that the process may use.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Seed of all random choices.")] = 0,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    registry: Annotated[
        Path | None, Option(metavar="FILE", help="Also use the plugins in this registry file.")
    ] = None,
    quiet: Annotated[
        bool, Option("--quiet", help="No progress, and no message but errors.")
    ] = False,
) -> Keywords:
    """Takes the options of every command."""
    log = logging.getLogger("protloc")
    log.setLevel(logging.ERROR if quiet else logging.INFO)
    log.handlers, log.propagate = [_Messages()], False
    if registry:
        protloc.REGISTRY.add_file(registry)
    return {"jobs": jobs, "seed": seed, "scheduler": scheduler}


def protocol_options(
    label_field: LabelField = None,
    label_map: LabelMap = None,
    only: Only = None,
    folds: Folds = None,
    identity: Annotated[
        float | None, Option(metavar="F", help=f"{_IDENTITY}  [default: 0.3]")
    ] = None,
    random_folds: RandomFolds = False,
    split: Split = None,
    fold_column: FoldColumn = None,
    test: Test = None,
    test_labels: TestLabels = None,
) -> Keywords:
    """Takes the options that say what is trained on and what is tested."""
    given = {**locals(), "folds": folds_from(folds), "test": files_from(test) if test else None}
    return {key: value for key, value in given.items() if value is not None}


class _Messages(logging.Handler):
    """Writes to whatever standard error is now, so that messages appear above progress bars."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def settings_from(given: list[str] | None) -> dict[str, Any]:
    from protloc.io.toml import parse_setting

    return dict(map(parse_setting, given or ()))


def files_from(inputs: list[str]) -> list[Path]:
    """The input files, once it is clear that all exist."""
    files = [Path(name) for name in inputs]
    for file in files:
        if str(file) != "-" and not file.exists():
            raise UserError(f"Cannot read {file}: No such file or directory.")
    return files


def folds_from(text: str | None) -> int | Literal["loo"] | None:
    if text is None or text.isdecimal():
        return None if text is None else int(text)
    if text.lower() != "loo":
        raise UserError(f"--folds takes a number or loo, not '{text}'.")
    return "loo"
