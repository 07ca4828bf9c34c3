"""The Python API, which the command line and the web app both call. Each job is a mixin."""

from picsift.embedder.calibration import FALSE_ACCEPTS, Threshold, parse_rate
from picsift.indexer.entries import Entry
from picsift.indexer.indexing import IndexReport
from picsift.indexer.label_store import Label, LabelSet
from picsift.library.browsing import Status
from picsift.library.clustering import Cluster, Clustering
from picsift.library.dropping import Dropping
from picsift.library.duplicates import DuplicateFinding, Duplicates
from picsift.library.enrolling import GROUPS, Group
from picsift.library.exporting import Exporting
from picsift.library.filters import Filter
from picsift.library.label_lists import parse_labels
from picsift.library.labelling import Labelled
from picsift.library.listing import Listing
from picsift.library.queries import typed_weights
from picsift.library.recognising import Identity, Recognising, Verification
from picsift.library.results import Results
from picsift.library.saved_searches import SavedSearches, Search
from picsift.library.searching import Hit, Searching
from picsift.library.switching import KnownModel, Switching
from picsift.library.teaching import Teaching
from picsift.library.training_data import CONFIRMED, TrainingData, with_confirmed

__all__ = [
    "CONFIRMED",
    "FALSE_ACCEPTS",
    "GROUPS",
    "Cluster",
    "Duplicates",
    "Entry",
    "Filter",
    "Group",
    "Hit",
    "Identity",
    "IndexReport",
    "KnownModel",
    "Label",
    "LabelSet",
    "Labelled",
    "Library",
    "Results",
    "Search",
    "Status",
    "Threshold",
    "Verification",
    "parse_labels",
    "parse_rate",
    "typed_weights",
    "with_confirmed",
]


class Library(
    Dropping,
    Switching,
    Teaching,
    Recognising,
    TrainingData,
    Searching,
    Clustering,
    DuplicateFinding,
    Exporting,
    Listing,
    SavedSearches,
):
    """A folder that holds a catalogue of photos and all that is derived from it.

    Threads and processes may share one. See `Core` for the arguments.
    """
