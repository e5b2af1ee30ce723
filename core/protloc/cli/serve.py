"""protloc serve"""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from protloc.cli import options
from protloc.data.errors import UserError


def serve(
    running: options.Keywords,
    models: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="NAME_OR_FILE", help="Also offer this one; repeatable."),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Listen here. Others can reach any but loopback.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name by which visitors reach it.")
    ] = None,
    upload_mb: Annotated[int, Option(metavar="N", min=1, help="The largest input.")] = 32,
) -> None:
    """Serve a web page and a JSON API for predictions and explanations."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise UserError("The web page needs the extra 'web': pip install 'protloc[web]'")
    from protloc import web

    running.pop("progress", None)
    limits = web.Limits(upload_bytes=upload_mb * 2**20)
    web.serve(models or (), host, port, allow_host or (), limits, **running)
