"""A matrix with named columns, one row a protein."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from protloc.data import limits
from protloc.data.arrays import Floats, Rows
from protloc.data.columns import Columns, select_columns, stack_columns
from protloc.data.errors import UserError
from protloc.data.notes import Notes, merge_notes, select_notes
from protloc.data.proteins import Proteins

if TYPE_CHECKING:
    import pandas


def check_feature_size(rows: int, width: int) -> None:
    """Refuse a dense matrix that is too large, before it is allocated."""
    size = 8 * rows * width
    if width > limits.FEATURE_WIDTH:
        raise UserError(
            f"{width:,} features are past the limit of {limits.FEATURE_WIDTH:,} for a table or a "
            f"dense matrix: each protein would take {8 * width / 2**30:,.2f} GB. Ask for fewer "
            "(a lower k, a smaller alphabet), or keep them sparse in .npz or .svmlight."
        )
    if size > limits.FEATURE_BYTES:
        raise UserError(
            f"{width:,} features for {rows:,} proteins take {size / 2**30:,.1f} GB, past the limit "
            f"of {limits.FEATURE_BYTES >> 30} GB. Ask for fewer features, or stream them to a file "
            "with protloc encode."
        )


@attrs.frozen(eq=False, repr=False)
class Features:
    """An encoder returns `Features(values, names)`, with `notes` by row if it has any.

    `values` is an array of shape (proteins, names), or a SciPy CSR array. `blocks` gives the name
    and width of each encoder's run of columns. The runner fills in `blocks` and `proteins`.
    """

    values: Any
    names: Sequence[str]
    notes: Notes = attrs.field(factory=dict)
    blocks: tuple[tuple[str, int], ...] = ()
    proteins: Proteins | None = None
    columns: Columns = attrs.field(factory=dict)
    """Evidence for the table of predictions, which no classifier reads."""

    @classmethod
    def join(cls, parts: Sequence[Self], count: int) -> Self:
        """`parts` side by side, for `count` proteins. A repeated name gets #2, #3 and so on."""
        if len(parts) == 1:
            return parts[0]
        if any(part.sparse for part in parts):
            from scipy import sparse

            values = sparse.hstack([sparse.csr_array(part.values) for part in parts], format="csr")
        else:
            check_feature_size(count, sum(len(part.names) for part in parts))
            values = np.hstack([part.values for part in parts] or [np.empty((count, 0))])
        names = [name for part in parts for name in part.names]
        blocks = tuple(block for part in parts for block in part.blocks or [("", len(part.names))])
        notes = merge_notes(*(part.notes for part in parts))
        columns = {name: column for part in parts for name, column in part.columns.items()}
        return cls(values, _distinct(names), notes, blocks, None, columns)

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        """The rows of all `parts`, which have the same columns."""
        if len(parts) == 1:
            return parts[0]
        if parts[0].sparse:
            from scipy import sparse

            values = sparse.vstack([part.values for part in parts], format="csr")
        else:
            values = np.vstack([part.values for part in parts])
        firsts = np.cumsum([0, *map(len, parts)]).tolist()
        notes = {
            firsts[i] + row: n for i, part in enumerate(parts) for row, n in part.notes.items()
        }
        columns = stack_columns([part.columns for part in parts], [*map(len, parts)])
        return cls(values, parts[0].names, notes, parts[0].blocks, None, columns)

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def __repr__(self) -> str:
        return f"<Features: {len(self):,} proteins by {self.values.shape[1]:,} features>"

    def __getitem__(self, rows: Rows) -> Self:
        notes = select_notes(self.notes, rows, len(self))
        proteins = None if self.proteins is None else self.proteins[rows]
        columns = select_columns(self.columns, rows)
        return type(self)(self.values[rows], self.names, notes, self.blocks, proteins, columns)

    @property
    def ids(self) -> list[str]:
        """The id of each row."""
        return [] if self.proteins is None else list(self.proteins.ids)

    @property
    def sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def nbytes(self) -> int:
        return int(2 * self.values.data.nbytes if self.sparse else self.values.nbytes)

    def require_width(self, width: int, owner: str) -> None:
        """Refuse features of another width than `owner` was trained on."""
        if len(self.names) != width:
            raise UserError(
                f"{owner} was trained on {width:,} features, but its encoders now give "
                f"{len(self.names):,}. Restore the plugins and files it used, or train again."
            )

    def dense(self) -> Floats:
        """The values as an array, which the caller must not change."""
        if self.sparse:
            check_feature_size(*self.values.shape)
        values: Floats = self.values.toarray() if self.sparse else self.values
        return values

    def to_pandas(self) -> "pandas.DataFrame":
        """A DataFrame with the index of the frame that was encoded, or else by id."""
        import pandas

        index = None if self.proteins is None else self.proteins.pandas_index()
        return pandas.DataFrame(self.dense(), index, list(self.names))


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) == len(names):
        return names
    seen: dict[str, int] = {}
    distinct = []
    for name in names:
        unique = name
        while unique in seen:
            seen[name] += 1
            unique = f"{name}#{seen[name]}"
        seen[unique] = 1
        distinct.append(unique)
    return distinct
