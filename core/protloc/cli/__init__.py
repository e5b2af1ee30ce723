"""The `protloc` command. Its modules import the API only when a command runs."""

import gc
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from protloc.data.errors import UserError


def main() -> None:
    # protloc shares out the cores itself, and idle BLAS threads only slow the start.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Imports make many objects and no garbage: looking through them costs a fifth of a short run.
    gc.set_threshold(100_000)
    signal.signal(signal.SIGTERM, _terminate)
    output: Any = sys.stdout
    output.reconfigure(encoding="utf-8", newline="\n")
    try:
        from protloc.cli.app import run

        status = run(sys.argv[1:])
        sys.stdout.flush()
    except UserError as error:
        _end(2, f"protloc: {error}")
    except Stop as stop:
        _end(stop.status)
    except KeyboardInterrupt:
        _end(128 + signal.SIGINT)
    except MemoryError:
        _end(1, "protloc: Out of memory. Lower --jobs, or use fewer features or proteins.")
    except OSError as error:
        if error.strerror is None:
            raise
        _end(1, f"protloc: {error.strerror}" + (f": {error.filename}" if error.filename else "."))
    gc.freeze()
    sys.exit(status)


class Stop(BaseException):
    """Carries a quiet end past typer, which would print for it."""

    def __init__(self, status: int) -> None:
        self.status = status


class Terminated(KeyboardInterrupt):
    """SIGTERM, with which a cluster's time limit ends a job."""


def _terminate(number: int, frame: object) -> NoReturn:
    raise Terminated


def _end(status: int, message: str = "") -> NoReturn:
    """Leave without waiting for work in other threads, and take outside programs along."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError):
        if message:
            print(message, file=sys.stderr, flush=True)
        sys.stdout.flush()
    if "subprocess" in sys.modules:
        import psutil

        # A thread whose program is killed gets a moment to remove its temporary files.
        deadline = time.monotonic() + 1
        while True:
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
            busy = sum(not thread.daemon for thread in threading.enumerate()) > 1
            if not busy or time.monotonic() > deadline:
                break
            time.sleep(0.02)
    os._exit(status)
