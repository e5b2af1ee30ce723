"""Keeping a protein's annotated relatives the same while its sequence is changed.

A masked copy is less like every relative, so it would meet those that `max_identity` keeps from the
protein itself. Searching once also saves time. What the relatives add is measured apart.
"""

from typing import Any, ClassVar

import attrs
import numpy as np

from protloc.contracts.encoders import Encoder
from protloc.contracts.storage import replace_parts
from protloc.data.features import Features
from protloc.data.proteins import Proteins
from protloc.model.model import Model
from protloc.running.context import Context
from protloc.running.fields import fields_of

RELATIVES = "relatives"


def with_relatives_held(model: Model) -> Model:
    """The model that gives all proteins the relatives of the first that it is asked about."""

    def hold(part: Any) -> Encoder | None:
        settings = [getattr(one, "movable", ()) for one in fields_of(part).values()]
        searches = isinstance(part, Encoder) and any("max_identity" in one for one in settings)
        return _Held(part) if searches else None

    return attrs.evolve(model, fitted=replace_parts(model.fitted, hold))


@attrs.frozen(eq=False)
class _Held(Encoder):
    worth_keeping: ClassVar[bool] = False

    encoder: Encoder
    _found: list[Features] = attrs.field(factory=list, init=False)

    def __getattr__(self, name: str) -> Any:
        """Whatever else its owner asks of the encoder, such as its settings."""
        return getattr(self.encoder, name)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        if not self._found:
            self._found.append(self.encoder.encode(proteins[:1], context))
        copies = self._found[0][np.zeros(len(proteins), dtype=np.int64)]
        return attrs.evolve(copies, blocks=((RELATIVES, len(copies.names)),))
