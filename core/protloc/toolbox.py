"""What plugins share with the runner: messages, tables, caches and figures."""

from protloc.contracts.storage import parts_of, values_in
from protloc.data.arrays import Rows
from protloc.data.errors import counted, some, suggest
from protloc.data.features import check_feature_size
from protloc.data.labels import label_key
from protloc.data.notes import Notes
from protloc.data.organisms import ORGANISMS
from protloc.data.proteins import DOMAINS
from protloc.data.ranking import roc_area
from protloc.evaluation.metrics import measure
from protloc.io.atomic import atomic_write
from protloc.io.label_tables import accession
from protloc.io.locations import match_classes
from protloc.io.results import table_text
from protloc.io.sequences import read_batches
from protloc.io.tables import Table, read_table
from protloc.io.text import read_text
from protloc.running.cache import Cache
from protloc.running.cache_folder import cache_folder
from protloc.running.fingerprints import fingerprint

__all__ = [
    "DOMAINS",
    "ORGANISMS",
    "Cache",
    "Notes",
    "Rows",
    "Table",
    "accession",
    "atomic_write",
    "cache_folder",
    "check_feature_size",
    "counted",
    "fingerprint",
    "label_key",
    "match_classes",
    "measure",
    "parts_of",
    "read_batches",
    "read_table",
    "read_text",
    "roc_area",
    "some",
    "suggest",
    "table_text",
    "values_in",
]
