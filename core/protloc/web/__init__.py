"""A web page and a JSON API over fixed models. Needs the extra `web`."""

import asyncio
import ipaddress
import socket
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from protloc import report
from protloc.data.errors import UserError
from protloc.running.context import log, open_context
from protloc.web.api import Api, as_json
from protloc.web.catalogue import Named, load_models
from protloc.web.guard import Guard
from protloc.web.jobs import FAULT
from protloc.web.limits import Limits

__all__ = ["Limits", "create_app", "serve"]

CONNECTIONS = 256
STATIC = Path(__file__).parent / "static"
_MEDIA_TYPES = {".html": "html", ".css": "css", ".js": "javascript", ".fasta": "plain"}
"""Not the system's: Windows may call a script plain text, which no browser will run."""


def create_app(
    models: Iterable[Named] = (),
    limits: Limits | None = None,
    *,
    names: Iterable[str] = (),
    any_address: bool = False,
    **running: Any,
) -> Guard:
    """The ASGI application. It answers to loopback and `names`, as `Guard` describes."""
    with open_context(**running):  # a wrong seed or scheduler is for the owner to hear of
        api = Api(load_models(models), limits or Limits(), running)

    async def sweep() -> None:
        while True:
            await asyncio.sleep(60)
            api.jobs.forget_old()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(sweep())
        yield
        sweeping.cancel()
        api.jobs.close()
        api.workers.close()

    app = Starlette(
        routes=[*api.routes(), *_page_routes()],
        exception_handlers=dict.fromkeys(
            (UserError, HTTPException, ClientDisconnect, Exception), _error_as_json
        ),
        lifespan=lifespan,
    )
    return Guard(app, names, any_address)


def serve(
    models: Iterable[Named] = (),
    host: str = "127.0.0.1",
    port: int = 8000,
    names: Iterable[str] = (),
    limits: Limits | None = None,
    **running: Any,
) -> None:
    """Serve until interrupted."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=CONNECTIONS)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror or error}. "
            "Choose another --host or --port."
        ) from None
    with listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        public = not address.is_loopback
        app = create_app(models, limits, names=[host, *names], any_address=public, **running)
        if public:
            log.warning("Anyone who can reach this machine can use the page. It has no login.")
        shown = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
        print(f"Serving on http://{shown}:{port}/ until Ctrl-C.", file=sys.stderr, flush=True)
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            server_header=False,
            limit_concurrency=CONNECTIONS,
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([listener])


def _page_routes() -> list[Route]:
    files = {"/": STATIC / "index.html"}
    for prefix, folder in (("/", STATIC), ("/report/", report.STATIC)):
        files |= {prefix + file.name: file for file in folder.iterdir()}
    return [
        Route(path, Response(file.read_bytes(), media_type=f"text/{kind}"), methods=["GET"])
        for path, file in files.items()
        if (kind := _MEDIA_TYPES.get(file.suffix))
    ]


async def _error_as_json(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return as_json({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, UserError | ClientDisconnect):
        return as_json({"error": str(error)}, 400)
    return as_json({"error": FAULT}, 500)
