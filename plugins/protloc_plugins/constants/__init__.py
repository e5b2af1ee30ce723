"""Published tables. Each TOML file beside this module names its sources."""

import zipfile
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import attrs
import numpy as np
import tomli

from protloc import ALPHABET, Encoder, Floats

_FOLDER = Path(__file__).parent


def constants(file: str) -> dict[str, Any]:
    """The content of one file, which the caller must not change."""
    return _parsed(_text(file))


def by_residue(file: str, table: str) -> Floats:
    """A table keyed by residue as an array, with the rows in the order of ALPHABET."""
    return _rows(constants(file)[table])


@attrs.frozen(slots=False)
class TableEncoder(Encoder):
    """An encoder that carries its own copy of one file, so that a model file holds it too."""

    constants_file: ClassVar[str]

    _constants: str = attrs.field(kw_only=True, repr=False)

    @_constants.default
    def _as_installed(self) -> str:
        return _text(self.constants_file)

    @classmethod
    def upgrade(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Models of format 1 hold no copy. format-1.zip has the files as they were then."""
        if "constants" in fields:
            return fields
        return {**fields, "constants": _format_1(cls.constants_file)}

    @property
    def tables(self) -> dict[str, Any]:
        """As `constants`, from this encoder's copy."""
        return _parsed(self._constants)

    def by_residue_table(self, table: str) -> Floats:
        """As `by_residue`, from this encoder's copy."""
        return _rows(self.tables[table])


@cache
def _text(file: str) -> str:
    return (_FOLDER / f"{file}.toml").read_text(encoding="utf-8")


@cache
def _format_1(file: str) -> str:
    with zipfile.ZipFile(_FOLDER / "format-1.zip") as archive:
        return archive.read(f"{file}.toml").decode()


@lru_cache(maxsize=64)
def _parsed(text: str) -> dict[str, Any]:
    return tomli.loads(text)


def _rows(table: dict[str, Any]) -> Floats:
    return np.array([table[residue] for residue in ALPHABET], dtype=np.float64)
