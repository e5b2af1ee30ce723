"""Checks that any plugin keeps its contract, and Hypothesis strategies for tests of your own.

A check raises AssertionError with the rule that was broken and the shortest protein that shows it.
"""

from protloc.testing.decoders import check_decoder
from protloc.testing.encoders import check_encoder
from protloc.testing.learners import check_classifier, check_combiner
from protloc.testing.plugins import check_plugin
from protloc.testing.strategies import as_proteins, profiles, proteins, sequences

__all__ = [
    "as_proteins",
    "check_classifier",
    "check_combiner",
    "check_decoder",
    "check_encoder",
    "check_plugin",
    "profiles",
    "proteins",
    "sequences",
]
