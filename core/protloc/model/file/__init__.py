"""The model file: a zip of a JSON manifest and plain arrays. docs/model-file.md describes it."""

import io
import zipfile
from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from protloc import __version__
from protloc.contracts.storage import files_read
from protloc.data import limits
from protloc.data.errors import UserError
from protloc.io.atomic import atomic_write
from protloc.io.overwriting import protect_all_but_models, protect_inputs
from protloc.model.file.objects import Packer, unpack
from protloc.model.file.probes import TOLERANCE, probe_scores
from protloc.running.cores import single_threaded_blas

FORMAT_VERSION = 2
_MANIFEST = "manifest.json"


def write_model(model: Mapping[str, Any], path: str | PathLike[str]) -> None:
    """Write the fields of a `Model`."""
    protect_inputs(path, files_read(model["fitted"]))
    protect_all_but_models(Path(path))
    packer = Packer()
    with single_threaded_blas():
        probes = probe_scores(model["fitted"])
    manifest = {
        "format": "protloc model",
        "format_version": FORMAT_VERSION,
        "protloc": __version__,
        "classes": model["classes"],
        "multilabel": model["multilabel"],
        "probabilities": model["probabilities"],
        "recipe": model["recipe"],
        "training": model["training"],
        "card": model["card"],
        "fitted": packer.pack(model["fitted"]),
        **{key: packer.pack(scores) for key, scores in probes.items()},
        "seen": packer.pack(model["seen"]),
        "sketch": packer.pack(model["sketch"]),
        "plugins": packer.plugins,
    }
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:

        def add(name: str, content: Any) -> None:
            # A ZipInfo has a fixed date, so that the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)

        add(_MANIFEST, orjson.dumps(manifest))
        for number, array in enumerate(packer.arrays):
            np.lib.format.write_array(content := io.BytesIO(), array, allow_pickle=False)
            add(f"arrays/{number}.npy", content.getbuffer())


def read_model(path: Path) -> dict[str, Any]:
    """The fields of the `Model` in a file."""
    try:
        with zipfile.ZipFile(path) as archive:
            model, expected = _unpack(archive)
        with single_threaded_blas():
            found = probe_scores(model["fitted"])
        if list(model["classes"]) != list(model["training"]["classes"]):
            raise ValueError("its lists of classes disagree")
        same = all(_close(found[key], scores) for key, scores in expected.items())
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except PermissionError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except Exception as error:  # damage can surface anywhere in zipfile, numpy or a plugin
        raise UserError(
            f"{path} is cut off, damaged or not a protloc model ({error!s:.200}). "
            "Copy it again, or train it again."
        ) from None
    if not same:
        raise UserError(
            f"{path} no longer gives the scores that it gave when saved: a plugin that it uses "
            "has changed. Install the versions in its manifest, or train it again."
        )
    return model


def _close(found: Any, expected: Any) -> bool:
    near = {"rtol": TOLERANCE, "atol": TOLERANCE}
    return found.shape == expected.shape and np.allclose(found, expected, **near, equal_nan=True)


def _unpack(archive: zipfile.ZipFile) -> tuple[dict[str, Any], Any]:
    if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
        raise UserError(f"It unpacks past the limit of {limits.MODEL_BYTES >> 30} GB.")
    if archive.getinfo(_MANIFEST).file_size > limits.MANIFEST_BYTES:
        raise UserError(f"Its manifest is past the limit of {limits.MANIFEST_BYTES >> 20} MB.")

    def content(name: str) -> bytes:
        # zipfile bounds what it inflates only for deflate, and only when given a size.
        member = archive.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("an unknown compression")
        with archive.open(member) as file:
            return file.read(member.file_size)

    @cache
    def array(number: int) -> Any:
        stream = io.BytesIO(content(f"arrays/{number}.npy"))
        return np.lib.format.read_array(stream, allow_pickle=False)

    manifest = orjson.loads(content(_MANIFEST))
    if manifest["format_version"] > FORMAT_VERSION:
        raise UserError(
            f"It has format version {manifest['format_version']}, from protloc "
            f"{manifest['protloc']}; this one reads up to {FORMAT_VERSION}. Upgrade protloc."
        )
    packages = {"core": f"protloc {manifest['protloc']}", **manifest["plugins"]}
    model = {
        "fitted": unpack(manifest["fitted"], array, packages),
        "classes": tuple(map(str, manifest["classes"])),
        "multilabel": bool(manifest["multilabel"]),
        "probabilities": bool(manifest["probabilities"]),
        "recipe": dict(manifest["recipe"]),
        "training": {
            key: manifest["training"][key] for key in ("proteins", "classes", "fingerprint", "seed")
        },
        "seen": np.asarray(unpack(manifest["seen"], array), dtype=np.uint64),
        "card": {key: str(text) for key, text in manifest["card"].items()},
        "sketch": unpack(manifest.get("sketch"), array),
    }
    probed = ["probes", *(manifest.keys() & {"further_probes"})]  # format 1 has only the first
    return model, {key: unpack(manifest[key], array) for key in probed}
