"""The commands, each with the options that all share."""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Annotated, Any

import typer

import protloc
from protloc.cli import Stop, Terminated, options
from protloc.cli.overwriting import check_outputs

COMMANDS = (
    *("predict", "train", "evaluate", "encode", "split", "compare", "explain"),
    *("plugins", "recipes", "models", "check", "new-plugin", "serve"),
)


def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_top)
    wanted = arguments[:1] if arguments and arguments[0] in COMMANDS else None
    for name in wanted or COMMANDS:
        word = name.replace("-", "_")
        command = pkgutil.resolve_name(f"protloc.cli.{word}:{word}")
        app.command(name)(_with_shared_options(command, arguments))
    for entry in () if wanted else protloc.REGISTRY.entries("command"):
        try:
            command = pkgutil.resolve_name(entry.target)
            app.command(entry.name)(_with_shared_options(command, arguments))
        except Exception as error:
            print(
                f"The command '{entry.name}' from {entry.package} is broken ({error!r}).",
                file=sys.stderr,
            )
    try:
        app(arguments, prog_name="protloc")
    except SystemExit as end:
        return int(end.code or 0)
    return 0


def _version(asked: bool) -> None:
    if asked:
        print(f"protloc {protloc.__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Protein sequences to features and predictors, above all of subcellular location."""


def _with_shared_options(command: Callable[..., None], words: list[str]) -> Callable[..., None]:
    """`command`, with its parameters `protocol` and `running` spelled out as their options."""
    own = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Callable[..., options.Keywords]] = {}
    if "protocol" in own:
        groups["protocol"] = options.protocol_options
    groups["running"] = options.running_options
    shared = {name: (take, inspect.signature(take).parameters) for name, take in groups.items()}

    def call(**given: Any) -> None:
        quiet = given["quiet"]
        if str(given.get("output")) == "-" and own["output"].default is None:
            given["output"] = None
        arguments = dict(given)
        for name, (take, parameters) in shared.items():
            keywords = take(**{key: given.pop(key) for key in parameters})
            if name in own:
                given[name] = keywords
        try:
            check_outputs(arguments, words)
            with ExitStack() as stack:
                if "running" in own and sys.stderr.isatty() and not quiet:
                    from protloc.cli.progress import show_progress

                    given["running"]["progress"] = stack.enter_context(show_progress())
                command(**given)
        except BrokenPipeError:
            raise Stop(0) from None
        except KeyboardInterrupt as signal:
            raise Stop(143 if isinstance(signal, Terminated) else 130) from None

    spelled = [one for one in own.values() if one.name not in shared]
    spelled += [one for _, parameters in shared.values() for one in parameters.values()]
    call.__signature__ = inspect.Signature(spelled)  # type: ignore[attr-defined]
    call.__annotations__ = {one.name: one.annotation for one in spelled}
    call.__doc__ = command.__doc__
    return call
