"""Profiles from files that the user brings: PSSMs or alignments."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from protloc import Codes, Context, Profile, Proteins, UserError
from protloc.toolbox import accession, some
from protloc_plugins.profiles.alignment_files import read_alignment
from protloc_plugins.profiles.pssm_files import read_pssm
from protloc_plugins.profiles.residue_matching import disagreement, lookup_key


class ProfileFile(Protocol):
    @property
    def residues(self) -> Codes: ...

    def profile_of(self, protein: Codes) -> Profile | None: ...


_FORMATS: dict[str, tuple[Callable[[Path], ProfileFile], tuple[str, ...]]] = {
    "pssms": (read_pssm, ("pssm", "asc", "ascii", "mat", "txt")),
    "alignments": (
        read_alignment,
        ("a3m", "a2m", "sto", "stk", "stockholm", "afa", "aln", "fa", "fas", "fasta", "msa"),
    ),
}
_COMPRESSED = ".gz", ".bz2", ".xz", ".zst"


def profiles_from_files(
    key: str, path: Path, proteins: Proteins, context: Context
) -> list[Profile | None]:
    """Each protein's profile from the file or folder that the parameter `key` names."""
    folder = context.cache.get((key, path), lambda: _Folder(key, path))
    pairs = zip(proteins.ids.tolist(), proteins.as_bytes(), strict=True)
    profiles = [folder.profile(id, np.frombuffer(codes, np.uint8)) for id, codes in pairs]
    missing = [id for id, one in zip(proteins.ids, profiles, strict=True) if one is None]
    folder.served |= len(missing) < len(proteins)
    if missing and not folder.served and not context.later_batch:
        raise UserError(
            f"{path} has no file for any of the proteins ({some(missing)}), and BLOSUM62 alone "
            f"would give calls without grounds. Say where their files are with --set {key}=PATH."
        )
    if missing:
        context.warn(
            f"{path} has no file for {some(missing)}, so BLOSUM62 stands in for the profile. "
            f"If the files are elsewhere, use --set {key}=PATH."
        )
    return profiles


def _list_files(key: str, path: Path) -> list[Path]:
    """The files at `path` that are of the kind that `key` names. There must be some."""
    endings = _FORMATS[key][1]
    try:
        if path.is_file():
            return [path]
        files = sorted(
            f for f in path.iterdir() if _parts(f)[-1].lower() in endings and f.is_file()
        )
    except OSError as error:
        raise UserError(
            f"Cannot read {path}: {error.strerror}. Say where the files are with --set {key}=PATH."
        ) from None
    if not (files := [file for file in files if not file.name.startswith(".")]):
        raise UserError(f"{path} holds no file that ends in .{', .'.join(endings)}.")
    return files


def _parts(file: Path) -> list[str]:
    return (file.stem if file.suffix in _COMPRESSED else file.name).split(".")


class _Folder:
    """Finds a protein's file by its id, or else by its residues. No id ever becomes a path."""

    def __init__(self, key: str, path: Path) -> None:
        self.read = _FORMATS[key][0]
        self.files = _list_files(key, path)
        self.served = False
        self.only = path if path.is_file() else None
        self.by_name = {name: file for file in reversed(self.files) for name in _names(file)}

    @cached_property
    def by_residues(self) -> dict[bytes, Path]:
        return {lookup_key(self.read(file).residues): file for file in reversed(self.files)}

    def profile(self, id: str, protein: Codes) -> Profile | None:
        named = self.only or self.by_name.get(id) or self.by_name.get(accession(id))
        file = named or self.by_residues.get(lookup_key(protein))
        if file is None:
            return None
        content = self.read(file)
        profile = content.profile_of(protein)
        if profile is None and named:
            raise UserError(
                f"{file} is not of the protein {some([id])}: "
                f"{disagreement(protein, content.residues)}. Make it again from this sequence."
            )
        return profile


def _names(file: Path) -> Iterator[str]:
    """P1 for P1.pssm, and also for P1.fasta.pssm."""
    *parts, _ = _parts(file)
    yield ".".join(parts)
    if len(parts) > 1 and parts[-1] in ("fasta", "fa", "faa", "txt"):
        yield ".".join(parts[:-1])
