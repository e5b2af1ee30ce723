"""Features for the user, from a bare encoder or from the encoders of a recipe."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from protloc.contracts.encoders import Encoder
from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import needs_outside
from protloc.data.errors import UserError, some
from protloc.data.features import Features
from protloc.data.notes import merge_notes, place_notes
from protloc.data.proteins import Proteins
from protloc.learning.encoding import run_encoders
from protloc.learning.recipe import Recipe
from protloc.running.batches import BATCH, SEARCH_BATCH
from protloc.running.context import Context


def encoding_recipe(what: Any, settings: Mapping[str, Any]) -> Recipe:
    """A recipe from an encoder (whose parameters `settings` are) or from anything that is one."""
    if isinstance(what, Encoder):
        if settings:  # it may have derived other values from the ones that it was built with
            raise UserError(
                f"This encoder is already built, so {some(list(settings))} cannot be set. "
                "Give its name instead, or build it with those parameters."
            )
        return Recipe({}, (what,), None, ())
    if isinstance(what, str) and REGISTRY.is_plugin_name(what, "encoder"):
        return Recipe.load({"name": what, "encoder": [{"use": what, **settings}]})
    recipe = Recipe.load(what, settings)
    if not recipe.encoders:
        raise UserError(f"The recipe '{recipe.name}' has no [[encoder]] of its own.")
    return recipe


@attrs.frozen
class Extractor:
    """Runs the encoders of a recipe on proteins as users bring them."""

    recipe: Recipe

    def __attrs_post_init__(self) -> None:
        for encoder in self.recipe.encoders:
            if encoder.learns:
                raise UserError(
                    f"'{REGISTRY.name_of(encoder)}' learns from training proteins here, so it "
                    f"cannot encode alone. See: protloc plugins {REGISTRY.name_of(encoder)}"
                )

    @property
    def batch_size(self) -> int:
        return SEARCH_BATCH if needs_outside(self.recipe.encoders) else BATCH

    def extract(self, proteins: Proteins, context: Context) -> Features:
        """One row a protein: NaN (if sparse, empty) and a note where it has no known residue."""
        usable = proteins.has_known_residue()
        chosen = proteins if usable.all() else proteins[usable]
        features = run_encoders(self.recipe.encoders, self.recipe.trim(chosen), context)
        if chosen is proteins:
            notes = merge_notes(proteins.notes(), features.notes)
            return attrs.evolve(features, notes=notes, proteins=proteins)
        rows, shape = np.flatnonzero(usable), (len(proteins), len(features.names))
        if features.sparse:
            found = features.values
            pointers = found.indptr[np.concatenate([[0], np.cumsum(usable)])]
            values = type(found)((found.data, found.indices, pointers), shape)
        else:
            values = np.full(shape, np.nan)
            values[rows] = features.values
        notes = merge_notes(proteins.notes(), place_notes(features.notes, rows))
        return attrs.evolve(features, values=values, notes=notes, columns={}, proteins=proteins)
