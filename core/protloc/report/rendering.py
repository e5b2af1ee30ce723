"""The templates, in which every value is escaped."""

import math
import platform
from datetime import date
from functools import cache
from typing import Any

import jinja2
import tomli_w

from protloc import __version__
from protloc.contracts.registry import PLUGIN_KINDS, REGISTRY
from protloc.data.errors import counted

MINUS = "\N{MINUS SIGN}"
MISSING = "\N{EN DASH}"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def number(value: float, digits: int = 2, sign: str = "") -> str:
    return MISSING if math.isnan(value) else f"{value:{sign}z.{digits}f}".replace("-", MINUS)


def percent(value: float) -> str:
    return MISSING if math.isnan(value) else f"{number(100 * value, 1)}%"


def rate(value: float, metric: str) -> str:
    """A correlation as it is, and a share in percent."""
    return number(value, 3) if metric == "mcc" else percent(value)


def gap(value: float, metric: str) -> str:
    """A difference of two rates, which for shares is in percentage points."""
    return number(value, 3, "+") if metric == "mcc" else number(100 * value, 1, "+")


@cache
def versions() -> str:
    """Those of protloc, of the libraries that compute for it, and of other packages' plugins."""
    from importlib.metadata import version

    found = {"protloc": __version__, "Python": platform.python_version()}
    found |= {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "numba")}
    found |= {entry.package: entry.version for entry in REGISTRY.entries(*PLUGIN_KINDS)}
    return ", ".join(f"{name} {number}".strip() for name, number in found.items())


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("protloc.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {one.__name__: one for one in (number, percent, rate, gap, counted)}
    environment.filters |= {"toml": tomli_w.dumps, "commas": "{:,}".format}
    environment.globals |= {
        "version": __version__,
        "versions": versions,
        "today": date.today,
    }
    return environment
