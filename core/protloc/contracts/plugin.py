"""What all kinds of plugin share: parameters as attrs fields."""

import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import pluggy

from protloc.data.errors import UserError

if TYPE_CHECKING:  # it imports numpy, which --help must not wait for
    from protloc.data.training import Training

hookimpl = pluggy.HookimplMarker("protloc")


class Plugin:
    """A frozen attrs class whose fields are its parameters and whose docstring is its manual.

    A recipe's values are checked against the fields' types: bool, int, float, str, Literal,
    Path (relative to the recipe), tuple[X, ...], dict[str, X], another attrs class, a kind of
    plugin (a name, or a table with `use`), Learner, or a union of these.
    """

    __slots__ = ()

    kind: ClassVar[str]

    by_residue: ClassVar[bool | None] = None
    """True if it serves only labels by residue, and False if only labels by protein."""

    movable: ClassVar[tuple[str, ...]] = ()
    """The parameters that --set may change in a trained model, such as a database's path."""

    abbreviations: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For a list parameter, the words that stand for many values. `tune` tries each value."""

    example: ClassVar[Mapping[str, Any]] = {}
    """Parameters for `protloc check`, where some are required or the defaults are slow."""

    @property
    def named_classes(self) -> tuple[str, ...]:
        """The classes that its parameters name. Training refuses one that the labels lack."""
        return ()

    def check_within(self, recipe: Any) -> None:
        """For an encoder: raise UserError if it makes no sense in the recipe that was loaded."""

    def check_training(self, training: "Training") -> None:
        """Raise UserError before any work starts, if it must not learn from these proteins."""

    def depends_on(self) -> Any:
        """What its results depend on beyond its fields: files (as Paths), a program's version.

        It is part of the plugin's fingerprint, and no output may replace such a file.
        """
        return ()

    @property
    def external(self) -> bool:
        """Whether it needs something outside the model file: a database, a table, weights."""
        return False


def param(
    default: Any = attrs.NOTHING,
    doc: str = "",
    *,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
) -> Any:
    """A documented keyword parameter. The bounds apply to each number that it holds."""
    given = (
        ("at least", operator.ge, at_least),
        ("above", operator.gt, above),
        ("at most", operator.le, at_most),
    )
    bounds = [(words, holds, bound) for words, holds, bound in given if bound is not None]
    allowed = " and ".join(f"{words} {bound:,}" for words, _, bound in bounds)

    def check(plugin: object, field: "attrs.Attribute[Any]", value: Any) -> None:
        held = tuple(value.values()) if isinstance(value, dict) else value
        for number in held if isinstance(held, tuple) else (held,):
            if isinstance(number, int | float) and not all(f(number, b) for _, f, b in bounds):
                raise UserError(f"'{field.name}' must be {allowed}, not {number}.")

    metadata = {"doc": doc, "allowed": allowed}
    validator = check if bounds else None
    return attrs.field(default=default, validator=validator, metadata=metadata, kw_only=True)
