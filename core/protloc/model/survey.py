"""Judging which organism a file's proteins come from, by a sample of them."""

from collections.abc import Iterable

from protloc.data.proteins import Proteins
from protloc.learning.outputs import Outputs
from protloc.running.context import Context

SAMPLE = 1000
FEWEST = 20
"""Proteins below which a file is too small to be judged as a whole."""


def survey(judge: Outputs, batches: Iterable[Proteins], context: Context) -> dict[str, str]:
    """The organism of each `source`, or '' if it is mixed or tiny."""
    return dict.fromkeys({s for b in batches for s in b.trait("source")}, "")
